import asyncio
import io
import os
import random
import subprocess
import sys
import zipfile

import pypdfium2
import pytest

from ibid.errors import InvalidInput, TooLarge, UnreadableFile
from ibid.v1.file_parse_pb2 import ProbeProgramsRequest
from tests.services.file_parse.making import SENTENCES, pdf, picture, word_file, workbook
from tests.services.file_parse.parsing import parse, texts
from tests.stack import as_user, running


def archive(**files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as package:
        for name, data in files.items():
            package.writestr(name, data)
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "data", "why"),
    [
        ("a.txt", b"", "is empty"),
        ("a.txt", b" \n\n ", "No text was found"),
        ("a.pdf", b"%PDF-1.7\nand no more", "is damaged"),
        ("a.bin", bytes(range(256)) * 9, "not a kind of file that Ibid reads"),
        ("a.doc", rb"{\rtf1 Hello}", "Rich Text Format"),
        ("a.zip", archive(notes="Hello"), "Unpack it"),
        ("", b"Hello", "has no name"),
    ],
    ids=["empty", "blank", "cut short", "binary", "rtf", "zip", "nameless"],
)
async def test_a_file_that_cannot_be_read_says_why(host, name, data, why):
    with pytest.raises(InvalidInput, match=why):
        await parse(host, name, data)


async def test_damage_costs_only_the_damaged_file(host):
    chance = random.Random(1)
    for whole in (pdf(SENTENCES[0]), word_file(""), workbook(A=[["a", 1]])):
        with pytest.raises(UnreadableFile):
            await parse(host, "cut", whole[: len(whole) // chance.randint(3, 6)])
        assert await texts(host, "a.txt", "Still here.") == ["Still here."]


async def test_a_file_larger_than_a_message_arrives_whole(host):
    text = " ".join(SENTENCES * 15_000)
    assert " ".join(await texts(host, "long.txt", text)) == text


async def test_files_read_at_once_do_not_mix(host):
    notes = [f"This is note {n}." for n in range(30)]
    found = await asyncio.gather(*(texts(host, "a.txt", note) for note in notes))
    assert found == [[note] for note in notes]


async def test_a_file_past_a_limit_is_told_which_setting_to_raise(tmp_path):
    limits = {"IBID_FILE_MAX_MEGABYTES": "1", "IBID_FILE_MAX_PAGES": "2"}
    async with running(tmp_path, ["file_parse"], **limits) as host:
        with pytest.raises(TooLarge, match=r"larger than 1 MB.*IBID_FILE_MAX_MEGABYTES"):
            await parse(host, "a.txt", "word " * 500_000)
        with pytest.raises(TooLarge, match=r"has 3 pages.*IBID_FILE_MAX_PAGES"):
            await parse(host, "a.pdf", pdf("A #pagebreak() B #pagebreak() C"))
        with pytest.raises(TooLarge, match="unpacks to more than 10 MB"):
            await parse(host, "a.docx", archive(word=" " * 11_000_000))


async def test_a_file_that_takes_too_long_is_stopped(tmp_path):
    async with running(tmp_path, ["file_parse"], IBID_FILE_MAX_SECONDS="0.2") as host:
        with pytest.raises(TooLarge, match="IBID_FILE_MAX_SECONDS"):
            await parse(host, "a.md", "Some *words* here.\n\n" * 200_000)


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory needs Linux")
async def test_a_file_that_takes_too_much_memory_costs_only_itself(tmp_path):
    far_apart = workbook(A=[["a"], *[[]] * 50_000, [*[None] * 999, "b"]])
    async with running(tmp_path, ["file_parse"], IBID_FILE_MEMORY_MEGABYTES="256") as host:
        with pytest.raises(InvalidInput, match="IBID_FILE_MEMORY_MEGABYTES"):
            await parse(host, "a.xlsx", far_apart)
        assert await texts(host, "a.txt", "Still here.") == ["Still here."]


def test_a_worker_ends_and_tidies_up_when_its_service_is_gone(tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    command = [sys.executable, "-m", "ibid_services.file_parse.worker", "512", scratch]
    subprocess.run(command, input=b"", start_new_session=True, timeout=60, check=False)
    assert not scratch.exists()


async def test_without_tesseract_a_scan_is_never_skipped_in_silence(tmp_path, monkeypatch):
    scan, file = picture(SENTENCES[1], kind="PDF"), io.BytesIO()
    mixed = pypdfium2.PdfDocument(pdf(SENTENCES[0]))
    mixed.import_pages(pypdfium2.PdfDocument(scan))
    mixed.save(file)
    monkeypatch.setenv("PATH", os.devnull)
    async with running(tmp_path, ["file_parse"]) as host:
        with pytest.raises(UnreadableFile, match="apt install tesseract-ocr"):
            await parse(host, "scan.pdf", scan)
        read = await parse(host, "mixed.pdf", file.getvalue())
        with as_user():
            (probe,) = (await host.peers.file_parse.ProbePrograms(ProbeProgramsRequest())).probes
    assert [block.text for block in read.blocks] == SENTENCES[:1]
    assert "page 2" in read.warnings[0]
    assert probe.problem in read.warnings[0]
    assert "not installed" in probe.problem
