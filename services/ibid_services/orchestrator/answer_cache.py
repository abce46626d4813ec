"""Answering a repeated question from the run that answered it before."""

import hashlib
import json
import time
from contextlib import suppress

from ibid.errors import NotFound
from ibid.runtime import Runtime
from ibid.v1.dossier_pb2 import Dossier
from ibid.v1.research_pb2 import CreateRunRequest
from ibid.v1.run_pb2 import Run
from ibid.v1.spending_pb2 import Usage
from ibid_services.orchestrator.dossiers import Opened
from ibid_services.orchestrator.paraphrase import closest_paraphrase
from ibid_services.orchestrator.store import runs

_TIME_SENSITIVE_SECONDS = 15 * 60
_TIMELESS_SECONDS = 6 * 3600
_TIME_SENSITIVE_PARAPHRASE_SECONDS = 120


def key_for(owner: str, opened: Opened) -> str | None:
    """A hash of all that shapes an answer but the question, which `find` compares itself."""
    request = CreateRunRequest()
    request.CopyFrom(opened.dossier.request)
    if request.ephemeral or request.review_plan or request.review_gaps or request.redo_section:
        return None
    # Attachments count by their contents, so uploading the same files again still hits.
    for field in ("question", "request_id", "label", "webhook", "no_cache", "attachments"):
        request.ClearField(field)
    request.depth = request.depth or Run.AUTO
    parts = [
        owner,
        opened.dossier.preferred_words,
        request.SerializeToString(deterministic=True).hex(),
        [(turn.role, turn.content) for turn in opened.dossier.brief.history],
        [list(chain.models) for chain in opened.routing.chains],
        [workspace.version for workspace in opened.workspaces],
        [entry.name for entry in opened.dossier.unread],
    ]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def fresh_seconds(ending: Run, dossier: Dossier) -> float:
    if ending.state != Run.COMPLETE:
        return 0
    return _TIME_SENSITIVE_SECONDS if dossier.triage.time_sensitive else _TIMELESS_SECONDS


async def find(runtime: Runtime, owner: str, key: str | None, dossier: Dossier) -> Run | None:
    if not key or dossier.request.no_cache:
        return None
    read, question = runtime.database.read, dossier.request.question
    earlier = await read(runs.fresh, key, time.time())
    with suppress(NotFound):  # it may be erased meanwhile
        if same := next((run for run in earlier if run.question.split() == question.split()), None):
            return await read(runs.get, owner, same.id)
        if not runtime.settings.semantic_cache or dossier.brief.history:
            return None
        if (place := await closest_paraphrase(question, [r.question for r in earlier])) is None:
            return None
        run = earlier[place]
        age = time.time() - run.created.ToSeconds()
        dated = (await read(runs.dossier, owner, run.id)).triage.time_sensitive
        if not dated or age <= _TIME_SENSITIVE_PARAPHRASE_SECONDS:
            return await read(runs.get, owner, run.id)
    return None


def replay(run: Run, reused: Run) -> Run:
    return Run(
        id=run.id,
        state=Run.COMPLETE,
        cached=True,
        reused_question=reused.question,
        depth=reused.depth,
        intent=reused.intent,
        plan=reused.plan,
        report=reused.report,
        usage=Usage(),
    )
