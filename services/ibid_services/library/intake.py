"""From uploaded chunks to searchable documents."""

import asyncio
import hashlib
from collections import deque
from collections.abc import AsyncGenerator, AsyncIterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from ibid import local_models
from ibid.cpu import compute
from ibid.errors import InvalidInput
from ibid.rpc.uploads import chunks
from ibid.runtime import Runtime
from ibid.text.language import detect, may_be_english
from ibid.text.passages import Block, cut
from ibid.text.terms import index_terms, stemming, terms
from ibid.v1.file_parse_pb2 import ParseRequest, ParseResponse
from ibid.v1.library_pb2 import AddDocumentsRequest, Document
from ibid_services.library import documents
from ibid_services.library.documents import Entry, File, Reading
from ibid_services.library.embedding import Embedder
from ibid_services.library.names import checked_name
from ibid_services.library.workspaces import Shelf

_FILES_AT_ONCE = 4
_LONGEST_FILE_NAME = 500
_LONGEST_TITLE = 200
_MOST_WARNINGS = 5
_LARGEST_SIZE = 2**31 - 1  # that a `Document` can state


@dataclass
class _Upload:
    name: str
    size: int = 0
    data: bytearray = field(default_factory=bytearray)


class Intake:
    def __init__(self, runtime: Runtime, embedder: Embedder) -> None:
        self._runtime, self._embedder = runtime, embedder
        self._most_bytes = runtime.settings.file_max_megabytes << 20

    async def add(
        self, shelf: Shelf, first: AddDocumentsRequest, rest: AsyncIterator[AddDocumentsRequest]
    ) -> AsyncGenerator[Document]:
        """Works on a few files at once, and answers for them in the order they were sent."""
        if shelf.attachments:  # a search is about to follow, so this loads while files are parsed
            self._runtime.spawn(local_models.load("reranker"))
        working: deque[tuple[str, asyncio.Task[Document]]] = deque()
        try:
            async for upload in self._uploads(first, rest):
                while working and (
                    working[0][1].done()
                    or len(working) == _FILES_AT_ONCE
                    or any(name == upload.name for name, _ in working)  # the later one must win
                ):
                    yield await working.popleft()[1]
                working.append((upload.name, asyncio.create_task(self._add(shelf, upload))))
            while working:
                yield await working.popleft()[1]
        finally:
            for _, task in working:
                task.cancel()
            await asyncio.gather(*(task for _, task in working), return_exceptions=True)

    async def _uploads(
        self, first: AddDocumentsRequest, rest: AsyncIterator[AddDocumentsRequest]
    ) -> AsyncIterator[_Upload]:
        if not first.file_name:
            raise InvalidInput("The first chunk names no file.", "Set its `file_name`.")
        upload = _Upload(first.file_name, len(first.data), bytearray(first.data))
        async for chunk in rest:
            if chunk.file_name:
                yield upload
                upload = _Upload(chunk.file_name)
            upload.size += len(chunk.data)
            if upload.size <= self._most_bytes:
                upload.data += chunk.data
        yield upload

    async def _add(self, shelf: Shelf, upload: _Upload) -> Document:
        try:
            name = checked_name(upload.name, "file", _LONGEST_FILE_NAME)
        except InvalidInput as error:
            return Document(file_name=upload.name, status=Document.UNREADABLE, problem=str(error))
        database = self._runtime.database
        whole = upload.size <= self._most_bytes
        digest = (await compute(hashlib.sha256, upload.data)).hexdigest() if whole else ""
        file = File(name, digest, min(upload.size, _LARGEST_SIZE))
        if not (document := await database.read(documents.unchanged, shelf, file)):
            reading = await self._read(name, upload.data) if whole else self._too_large(name)
            document = await database.write(documents.save, shelf, file, reading)
        if shelf.attachments:
            self._embedder.catch_up(shelf)
        else:
            await self._embedder.embed(shelf, document.id)
        return document

    async def _read(self, name: str, data: bytearray) -> Reading:
        requests = (ParseRequest(file_name=n, data=part) for n, part in chunks(name, bytes(data)))
        try:
            replies = [reply async for reply in self._runtime.peers.file_parse.Parse(requests)]
        except InvalidInput as error:
            return Reading(problem=str(error))
        return await compute(prepare, name, replies)

    def _too_large(self, name: str) -> Reading:
        limit = self._runtime.settings.file_max_megabytes
        return Reading(f"{name} is over {limit:,} MB. Split it, or raise IBID_FILE_MAX_MEGABYTES.")


def prepare(name: str, parsed: list[ParseResponse]) -> Reading:
    text, passages = cut(Block(b.text, b.page, b.heading) for part in parsed for b in part.blocks)
    if not passages:
        return Reading(problem=f"{name} holds no text. Check that it is the right file.")
    title, language = parsed[0].title[:_LONGEST_TITLE], stemming(detect(text))
    # A passage seldom repeats what its document is called, yet questions name it.
    label = list(dict.fromkeys(terms(f"{title} {PurePosixPath(name).stem}", language)))
    entries = []
    for passage in passages:
        own = index_terms(passage.text, language)
        own += [term for term in label if term not in own]
        entries.append(Entry(passage, own, may_be_english(passage.text)))
    warnings = [warning for reply in parsed for warning in reply.warnings]
    if (more := len(warnings) - _MOST_WARNINGS) > 0:
        warnings[_MOST_WARNINGS:] = [f"There are {more:,} more such problems."]
    return Reading(" ".join(warnings), text, title, parsed[0].published, language, entries)
