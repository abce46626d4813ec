"""Handing over a run that has ended: its report, a closing line, and the exit code."""

from google.protobuf.json_format import MessageToJson
from google.protobuf.message import Message
from rich.text import Text

from ibid import AsyncClient
from ibid.errors import IbidError, WrongState
from ibid.v1.run_pb2 import Run
from ibid_gateway.cli.board import tally
from ibid_gateway.cli.destination import Destination
from ibid_gateway.cli.exits import ExitCode
from ibid_gateway.cli.terminal import complain, counted, messages, one_line, say, warn

ACTIVE = (Run.QUEUED, Run.RUNNING, Run.WAITING)

_ENDINGS = {
    Run.COMPLETE: ("Complete", "green", ExitCode.OK),
    Run.PARTIAL: ("Partial", "yellow", ExitCode.INCOMPLETE),
    Run.NO_EVIDENCE: ("No evidence", "yellow", ExitCode.NO_EVIDENCE),
    Run.FAILED: ("Failed", "red", ExitCode.FAILED),
    Run.CANCELLED: ("Cancelled", "red", ExitCode.FAILED),
}


async def deliver(client: AsyncClient, run: Run, destination: Destination) -> ExitCode:
    if run.state in ACTIVE:
        raise WrongState(
            f"Run {run.id} is still {Run.State.Name(run.state).lower()}.",
            f"`ibid runs watch {run.id}` follows it to its end.",
        )
    if run.HasField("report") or destination.format == "json":
        try:
            destination.write(await client.export(run.id, destination.format))
        except IbidError as error:
            error.add_note(f"The report is kept: `ibid runs export {run.id}` tries again.")
            raise
    if run.state == Run.FAILED:
        complain(IbidError(run.error.message))
    if run.state == Run.PARTIAL and not destination.rendered:
        for gap in run.report.gaps:
            warn(gap)
    _close(run)
    return _ENDINGS[run.state][2]


def as_json(message: Message) -> bytes:
    return MessageToJson(message, preserving_proto_field_name=True, ensure_ascii=False).encode()


def _close(run: Run) -> None:
    name, colour, _ = _ENDINGS[run.state]
    if messages.is_terminal:
        say()
    messages.print(Text.assemble((name, f"bold {colour}"), "  ", tally(list(run.report.claims))))
    cited = {citation.source for claim in run.report.claims for citation in claim.citations}
    facts = [
        f"{counted(len(cited), 'source')} cited" if cited else None,
        "from the cache" if run.cached else f"{run.usage.seconds:.1f} s",
        counted(run.usage.model_calls, "model call"),
        f"${run.usage.cost_usd:.4f}" if run.usage.cost_usd else None,
        f"run {run.id}",
    ]
    say((" · ".join(filter(None, facts)), "dim"))
    if run.reused_question and run.reused_question != run.question:
        warn(f"This is the answer to “{run.reused_question}”. --no-cache researches anew.")
    if messages.is_terminal and run.report.follow_ups:
        say((f"\nTo go on, ask with --follow-up {run.id}:", "dim"))
        for question in run.report.follow_ups:
            say(("  → ", "cyan"), one_line(question))
