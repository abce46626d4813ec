"""A file's bytes as the replies of `Parse`."""

from collections.abc import Iterable, Iterator

from ibid.errors import TooLarge, UnreadableFile
from ibid.v1.file_parse_pb2 import Block, ParseResponse
from ibid_services.file_parse.document import MEGABYTE, Job, tidy
from ibid_services.file_parse.formats import read

_REPLY_BYTES = MEGABYTE // 2
_BLOCK_CHARACTERS = 100_000
_TITLE_CHARACTERS = 300
# Column names and decompression make the text larger than the file, but not without end.
_TEXT_PER_FILE_BYTE = 4


def replies(data: bytes, job: Job) -> Iterator[ParseResponse]:
    if not data:
        raise UnreadableFile(f"{job.name} is empty.", "Check that it was saved in full.")
    document = read(data, job)
    title = tidy(document.title)[:_TITLE_CHARACTERS]
    reply = ParseResponse(title=title, published=document.published)
    sent, size, limit = 0, 0, _TEXT_PER_FILE_BYTE * job.max_megabytes
    for block in _of_bounded_size(document.blocks):
        if size > _REPLY_BYTES:
            yield reply
            reply, sent, size = ParseResponse(), sent + size, 0
        if sent > limit * MEGABYTE:
            raise TooLarge(
                f"{job.name} holds more than {limit:,} MB of text.",
                "Split it, or raise IBID_FILE_MAX_MEGABYTES.",
            )
        reply.blocks.append(block)
        size += block.ByteSize()
    if not reply.blocks:
        why = " ".join(document.warnings) or "Check that it is the file you meant."
        raise UnreadableFile(f"No text was found in {job.name}.", why)
    reply.warnings.extend(document.warnings)
    yield reply


def _of_bounded_size(blocks: Iterable[Block]) -> Iterator[Block]:
    """Drops empty blocks, and cuts up any that might not fit in a message."""
    for block in blocks:
        text, start = block.text, 0
        while len(text) - start > _BLOCK_CHARACTERS:
            end = start + _BLOCK_CHARACTERS
            stop = text.rfind(". ", start, end) + 2, text.rfind(" ", start, end) + 1, end
            cut = next(place for place in stop if place > start + _BLOCK_CHARACTERS // 2)
            yield Block(text=text[start:cut].rstrip(), page=block.page)
            start = cut
        if start:
            block.text = text[start:]
        if text[start:].strip():
            yield block
