"""Finding the files that some paths stand for, and naming them as citations will."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from ibid.errors import InvalidInput, UnreadableFile
from ibid.rpc.uploads import CHUNK_BYTES

PathLike: TypeAlias = str | os.PathLike[str]
Paths: TypeAlias = PathLike | Iterable[PathLike]


@dataclass(frozen=True)
class LocalFile:
    name: str
    path: Path

    def chunks(self) -> Iterator[tuple[str, bytes]]:
        """Each chunk's `file_name` and `data`, read as they are sent."""
        try:
            with self.path.open("rb") as file:
                yield self.name, file.read(CHUNK_BYTES)
                while data := file.read(CHUNK_BYTES):
                    yield "", data
        except OSError as error:
            raise _unreadable(self.path, error) from None

    def problem(self) -> str:
        """Why it cannot be sent. Empty if it can."""
        try:
            # A pipe, as in `--file <(command)`, can be opened only once.
            if not self.path.is_fifo():
                self.path.open("rb").close()
        except OSError as error:
            return str(_unreadable(self.path, error))
        return ""


def find_files(paths: Paths) -> list[LocalFile]:
    """A folder stands for all that is in it and not hidden. A path that is named must open."""
    found: dict[Path, str] = {}
    for given in [paths] if isinstance(paths, str | os.PathLike) else paths:
        path = Path(os.path.abspath(os.path.expanduser(given)))  # noqa: PTH100, PTH111
        if os.path.isdir(path):  # noqa: PTH112 (pathlib's raises on a name that is too long)
            if not (inside := list(_walk(path, set()))):
                raise InvalidInput(f"The folder {given} holds no files.", "Name one that does.")
            found |= {file: file.relative_to(path.parent).as_posix() for file in inside}
        elif problem := LocalFile(path.name, path).problem():
            raise UnreadableFile(problem)
        else:
            found.setdefault(path, path.name)
    return [LocalFile(name, path) for path, name in _told_apart(found).items()]


def _walk(folder: Path, seen: set[Path]) -> Iterator[Path]:
    """What cannot be opened is yielded too, so that it gets a status."""
    seen.add(folder.resolve())
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        visible = [(Path(e), e.is_dir()) for e in entries if not e.name.startswith(".")]
    except OSError:
        yield folder
        return
    for path, is_folder in visible:
        if is_folder:
            if path.resolve() not in seen:
                yield from _walk(path, seen)
        elif os.path.isfile(path) or not os.path.exists(path):  # noqa: PTH110, PTH113
            yield path


def _told_apart(names: dict[Path, str]) -> dict[Path, str]:
    """A file replaces another of its name, so namesakes take on folders until they differ."""
    while len(uses := Counter(names.values())) < len(names):
        for path, name in names.items():
            if uses[name] > 1:
                names[path] = "/".join(path.parts[-name.count("/") - 2 :])
    # A name on disk is bytes, and need not be UTF-8.
    return {p: os.fsencode(name).decode(errors="backslashreplace") for p, name in names.items()}


def _unreadable(path: Path, error: OSError) -> UnreadableFile:
    remedy = "Check its spelling." if isinstance(error, FileNotFoundError) else "Check its rights."
    name = os.fsencode(path).decode(errors="backslashreplace")
    return UnreadableFile(f"{name} cannot be read: {error.strerror}.", remedy)
