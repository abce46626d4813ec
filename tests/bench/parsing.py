"""How fast files are read, and whether the cost grows in step with their size.

Times are the processor time of the worker, and include its start.
"""

import io
import random
import resource
import tempfile
from pathlib import Path

import pypdfium2

from tests.services.file_parse.making import SENTENCES, pdf, word_file, workbook
from tests.services.file_parse.parsing import parse
from tests.stack import running


def paragraphs(count):
    chance = random.Random(0)
    return [" ".join(chance.choices(SENTENCES, k=5)) for _ in range(count)]


def book(pages):
    """Justified A4 pages of about 4,000 characters."""
    source = "#set par(justify: true)\n" + "\n\n".join(paragraphs(220))
    chapter, whole, file = (
        pypdfium2.PdfDocument(pdf(source)),
        pypdfium2.PdfDocument.new(),
        io.BytesIO(),
    )
    for _ in range(pages // 20):
        whole.import_pages(chapter, list(range(20)))
    whole.save(file)
    return file.getvalue()


def ports(count):
    return [["Port", "Year", "Tonnes"], *([f"Pier {n}", 1900 + n % 99, n] for n in range(count))]


def word(count):
    return word_file(
        "".join(f"<w:p><w:r><w:t>{text}</w:t></w:r></w:p>" for text in paragraphs(count))
    )


CASES = [
    ("pdf", "pages", 200, book),
    ("docx", "paragraphs", 2000, word),
    ("xlsx", "rows", 10_000, lambda count: workbook(Ports=ports(count))),
    ("csv", "rows", 20_000, lambda n: "\n".join(",".join(map(str, row)) for row in ports(n))),
    ("md", "paragraphs", 2000, lambda count: "\n\n".join(paragraphs(count))),
    ("txt", "paragraphs", 5000, lambda count: "\n\n".join(paragraphs(count))),
]


def workers_cpu():
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


async def seconds_to_read(name, data):
    before = workers_cpu()
    with tempfile.TemporaryDirectory() as home:
        async with running(Path(home), ["file_parse"]) as host:
            await parse(host, name, data)
    return workers_cpu() - before


async def rows() -> list[tuple[str, str]]:
    measured = []
    for kind, unit, usual, make in CASES:
        once, tenfold = [await seconds_to_read(f"a.{kind}", make(n)) for n in (usual, 10 * usual)]
        what = f"Reading {kind.upper()}, {usual:,} and {10 * usual:,} {unit}"
        rate = f"{10 * usual / tenfold:,.0f} {unit} a second"
        measured.append((what, f"{once:.1f} s and {tenfold:.1f} s of CPU: {rate}"))
    return measured
