"""How fast files are read, and whether the cost grows in step with their size.

    python -m tests.bench.parsing

Times are taken at the caller, over gRPC, and include the start of a worker.
"""

import asyncio
import io
import random
import resource
import tempfile
import time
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


def rows(count):
    return [["Port", "Year", "Tonnes"], *([f"Pier {n}", 1900 + n % 99, n] for n in range(count))]


def word(count):
    return word_file(
        "".join(f"<w:p><w:r><w:t>{text}</w:t></w:r></w:p>" for text in paragraphs(count))
    )


CASES = [
    ("pdf", "pages", 200, book),
    ("docx", "paragraphs", 2000, word),
    ("xlsx", "rows", 10_000, lambda count: workbook(Ports=rows(count))),
    ("csv", "rows", 20_000, lambda n: "\n".join(",".join(map(str, row)) for row in rows(n))),
    ("md", "paragraphs", 2000, lambda count: "\n\n".join(paragraphs(count))),
    ("txt", "paragraphs", 5000, lambda count: "\n\n".join(paragraphs(count))),
]


def workers_cpu():
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


async def measure(name, data):
    """Seconds on the clock, and of the worker's processor time."""
    before = workers_cpu()
    with tempfile.TemporaryDirectory() as home:
        async with running(Path(home), ["file_parse"]) as host:
            started = time.perf_counter()
            await parse(host, name, data)
            took = time.perf_counter() - started
    return took, workers_cpu() - before


async def main():
    for kind, unit, usual, make in CASES:
        for count in (usual // 10, usual, usual * 10):
            took, cpu = await measure(f"a.{kind}", make(count))
            times = f"{took:6.2f} s{cpu:6.2f} s of CPU{count / cpu:9,.0f} a CPU second"
            print(f"{kind:5}{count:>8,} {unit:11}{times}")


if __name__ == "__main__":
    asyncio.run(main())
