"""`ibid ask`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from ibid.errors import InvalidInput
from ibid_gateway.cli.commands.options import Output, OutputFormat, Server, Verbose
from ibid_gateway.cli.destination import Destination, choose_destination
from ibid_gateway.cli.interrupts import interruptible
from ibid_gateway.cli.keyboard import has_keyboard, shares_keyboard
from ibid_gateway.cli.session import session

if TYPE_CHECKING:
    from ibid.client import RunOptions
    from ibid.v1.run_pb2 import Run

Depth = Literal["auto", "quick", "deep", "pro"]
Thinking = Literal["low", "medium", "high"]

_report = partial(Option, rich_help_panel="The report", show_default=False)
_sources = partial(Option, rich_help_panel="Sources", show_default=False)
_control = partial(Option, rich_help_panel="Reviews and follow-ups", show_default=False)
_models = partial(Option, rich_help_panel="Models and budget", show_default=False)


@interruptible
async def ask(
    question: Annotated[str, Argument(metavar="QUESTION", help="What to research, in quotes.")],
    depth: Annotated[
        Depth, _report(case_sensitive=False, metavar="DEPTH", help="auto, quick, deep or pro.")
    ] = "auto",
    words: Annotated[int, _report(metavar="N", help="Its length, from 50 to 12,000.")] = 0,
    language: Annotated[
        str, _report(metavar="CODE", help="Such as de. By default, the question's.")
    ] = "",
    audience: Annotated[str, _report(metavar="TEXT", help="Who it is for.")] = "",
    without: Annotated[
        list[str] | None,
        _report(
            metavar="AGENT",
            help="Leave out planning, analysis, coding, summary, fact_check or conclusion.",
        ),
    ] = None,
    file: Annotated[
        list[Path] | None,
        _sources(
            "--file",
            "-f",
            metavar="PATH",
            readable=False,
            help="A file, or a folder's files that are not hidden. Can be repeated.",
        ),
    ] = None,
    workspace: Annotated[str, _sources(metavar="NAME", help="Search this workspace.")] = "",
    no_web: Annotated[bool, _sources("--no-web", help="Stay off the web.")] = False,
    url: Annotated[
        list[str] | None, _sources("--url", metavar="URL", help="Read this page. Can be repeated.")
    ] = None,
    site: Annotated[
        list[str] | None, _sources(metavar="DOMAIN", help="Only this site. Can be repeated.")
    ] = None,
    exclude_site: Annotated[
        list[str] | None, _sources(metavar="DOMAIN", help="Never this site. Can be repeated.")
    ] = None,
    after: Annotated[str, _sources(metavar="YYYY-MM-DD", help="Pages from this day on.")] = "",
    before: Annotated[str, _sources(metavar="YYYY-MM-DD", help="Pages up to this day.")] = "",
    no_cache: Annotated[bool, _sources("--no-cache", help="Skip every cache.")] = False,
    review_plan: Annotated[
        bool, _control("--review-plan", help="Pause to approve or change the plan.")
    ] = False,
    review_gaps: Annotated[
        bool, _control("--review-gaps", help="Pause at the critique of gaps.")
    ] = False,
    follow_up: Annotated[
        str, _control(metavar="RUN", help="Go on from this run, with its files and evidence.")
    ] = "",
    redo: Annotated[
        str,
        _control(
            metavar="SECTION",
            help="With --follow-up: redo only the section with this heading or id.",
        ),
    ] = "",
    model: Annotated[str, _models(metavar="PROVIDER/ID", help="For every role.")] = "",
    fast_model: Annotated[str, _models(metavar="PROVIDER/ID", help="For triage and queries.")] = "",
    thinking: Annotated[
        Thinking | None, _models(case_sensitive=False, metavar="LEVEL", help="low, medium or high.")
    ] = None,
    max_calls: Annotated[int, _models(metavar="N", help="The most model calls.")] = 0,
    max_tokens: Annotated[int, _models(metavar="N", help="The most tokens.")] = 0,
    max_cost: Annotated[float, _models(metavar="USD", help="The most US dollars.")] = 0,
    max_seconds: Annotated[int, _models(metavar="N", help="The most seconds of work.")] = 0,
    max_steps: Annotated[
        int | None, _models(metavar="N", help="In pro: the most steps for each section.")
    ] = None,
    format: OutputFormat = None,
    output: Output = None,
    server: Server = None,
    verbose: Verbose = False,
) -> int:
    """Research a question, and print a cited and checked report.

    In a terminal, type a line to steer the run, or `stop` to have it write from what it has.
    """
    if not question.strip():
        raise InvalidInput("The question is empty.", 'Put it in quotes: ibid ask "Why…?"')
    if redo and not follow_up:
        raise InvalidInput("--redo needs the run that has the section.", "Add --follow-up RUN.")
    if (review_plan or review_gaps) and not has_keyboard():
        raise InvalidInput("A review needs a terminal.", "Run this in one, or ask for no review.")
    options: RunOptions = {
        "depth": depth,
        "words": words,
        "language": language,
        "audience": audience,
        "disabled_agents": [name.replace("-", "_") for name in _listed(without)],
        "workspace": workspace,
        "no_web": no_web,
        "filter": {
            "urls": url or [],
            "include_sites": _listed(site),
            "exclude_sites": _listed(exclude_site),
            "published_after": after,
            "published_before": before,
        },
        "no_cache": no_cache,
        "review_plan": review_plan,
        "review_gaps": review_gaps,
        "parent": follow_up,
        "redo_section": redo,
        "model": model,
        "fast_model": fast_model,
        "thinking": thinking,
        "budget": {
            "max_model_calls": max_calls,
            "max_tokens": max_tokens,
            "max_cost_usd": max_cost,
            "max_seconds": max_seconds,
        },
        "max_steps": max_steps,
    }
    destination = choose_destination(format, output)
    return await _research(question, file or [], options, destination, server, verbose)


async def _research(
    question: str,
    paths: list[Path],
    options: "RunOptions",
    destination: Destination,
    server: str | None,
    verbose: bool,
) -> int:
    """`options` still names the workspace and the section to redo as the user does."""
    from ibid.client.files import find_files
    from ibid_gateway.cli.delivery import deliver
    from ibid_gateway.cli.following import follow
    from ibid_gateway.cli.uploads import file_statuses

    files = find_files(paths)
    models = ["reranker", "entailment", *(["embedder"] if options["workspace"] else [])]
    reviews = options["review_plan"] or options["review_gaps"]
    typing = has_keyboard() and (reviews or not shares_keyboard())
    async with session(server, models=models, verbose=verbose) as opened:
        client = opened.client
        if name := options["workspace"]:
            options["workspace"] = (await client.workspace(name)).id
        if name := options["redo_section"]:
            options["redo_section"] = _section_id(await client.run(options["parent"]), name)
        if files:
            with file_statuses(len(files)) as show:
                options["attachments"] = await client.attach(paths, show)
        async with client.running(question, **options) as run:
            ended = await follow(client, run.id, typing=typing, verbose=verbose)
        return await deliver(client, ended, destination)


def _listed(values: list[str] | None) -> list[str]:
    """An option can be repeated, or given a comma-separated list."""
    return [item.strip() for value in values or () for item in value.split(",") if item.strip()]


def _section_id(run: "Run", name: str) -> str:
    for section in run.plan.sections:
        if name.casefold() in (section.id.casefold(), section.heading.casefold()):
            return section.id
    headings = "; ".join(f"{section.id} ({section.heading})" for section in run.plan.sections)
    raise InvalidInput(f"Run {run.id} has no section “{name}”.", f"It has: {headings or 'none'}.")
