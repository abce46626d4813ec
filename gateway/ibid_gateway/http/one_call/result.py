"""A finished run as a `ResearchResult`."""

from collections.abc import Iterable, Mapping

from ibid.report import Bullets, Table, blocks_of, cited_sources, claims_by_section, place_of, tally
from ibid.report.markdown import escape, report_markdown, section_markdown
from ibid.v1.evidence_pb2 import Source
from ibid.v1.plan_pb2 import Plan
from ibid.v1.report_pb2 import Claim, Report, Section
from ibid.v1.run_pb2 import Agent, Run
from ibid_gateway.http.one_call.metadata import metadata_of
from ibid_gateway.http.one_call.request import ResearchRequest
from ibid_gateway.http.one_call.shapes import AgentResult, ResearchResult, ResearchSource

_MOST_QUOTATIONS = 5


def result_of(run: Run, agents: Mapping[str, Agent], asked: ResearchRequest) -> ResearchResult:
    report, plan = run.report, _plan_markdown(run.plan)
    opening = _text(report, Section.SUMMARY) or _text(report, Section.ANSWER)
    if asked.workflow_mode == "planning":
        opening = plan
    # Notices come before whatever is read first.
    notices = report_markdown(Report(notices=report.notices)).strip()
    code = [each for section in report.sections for each in section.code]
    outputs = {"plan": plan} | {section.id: section.markdown for section in report.sections}
    return ResearchResult(
        overview=opening and _joined([notices, opening]),
        key_insights=_key_insights(report),
        details=_joined(["" if opening else notices, _details(report)]),
        comparison=_tables(report),
        expert_insights=_quotations(report),
        conclusion=_text(report, Section.CONCLUSION),
        code=section_markdown(Section(code=code), []) or None,
        fact_check=None
        if "fact-check-agent" in (asked.disabled_agents or [])
        else tally(report) or None,
        sources=[_source(source, report) for source in report.sources],
        references=[_source(source, report) for source in cited_sources(report)],
        agent_results=[_agent_result(each, outputs.get(each.id, "")) for each in agents.values()],
        metadata=metadata_of(run, agents, asked),
    )


def _plan_markdown(plan: Plan) -> str:
    steps = [f"{n}. {escape(each.heading)}" for n, each in enumerate(plan.sections, 1)]
    questions = [f"- {escape(question)}" for question in plan.clarifying_questions]
    return _joined([escape(plan.title), "\n".join(steps), "\n".join(questions)])


def _text(report: Report, kind: "Section.Kind.ValueType") -> str:
    """Without the heading, which the field's name stands for."""
    claims = claims_by_section(report)
    parts = (each for each in report.sections if each.kind == kind)
    return _joined(section_markdown(Section(code=each.code), claims[each.id]) for each in parts)


def _key_insights(report: Report) -> list[str]:
    listed = {section.id for section in report.sections if section.kind == Section.KEY_INSIGHTS}
    blocks = blocks_of(claim for claim in report.claims if claim.section in listed)
    items = [item for block in blocks if isinstance(block, Bullets) for item in block.items]
    return [section_markdown(Section(), item).removeprefix("- ") for item in items]


def _details(report: Report) -> str:
    """The shape has no other place for what the report lacks or doubts."""
    body = [each.markdown for each in report.sections if each.kind == Section.KIND_UNSPECIFIED]
    doubts = report_markdown(Report(gaps=report.gaps, contradictions=report.contradictions))
    return _joined([*body, doubts.strip()])


def _tables(report: Report) -> str:
    blocks = [each for claims in claims_by_section(report).values() for each in blocks_of(claims)]
    tables = (block for block in blocks if isinstance(block, Table))
    return _joined(section_markdown(Section(), table.rows) for table in tables)


def _quotations(report: Report) -> list[str]:
    """The best-supported quotation from each of the best sources."""
    supported = [
        each for each in report.claims if each.verdict == Claim.SUPPORTED and each.citations
    ]
    best = {c.citations[0].source: c.citations[0] for c in sorted(supported, key=lambda c: c.score)}
    ranked = sorted(report.sources, key=lambda source: -source.quality)
    chosen = [best[source.number] for source in ranked if source.number in best]
    return [f"“{escape(each.quote)}” [{place_of(each)}]" for each in chosen[:_MOST_QUOTATIONS]]


def _source(source: Source, report: Report) -> ResearchSource:
    citations = (citation for claim in report.claims for citation in claim.citations)
    return ResearchSource(
        id=str(source.number),
        title=source.title or source.file_name,
        snippet=next((each.quote for each in citations if each.source == source.number), ""),
        url=source.url,
        domain=source.domain,
    )


def _agent_result(agent: Agent, output: str) -> AgentResult:
    return AgentResult(
        agent=agent.id,
        output=output,
        model_used=agent.model,
        provider=agent.provider,
        duration_ms=round(agent.seconds * 1000),
        is_fallback=agent.fallback,
        error=agent.problem or None,
    )


def _joined(parts: Iterable[str]) -> str:
    return "\n\n".join(filter(None, parts))
