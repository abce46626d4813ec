"""A report as plain text. Lines are left for the reader's program to wrap."""

import textwrap

from rich.cells import cell_len

from ibid.v1.run_pb2 import Run
from ibid_services.synthesis.exports.outline import Block, Outline, Sentence, outline_of

_WIDEST = 100


def as_text(run: Run) -> bytes:
    report = outline_of(run)
    pieces = [_underlined(report.title, "="), report.question, report.tally, *report.notices]
    for part in report.parts:
        pieces += [_underlined(part.heading, "-"), *(_block(each, report) for each in part.blocks)]
    return ("\n\n".join(filter(None, pieces)) + "\n").encode()


def _block(block: Block, report: Outline) -> str:
    match block.kind:
        case "paragraph":
            return _sentences(block.items[0])
        case "list":
            return "\n".join(f"- {_sentences(item)}" for item in block.items)
        case "table":
            return _table([block.columns, *([*row.cells, _marks(row)] for (row,) in block.items)])
        case "code":
            return textwrap.indent(block.code, "    ")
        case "sources":
            return "\n".join(
                f"[{source.number}] {source.title}"
                + (f" ({source.details})" if source.details else "")
                + (f"\n    {source.url}" if source.url else "")
                for source in report.sources
            )


def _sentences(sentences: list[Sentence]) -> str:
    return " ".join(f"{sentence.text} {_marks(sentence)}".rstrip() for sentence in sentences)


def _marks(sentence: Sentence) -> str:
    cited = "".join(f"[{cite.place}]" for cite in sentence.cites)
    return f"{cited} ({sentence.mark})".lstrip() if sentence.mark else cited


def _table(rows: list[list[str]]) -> str:
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    lines = (
        " | ".join(
            cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)
        )
        for row in (rows[0], ["-" * width for width in widths], *rows[1:])
    )
    return "\n".join(line.rstrip() for line in lines)


def _underlined(heading: str, rule: str) -> str:
    return heading and f"{heading}\n{rule * min(cell_len(heading), _WIDEST)}"
