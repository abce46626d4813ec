"""What each depth means, and how a report's length is shared out."""

from dataclasses import dataclass

from ibid.v1.dossier_pb2 import Dossier
from ibid.v1.run_pb2 import Run


@dataclass(frozen=True)
class Preset:
    words: int
    pages: int  # that make enough for one section
    steps: int = 0
    critiques: int = 0
    revisions: int = 0


_PRESETS = {
    Run.QUICK: Preset(words=120, pages=4),
    Run.DEEP: Preset(words=1200, pages=5),
    Run.PRO: Preset(words=2000, pages=8, steps=20, critiques=3, revisions=2),
}
_DIGEST_WORDS = 450  # quotations tire a reader sooner than prose does

# Short sections finish sooner, as they are written side by side. But a DEEP run has twelve calls,
# and triage, the plan, the summary, the conclusion, the checker and the graph may each take one.
_SECTION_WORDS = 190
_CALLS = 12


def preset_of(dossier: Dossier) -> Preset:
    return _PRESETS.get(dossier.triage.depth or dossier.request.depth, _PRESETS[Run.DEEP])


@dataclass(frozen=True)
class Lengths:
    summary: int
    body: int
    conclusion: int

    @property
    def total(self) -> int:
        return self.summary + self.body + self.conclusion


def lengths_of(dossier: Dossier) -> Lengths:
    request, digest = dossier.request, dossier.brief.no_model
    default = preset_of(dossier).words
    total = request.words or (min(default, _DIGEST_WORDS) if digest else default)
    if (dossier.triage.depth or request.depth) == Run.QUICK:
        return Lengths(0, total, 0)
    summary = 0 if "summary" in request.disabled_agents else min(round(0.16 * total), 350)
    concludes = not digest and "conclusion" not in request.disabled_agents and total >= 300
    conclusion = min(max(round(0.05 * total), 30), 90) if concludes else 0
    return Lengths(summary, total - summary - conclusion, conclusion)


def section_count(dossier: Dossier) -> int:
    request = dossier.request
    calls = _CALLS - 4 - dossier.triage.asked_model - bool(request.workspace) - request.review_gaps
    most = min(calls, 7)
    if limit := request.budget.max_model_calls:
        most = min(most, limit - limit // 3 - 2)
    return max(1, min(most, round(lengths_of(dossier).body / _SECTION_WORDS)))


def estimated_seconds(dossier: Dossier) -> int:
    """At the 40 words a second of a typical hosted model."""
    lengths, preset = lengths_of(dossier), preset_of(dossier)
    if dossier.brief.no_model:
        return 4
    if not lengths.summary + lengths.conclusion:
        return 3 + lengths.body // 40
    writing = lengths.body / section_count(dossier) + lengths.conclusion
    return round(7 + writing / 40 + 2 * preset.steps + 5 * preset.critiques)
