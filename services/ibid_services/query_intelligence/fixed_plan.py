"""The outline of a report, when no model makes one."""

from textwrap import shorten

from ibid.conversation import subject
from ibid.text.language import may_be_english
from ibid.v1.plan_pb2 import Plan, SectionPlan
from ibid.v1.query_intelligence_pb2 import MakePlanRequest
from ibid_services.query_intelligence.rules import clauses, queries_for

_FACETS = {"Background": "background history", "Limits and criticism": "limitations criticism"}


def fixed_plan(request: MakePlanRequest) -> Plan:
    """A section for each thing asked, and for a longer report the usual angles on it."""
    question, about = request.brief.question, queries_for(subject(request.brief))[-1]
    asked = clauses(question)[: request.sections]
    sections = [
        # A later clause may name its subject only as "it", so the whole is searched for too.
        SectionPlan(heading=_short(clause), queries=dict.fromkeys([clause[:380], about]))
        for clause in asked
    ]
    if len(sections) == 1:
        sections[0].heading = _short(question)
        sections[0].queries[:] = queries_for(subject(request.brief))
    if not request.brief.no_model and may_be_english(question):
        facets = list(_FACETS.items())[: request.sections - len(sections)]
        sections += [
            SectionPlan(heading=name, queries=[f"{about} {more}"]) for name, more in facets
        ]
    return Plan(title=_short(question), sections=sections)


def _short(text: str) -> str:
    return shorten(text, 200, placeholder="") or text[:200]
