"""Photographs and scans, by OCR."""

import io
import math
from collections.abc import Iterable
from functools import partial

from PIL import Image, ImageOps

from ibid.errors import TooLarge
from ibid.v1.file_parse_pb2 import Block
from ibid_services.file_parse.document import Document, Job
from ibid_services.file_parse.layout.lines import Page
from ibid_services.file_parse.layout.paragraphs import arrange
from ibid_services.file_parse.ocr import MAX_PIXELS, Scanner, looks_like_paper

_LARGEST_MEGAPIXELS = 250
_SMALLEST_FIGURE = 250_000  # pixels; less is a logo or an icon
_SMALL_SIDE = 800  # pixels; the letters of a smaller picture are too fine for tesseract


def read(data: bytes, job: Job) -> Document:
    Image.MAX_IMAGE_PIXELS = None  # the limit below takes its place
    picture, scanner, pages = Image.open(io.BytesIO(data)), Scanner(job), []
    count = getattr(picture, "n_frames", 1) if picture.format == "TIFF" else 1
    job.allow_pages(count)
    for number in range(1, count + 1):
        picture.seek(number - 1)
        if math.prod(picture.size) > _LARGEST_MEGAPIXELS * 1e6:
            raise TooLarge(
                f"{job.name} has more than {_LARGEST_MEGAPIXELS} megapixels.", "Scale it down."
            )
        pages.append(Page(number, scanner.read_page(partial(_prepared, picture), number)))
    return Document(arrange(pages), warnings=scanner.warnings())


def figure(data: bytes, scanner: Scanner, page: int) -> Iterable[Block]:
    """The text of a scan or a screenshot that was pasted into a document."""
    try:
        picture = Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "TIFF", "GIF", "BMP"))
        if math.prod(picture.size) < _SMALLEST_FIGURE:
            return ()
        image = _prepared(picture)
    except (OSError, Image.DecompressionBombError):  # a drawing, or damaged
        return ()
    if not looks_like_paper(image):
        return ()
    return arrange([Page(page, scanner.read_figure(image, page))])


def _prepared(picture: Image.Image) -> Image.Image:
    """Upright, grey on white, and of a size that tesseract reads well."""
    image = ImageOps.exif_transpose(picture)
    if image.mode.startswith("I;16"):
        image = image.point(lambda shade: shade / 256)
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    scale = min(
        2 if max(image.size) < _SMALL_SIDE else 1, math.sqrt(MAX_PIXELS / math.prod(image.size))
    )
    return ImageOps.scale(image.convert("L"), scale)
