"""How a run went, told in terms of the one-call API's seven agents."""

from collections import Counter
from collections.abc import Mapping

from ibid.v1.evidence_pb2 import Search
from ibid.v1.report_pb2 import Claim, Report, Section
from ibid.v1.run_pb2 import Agent, Run
from ibid.v1.spending_pb2 import Attempt
from ibid_gateway.http.one_call.request import ResearchRequest
from ibid_gateway.http.one_call.shapes import AgentTrace, ResearchMetadata


def metadata_of(run: Run, agents: Mapping[str, Agent], asked: ResearchRequest) -> ResearchMetadata:
    report = run.report
    answers = [each for each in report.receipt.attempts if each.outcome == Attempt.ANSWERED]
    written: Counter[tuple[str, str]] = Counter()
    for answer in answers:
        written[answer.model, answer.provider] += answer.usage.completion_tokens
    model, provider = max(written, key=written.__getitem__, default=("", ""))
    found = (each.backend for each in report.receipt.searches if each.outcome == Search.FOUND)
    disabled = asked.disabled_agents or []
    return ResearchMetadata(
        model=model,
        provider=provider,
        search_provider=",".join(dict.fromkeys(found)),
        intent=run.intent or "general",
        tokens_used=run.usage.prompt_tokens + run.usage.completion_tokens,
        duration_ms=round(run.usage.seconds * 1000),
        is_fallback=any(a.fallback for a in answers) or any(s.digest for s in report.sections),
        agent_trace=[
            AgentTrace(agent=trace.agent, status="skipped") if trace.agent in disabled else trace
            for trace in _traces(report, agents)
        ],
    )


def _traces(report: Report, agents: Mapping[str, Agent]) -> list[AgentTrace]:
    def writers(*kinds: "Section.Kind.ValueType") -> list[str]:
        return [section.id for section in report.sections if section.kind in kinds]

    def trace(name: str, ids: list[str]) -> AgentTrace:
        return _team(name, [agents[each] for each in ids if each in agents])

    checked = any(claim.verdict != Claim.UNSOURCED for claim in report.claims)
    return [
        trace("query-intelligence-agent", ["plan"]),
        _searcher(report),
        trace("analysis-agent", writers(Section.KIND_UNSPECIFIED, Section.ANSWER)),
        trace("coding-agent", [section.id for section in report.sections if section.code]),
        trace("summary-agent", writers(Section.SUMMARY)),
        AgentTrace(agent="fact-check-agent", status="done" if checked else "skipped"),
        trace("report-agent", writers(Section.CONCLUSION)),
    ]


def _team(name: str, members: list[Agent]) -> AgentTrace:
    """They work side by side, so the slowest speaks for all."""
    if not members:
        return AgentTrace(agent=name, status="skipped")
    slowest = max(members, key=lambda member: member.seconds)
    return AgentTrace(
        agent=name,
        status="failed" if all(member.state == Agent.FAILED for member in members) else "done",
        model=slowest.model,
        provider=slowest.provider,
        duration_ms=round(slowest.seconds * 1000),
        is_fallback=any(member.fallback for member in members),
    )


def _searcher(report: Report) -> AgentTrace:
    searches = [each for each in report.receipt.searches if each.backend != "library"]
    if not searches:
        return AgentTrace(agent="web-search-agent", status="skipped")
    seconds = sum(each.usage.seconds for each in report.receipt.stages if each.name == "gather")
    return AgentTrace(
        agent="web-search-agent",
        status="failed" if all(each.problem for each in searches) else "done",
        provider=",".join(dict.fromkeys(each.backend for each in searches)),
        duration_ms=round(seconds * 1000),
    )
