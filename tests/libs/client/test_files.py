import os

import pytest

from ibid.client.files import find_files
from ibid.errors import InvalidInput, UnreadableFile


def made(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("text")
    return [folder / name for name in names]


def names(paths):
    return [file.name for file in find_files(paths)]


def test_a_folder_stands_for_its_files_that_are_not_hidden(tmp_path):
    made(tmp_path, "docs/b.md", "docs/a/c.pdf", "docs/.env", "docs/.git/config")
    os.mkfifo(tmp_path / "docs/pipe")
    (tmp_path / "docs/a/loop").symlink_to(tmp_path / "docs")
    assert names(tmp_path / "docs") == ["docs/a/c.pdf", "docs/b.md"]


def test_files_of_one_name_are_told_apart_and_one_file_is_sent_once(tmp_path):
    paths = made(tmp_path, "x/2023/report.pdf", "y/2023/report.pdf", "2024/report.pdf", "other.md")
    expected = ["x/2023/report.pdf", "y/2023/report.pdf", "2024/report.pdf", "other.md"]
    assert names([*paths, *paths]) == expected


def test_a_name_that_is_not_utf8_can_still_be_sent(tmp_path):
    assert names(made(tmp_path, os.fsdecode(b"caf\xe9.txt"))) == ["caf\\xe9.txt"]


def test_a_named_path_must_hold_something(tmp_path):
    with pytest.raises(InvalidInput, match="holds no files"):
        find_files(tmp_path)
    with pytest.raises(UnreadableFile, match="No such file"):
        find_files([tmp_path / "absent"])


def test_a_file_crosses_in_chunks_of_which_only_the_first_is_named(tmp_path):
    (tmp_path / "big").write_bytes(data := os.urandom(2_500_000))
    sent_names, pieces = zip(*find_files(tmp_path / "big")[0].chunks(), strict=True)
    assert (sent_names, b"".join(pieces)) == (("big", "", ""), data)
