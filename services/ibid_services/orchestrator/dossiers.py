"""Turning a request into all that a run needs to begin."""

import asyncio
from datetime import UTC, datetime
from typing import NamedTuple

from ibid.errors import InvalidInput, NoModel, UnreadableFile, WrongState
from ibid.report import KEY_INSIGHTS
from ibid.rpc.context import current_user
from ibid.runtime import Runtime
from ibid.v1.accounts_pb2 import GetPreferencesRequest, Preferences
from ibid.v1.dossier_pb2 import Dossier
from ibid.v1.evidence_pb2 import Scope
from ibid.v1.library_pb2 import GetWorkspaceRequest, Workspace
from ibid.v1.model_gateway_pb2 import GetRoutingRequest, Routing
from ibid.v1.plan_pb2 import Turn
from ibid.v1.research_pb2 import CreateRunRequest
from ibid.v1.run_pb2 import Run
from ibid.v1.spending_pb2 import Spending
from ibid_services.orchestrator.store import runs

_REMEMBERED_TURNS = 12
_REMEMBERED_CHARACTERS = 4000


class Opened(NamedTuple):
    dossier: Dossier
    routing: Routing
    workspaces: list[Workspace]


async def open_dossier(runtime: Runtime, run_id: str, request: CreateRunRequest) -> Opened:
    dossier = Dossier(request=request, stage="triage")
    dossier.brief.question = dossier.request.question = request.question.strip()
    if request.parent:
        await _inherit(runtime, dossier)
    request, peers = dossier.request, runtime.peers
    spending = Spending(
        run_id=run_id,
        budget=request.budget,
        model=request.model,
        fast_model=request.fast_model,
        thinking=request.thinking,
    )
    named = [name for name in (request.workspace, request.attachments) if name]
    preferences, routing, workspaces = await asyncio.gather(
        peers.accounts.GetPreferences(GetPreferencesRequest()),
        peers.model_gateway.GetRouting(GetRoutingRequest(spending=spending)),
        asyncio.gather(*(peers.library.GetWorkspace(GetWorkspaceRequest(id=w)) for w in named)),
    )
    _prefer(request, preferences)
    dossier.preferred_words = preferences.words
    _brief(dossier, spending, named, has_model=bool(routing.chains))
    dossier.unread.extend(entry for workspace in workspaces for entry in workspace.unread)
    _need_something_to_go_on(dossier, workspaces)
    return Opened(dossier, routing, workspaces)


async def _inherit(runtime: Runtime, dossier: Dossier) -> None:
    request, brief, owner = dossier.request, dossier.brief, current_user()
    run = await runtime.database.read(runs.get, owner, request.parent)
    if run.state in runs.ACTIVE:
        raise WrongState("The run to follow up has not ended.", "Wait for it, or steer it.")
    parent = await runtime.database.read(runs.dossier, owner, request.parent)
    request.workspace = request.workspace or parent.request.workspace
    request.attachments = request.attachments or parent.request.attachments
    request.no_web |= parent.request.no_web
    request.ephemeral |= parent.request.ephemeral
    if not request.HasField("filter"):
        request.filter.CopyFrom(parent.request.filter)
    dossier.known.CopyFrom(parent.known)
    private = any(source.file_name for source in run.report.sources)
    brief.private_history = private or parent.brief.private_history
    brief.history.extend(parent.brief.history)
    if request.redo_section:
        _redo(dossier, parent, run)
    else:
        answer = " ".join(claim.text for claim in run.report.claims) or "(No answer was found.)"
        brief.history.append(Turn(role="user", content=parent.brief.question))
        brief.history.append(Turn(role="assistant", content=answer))


def _redo(dossier: Dossier, parent: Dossier, run: Run) -> None:
    request, sections = dossier.request, [section.id for section in run.report.sections]
    if request.redo_section not in sections:
        raise InvalidInput(
            f"The report has no section {request.redo_section[:40]!r}.",
            f"Its sections are {', '.join(sections) or 'none'}.",
        )
    if request.redo_section == KEY_INSIGHTS:
        request.redo_section = "summary"
    request.depth, request.words = parent.triage.depth, parent.request.words
    request.language = request.language or parent.request.language
    request.disabled_agents[:] = parent.request.disabled_agents
    dossier.brief.question, dossier.brief.steering[:] = parent.brief.question, [request.question]
    dossier.plan.CopyFrom(parent.plan)
    dossier.original.CopyFrom(run.report)
    dossier.sources.extend(run.report.sources)
    # The kept sections fall as short as they did. Only what names the redone one alone is mended.
    heading = next((s.heading for s in run.report.sections if s.id == request.redo_section), "")
    mended = f"“{heading}” " if heading else ""
    dossier.shortfalls.extend(why for why in parent.shortfalls if not why.startswith(mended))


def _prefer(request: CreateRunRequest, preferences: Preferences) -> None:
    request.language = request.language or preferences.language
    if not (request.filter.include_sites or request.filter.exclude_sites):
        request.filter.include_sites[:] = preferences.include_sites
        request.filter.exclude_sites[:] = preferences.exclude_sites


def _brief(dossier: Dossier, spending: Spending, workspaces: list[str], *, has_model: bool) -> None:
    request, brief = dossier.request, dossier.brief
    brief.history.extend(request.history)
    del brief.history[:-_REMEMBERED_TURNS], request.history[:]
    for turn in brief.history:
        turn.content = turn.content[:_REMEMBERED_CHARACTERS]
    brief.today = datetime.now(UTC).date().isoformat()
    brief.language, brief.audience = request.language.lower(), request.audience
    brief.no_analysis = "analysis" in request.disabled_agents
    brief.no_checking = "fact_check" in request.disabled_agents
    brief.no_model = not has_model
    # A client's own history may quote earlier answers about these same files.
    brief.private_history |= bool(workspaces and brief.history)
    brief.spending.CopyFrom(spending)
    brief.scope.CopyFrom(
        Scope(
            run_id=spending.run_id,
            web=not request.no_web,
            filter=request.filter,
            workspaces=workspaces,
            no_cache=request.no_cache,
            ephemeral=request.ephemeral,
        )
    )


def _need_something_to_go_on(dossier: Dossier, workspaces: list[Workspace]) -> None:
    if dossier.request.attachments and not workspaces[-1].attachments:
        raise InvalidInput("`attachments` names an ordinary workspace.", "Send it as `workspace`.")
    if dossier.brief.scope.web or any(workspace.documents for workspace in workspaces):
        return
    if dossier.unread:
        first = dossier.unread[0]
        raise UnreadableFile(f"No file could be read. {first.name}: {first.reason}")
    if workspaces:
        raise InvalidInput("The web is off and the workspace is empty.", "Add documents to it.")
    if dossier.brief.no_model:
        raise NoModel(
            "With no web, no files and no model, there is nothing to answer from.",
            "Attach a file, turn the web on, or set a key such as NVIDIA_API_KEY.",
        )
