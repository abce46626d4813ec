"""Write, cut, check: how every part of a report is made."""

from collections.abc import AsyncGenerator, Iterable
from contextlib import aclosing
from itertools import groupby
from pathlib import Path

from ibid.errors import NoAnswer
from ibid.rpc.peers import Peers
from ibid.text.words import count_words
from ibid.v1.model_gateway_pb2 import GenerateRequest
from ibid.v1.plan_pb2 import Assignment, SectionPlan, Written
from ibid.v1.report_pb2 import Claim, Code
from ibid.v1.spending_pb2 import Attempt
from ibid.writing.checking import Proofreader
from ibid.writing.cutting import Cutter, Unit
from ibid.writing.digest import digest
from ibid.writing.generation import request_for
from ibid.writing.prompts import material
from ibid.writing.repeats import Repeats

_TOKENS_PER_WORD = 2
_OVERSHOOT = 1.2


async def write(
    peers: Peers, assignment: Assignment, template: Path, *, answer_first: bool = False
) -> AsyncGenerator[Written, None]:
    """Has a model write the assignment. What no model writes is quoted from the evidence."""
    progress = Assignment()
    progress.CopyFrom(assignment)
    try:
        async with aclosing(_checked(peers, progress, template)) as pieces:
            async for piece in pieces:
                yield piece
        if progress.shown:
            return
        why = "None of the model's sentences passed the check."
    except NoAnswer as failure:
        if not assignment.passages:
            raise
        why = "" if assignment.brief.no_model else str(failure)
    yield Written(digest=why)
    if (words := assignment.section.words - words_of(progress.shown)) > 0:
        for claim in await digest(progress, words, answer_first=answer_first):
            yield Written(claim=claim)


def words_of(claims: Iterable[Claim]) -> int:
    return sum(count_words(claim.text) for claim in claims)


async def _checked(
    peers: Peers, assignment: Assignment, template: Path
) -> AsyncGenerator[Written, None]:
    """Adds each sentence that may be shown to `assignment.shown`."""
    proofreader, repeats = Proofreader(peers, assignment), Repeats(assignment.shown)
    cutter = Cutter(assignment.shown[-1] if assignment.shown else None)
    async with aclosing(_cut(peers, _request(assignment, template), cutter)) as pieces:
        async for piece in pieces:
            if isinstance(piece, Attempt):
                yield Written(writer=piece)
            elif isinstance(piece, Code):
                yield Written(code=piece)
            elif not repeats.holds(piece.text):
                if words_of(assignment.shown) > _OVERSHOOT * assignment.section.words:
                    if assignment.section.layout == SectionPlan.CODE:
                        continue  # the code may be still to come
                    return
                claim = await proofreader.judge(piece)
                if claim.verdict != Claim.REJECTED:
                    repeats.admit(claim.text)
                    assignment.shown.append(claim)
                yield Written(claim=claim)


async def _cut(
    peers: Peers, request: GenerateRequest, cutter: Cutter
) -> AsyncGenerator[Attempt | Unit | Code, None]:
    async for piece in peers.model_gateway.Generate(request):
        if piece.HasField("answering"):
            yield piece.answering
        for unit in cutter.feed(piece.text):
            yield unit
    for unit in cutter.close():
        yield unit


def _request(assignment: Assignment, template: Path) -> GenerateRequest:
    section = assignment.section
    request = request_for(
        assignment.brief,
        template,
        role=section.role,
        purpose=section.id,
        tokens=_TOKENS_PER_WORD * section.words + (800 if section.layout == section.CODE else 0),
        assignment=assignment,
        section=section,
    )
    request.material.extend(material(assignment.passages))
    request.whole_sentences = True
    request.written = _as_written(assignment.shown)
    drawn_on = [*assignment.passages, *(p for f in assignment.findings for p in f.passages)]
    request.private |= any(passage.file_name for passage in drawn_on)
    return request


def _as_written(shown: Iterable[Claim]) -> str:
    """What the reader has, as Markdown that a model can go on from."""
    blocks = []
    for _, group in groupby(shown, lambda claim: claim.block):
        claims = list(group)
        if columns := claims[0].columns:
            rows = [columns, ["---"] * len(columns), *(claim.cells for claim in claims)]
            blocks.append("".join(f"| {' | '.join(row)} |\n" for row in rows))
        else:
            bullet = "- " if claims[0].form == Claim.BULLET else ""
            blocks.append(bullet + " ".join(claim.text for claim in claims))
    return "\n\n".join(blocks)
