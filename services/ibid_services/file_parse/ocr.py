"""Reading pictures of text with tesseract. What it cannot read is named in a warning."""

import re
import shutil
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import groupby
from statistics import median
from typing import TYPE_CHECKING, NamedTuple

from ibid.v1.probe_pb2 import Probe
from ibid_services.file_parse.document import Job
from ibid_services.file_parse.layout.lines import Line, Piece, closed_up

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_PIXELS = 25_000_000

# Tesseract's confidence, out of 100.
_SURE, _LEGIBLE, _NOISE = 70, 55, 35
_SHARE_OF_TIME = 0.85
_OPTIONS = "-c thresholding_method=2"  # by neighbourhood, which copes with shadows and tinted cells
_SIZE = 10
_INSTALL = "Install it with `apt install tesseract-ocr` or `brew install tesseract`."


class _Reading(NamedTuple):
    lines: list[Line]
    confidence: float
    sideways: bool = False


def probe(languages: str) -> Probe:
    if not shutil.which("tesseract"):
        problem = f"Scans and pictures need tesseract, which is not installed. {_INSTALL}"
        return Probe(name="tesseract", problem=problem)
    import pytesseract

    installed = set(pytesseract.get_languages()) - {"osd"}
    found = Probe(name="tesseract", detail=f"{pytesseract.get_tesseract_version()}, reading ")
    found.detail += ", ".join(_listed(languages))
    if missing := [name for name in _listed(languages) if name not in installed]:
        package = f"tesseract-ocr-{missing[0].replace('_', '-')}"
        found.problem = (
            f"Tesseract lacks the language {missing[0]}. Install it with `apt install {package}` "
            "or `brew install tesseract-lang`, or change IBID_OCR_LANGUAGES."
        )
    return found


def looks_like_paper(image: "Image") -> bool:
    """Whether a grey image is mostly light, as most photographs are not."""
    shades = image.histogram()
    return sum(shades[180:]) > 0.6 * sum(shades)


def page_list(numbers: Sequence[int]) -> str:
    """Such as `pages 1-3, 7`."""
    unique = sorted(set(numbers))
    runs = ([n for _, n in run] for _, run in groupby(enumerate(unique), lambda p: p[1] - p[0]))
    ranges = ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)
    return f"pages {ranges}" if unique[1:] else f"page {ranges}"


class Scanner:
    """Reads the pictures of one file, for as long as the file's time lasts."""

    def __init__(self, job: Job) -> None:
        self._languages = job.ocr_languages
        self._deadline = time.monotonic() + _SHARE_OF_TIME * job.max_seconds
        self._unread: defaultdict[str, list[int]] = defaultdict(list)

    def read_page(self, draw: Callable[[], "Image"], page: int) -> list[Line]:
        """A page may have been scanned any way up."""
        if not self._can_read(page):
            return []
        image, readings = draw(), []
        for angle in (0, 270, 90, 180):
            readings.append(reading := self._read(image.rotate(angle, expand=True)))
            if not reading.lines and not angle:
                return []
            if reading.confidence >= _SURE and not reading.sideways:
                break
        best = max(readings, key=lambda reading: reading.confidence - 20 * reading.sideways)
        if best.confidence >= _LEGIBLE:
            return best.lines
        why = (
            "OCR could make out no words. Scan more sharply, or name the language in "
            "IBID_OCR_LANGUAGES."
        )
        self._unread[why].append(page)
        return []

    def read_figure(self, image: "Image", page: int) -> list[Line]:
        """A picture among text. It is upright, and may well hold no words."""
        if not self._can_read(page):
            return []
        reading = self._read(image)
        return reading.lines if reading.confidence >= _SURE else []

    def warnings(self) -> list[str]:
        return [
            f"{f'The picture of {page_list(pages)}' if any(pages) else 'A picture'} was not read. "
            f"{why}"
            for why, pages in self._unread.items()
        ]

    @cached_property
    def _problem(self) -> str:
        return probe(self._languages).problem

    def _can_read(self, page: int) -> bool:
        late = "Time ran out. Split the file, or raise IBID_FILE_MAX_SECONDS."
        if why := self._problem or (late if time.monotonic() > self._deadline else ""):
            self._unread[why].append(page)
        return not why

    def _read(self, image: "Image") -> _Reading:
        import pytesseract

        image.format = "PPM"  # what pytesseract saves it as, and far quicker than PNG
        table = pytesseract.image_to_data(image, "+".join(_listed(self._languages)), _OPTIONS)
        rows = (row.split("\t") for row in table.splitlines()[1:])
        words = [
            _Word(tuple(row[2:5]), row[11].strip(), *map(float, row[6:11]))
            for row in rows
            if len(row) == 12 and row[11].strip()
        ]
        if not (letters := sum(len(word.text) for word in words)):
            return _Reading([], 0)
        confidence = sum(word.confidence * len(word.text) for word in words) / letters
        long = [word for word in words if len(word.text) > 3]
        sideways = sum(word.height > word.width for word in long) > len(long) / 2
        return _Reading(_lines(words), confidence if letters > 3 else 0, sideways)


class _Word(NamedTuple):
    line: tuple[str, ...]
    text: str
    left: float
    top: float
    width: float
    height: float
    confidence: float


def _lines(words: Sequence[_Word]) -> list[Line]:
    # The heights of words vary with their letters, so every page is scaled to one type size.
    scale = _SIZE / (1.3 * median(word.height for word in words))
    lines = []
    for _, group in groupby(words, lambda word: word.line):
        line = [word for word in group if word.text != "|"]  # a table's rules
        if line and max(word.confidence for word in line) > _NOISE:
            pieces = [Piece(w.text, scale * w.left, scale * (w.left + w.width)) for w in line]
            baseline = scale * sorted(word.top + word.height for word in line)[len(line) // 4]
            lines.append(Line(closed_up(pieces, 1.5 * _SIZE), baseline, _SIZE, scanned=True))
    return lines


def _listed(languages: str) -> list[str]:
    return re.findall(r"\w+", languages)
