"""The parts of the display that need no process."""

import json

import pytest
from rich.console import Console
from rich.markdown import Markdown

from ibid.v1.fact_check_pb2 import AuditResponse
from ibid.v1.run_pb2 import Event
from ibid_gateway.cli.audits import exit_code
from ibid_gateway.cli.board import Board
from ibid_gateway.cli.destination import choose_destination
from ibid_gateway.cli.keyboard import Keyboard
from ibid_gateway.cli.terminal import Defused

HOSTILE = "a\x1b[2J\x9b\x07\r\u202e[bold]b"


def drawn(renderable):
    console = Console(width=80, color_system=None)
    with console.capture() as capture:
        console.print(renderable)
    return capture.get()


def test_the_board_shows_events_as_text():
    board = Board()
    board.take(Event(progress={"message": HOSTILE, "percent": 40}))
    board.take(Event(plan={"sections": [{"id": "s1", "heading": HOSTILE}]}))
    board.take(Event(agent={"id": "s1", "state": "WRITING", "model": HOSTILE}))
    board.take(Event(sentence={"section": "s1", "text": HOSTILE, "verdict": "SUPPORTED"}))
    assert drawn(board).count("[bold]b") == 4
    assert not set(drawn(board)) & set("\x1b\x9b\x07\r\u202e")


def test_the_tally_follows_raised_verdicts_and_withdrawn_sections():
    board = Board()
    board.take(Event(source={"number": 1}))
    for section in ("s1", "s2"):
        board.take(Event(sentence={"section": section, "verdict": "UNCERTAIN"}))
    board.take(Event(verdict={"section": "s1", "verdict": "SUPPORTED"}))
    board.take(Event(section_reset={"section": "s2"}))
    assert "1 supported" in drawn(board)
    assert "uncertain" not in drawn(board)


def test_markdown_entities_do_not_become_control_characters():
    assert drawn(Defused(Markdown("a&#x202e;&#12;b"))).strip() == "ab"


def test_printed_json_escapes_control_characters_and_keeps_the_text(capsys):
    choose_destination("json", None).write(json.dumps(HOSTILE, ensure_ascii=False).encode())
    printed = capsys.readouterr().out
    assert printed.isascii()
    assert json.loads(printed) == HOSTILE


def test_looking_at_where_a_report_will_go_changes_nothing(tmp_path):
    (tmp_path / "old.PDF").write_text("precious")
    assert choose_destination(None, tmp_path / "old.PDF").format == "pdf"
    assert choose_destination(None, tmp_path / "notes.v2").format == "md"
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]


def test_a_typed_line_can_be_edited():
    keyboard = Keyboard()
    keyboard.press("no\x15more on cats\x17cosx\x7fts\x1b[A\x1b[1;5C\rnext")
    assert (keyboard.lines.get_nowait(), keyboard.typed) == ("more on costs", "next")


@pytest.mark.parametrize(
    ("verdicts", "strictly", "leniently"),
    [
        (["SUPPORTED", "ANALYSIS"], 0, 0),
        (["SUPPORTED", "UNCERTAIN"], 3, 0),
        (["ANALYSIS"], 3, 0),
        (["SUPPORTED", "UNCERTAIN", "REJECTED"], 5, 5),
    ],
)
def test_an_audit_passes_only_if_its_sentences_were_confirmed(verdicts, strictly, leniently):
    audit = AuditResponse(report={"claims": [{"verdict": verdict} for verdict in verdicts]})
    assert (exit_code(audit, False), exit_code(audit, True)) == (strictly, leniently)
