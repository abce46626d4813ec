"""One reader for each format, chosen by what the file holds and imported when first needed."""

import io
import re
from importlib import import_module

from ibid.errors import TooLarge, UnreadableFile
from ibid_services.file_parse.document import MEGABYTE, Document, Job

_PICTURE = re.compile(rb"\x89PNG|\xff\xd8\xff|II\*\x00|MM\x00\*|GIF8[79]a|RIFF....WEBP", re.DOTALL)
_PDF = re.compile(rb"(?:\A|[\r\n]|\xef\xbb\xbf)\s*%PDF-\d")
_MIME = re.compile(rb"(?:[\w-]+:.*\n(?:[ \t].*\n)*)*?MIME-Version:", re.IGNORECASE)
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_UNPACKED_PER_FILE_BYTE = 10
_READERS = {"docx": "word", "doc": "office", "ppt": "office", "pptx": "office"}


def read(data: bytes, job: Job) -> Document:
    kind = kind_of(data, job)
    document: Document = import_module(f"{__name__}.{_READERS.get(kind, kind)}").read(data, job)
    return document


def unsupported(job: Job, kind: str = "not a kind of file that Ibid reads") -> UnreadableFile:
    return UnreadableFile(
        f"{job.name} is {kind}.",
        "Save it as PDF, DOCX, XLSX, PPTX, CSV, HTML, Markdown, text, JSON, PNG or JPEG.",
    )


def kind_of(data: bytes, job: Job) -> str:
    if data.startswith(b"PK\x03\x04"):
        return _kind_of_package(data, job)
    if data.startswith(_COMPOUND_FILE):
        return _kind_of_compound_file(data, job)
    if _PICTURE.match(data):
        return "picture"
    if _PDF.search(data[:1024]):
        return "pdf"
    if data.startswith(b"{\\rtf"):
        raise unsupported(job, "in Rich Text Format, which Ibid does not read")
    return "mime" if _MIME.match(data[:20_000]) else "text"


def _kind_of_package(data: bytes, job: Job) -> str:
    import zipfile

    with zipfile.ZipFile(io.BytesIO(data)) as package:
        parts = package.infolist()
    limit = _UNPACKED_PER_FILE_BYTE * job.max_megabytes
    if sum(part.file_size for part in parts) > limit * MEGABYTE:
        raise TooLarge(
            f"{job.name} unpacks to more than {limit:,} MB.",
            "Split it, or raise IBID_FILE_MAX_MEGABYTES.",
        )
    folders = {part.filename.partition("/")[0] for part in parts}
    for folder, kind in (("word", "docx"), ("xl", "workbook"), ("ppt", "pptx")):
        if folder in folders:
            return kind
    if b"application/vnd.oasis.opendocument.spreadsheet" in data[:128]:
        return "workbook"
    if "mimetype" in folders:
        raise unsupported(job)
    raise UnreadableFile(f"{job.name} is a ZIP archive.", "Unpack it, and add the files inside.")


def _kind_of_compound_file(data: bytes, job: Job) -> str:
    """Office's older formats, and its encrypted ones, are told by the names of their streams."""

    def has(stream: str) -> bool:
        name = f"{stream}\0".encode("utf-16-le")
        # A directory entry takes 128 bytes: a name, padded to 64, and then its length.
        starts = (found.start() for found in re.finditer(re.escape(name), data))
        return any(at % 128 == 0 and data[at + 64] == len(name) for at in starts)

    if has("EncryptedPackage"):
        raise job.locked()
    streams = {"WordDocument": "doc", "PowerPoint Document": "ppt", "Workbook": "workbook"}
    found = [kind for stream, kind in (streams | {"Book": "workbook"}).items() if has(stream)]
    if not found:
        raise unsupported(job)
    # One document may be embedded in another, and then the name tells which is the outer one.
    named = {"xls": "workbook", "ppt": "ppt"}.get(job.name.lower().rpartition(".")[2])
    return named if named in found else found[0]
