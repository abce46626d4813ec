"""A claim that is surer than its source: a hedge, a plan, a condition or a speaker is gone."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ibid_services.fact_check.evidence import Premise
from ibid_services.fact_check.flaws import Flaw
from ibid_services.fact_check.statement import Statement, Word, content
from ibid_services.fact_check.wording import phrases

_LEANS_ON = 0.25  # the share of a claim that stands in its source only under the qualifier

_SOFTENS = r"""may; might; could; can; would; possib\w+; perhaps; probabl\w+; (?:un)?likely;
    potential\w*; suggest\w*; appear\w*; seem\w*; thought; think\w*; believ\w+; suspect\w*;
    alleg\w+; report\w*; estimat\w+; consider\w*; sometimes; some; risks?; chances?; if;
    expect\w*; predict\w*; apparent\w*; said to; uncertain\w*; unclear; whether; options?;
    allow\w*; permit\w*; able; free to"""
_INTENDS = r"""plan\w*; intend\w*; intention; aim\w*; hop(?:e|es|ed|ing); propos\w+; project\w*;
    forecast\w*; anticipat\w+; schedul\w+; target\w*(?= \w); goals?; due; set to; seek\w*; sought;
    want\w*; pledg\w+; promis\w+; commit\w*; announc\w+; should; on track; outlook; guidance"""
_REPORTS = r"""according; sa(?:y|ys|id|ying); claim\w*; argu\w+; accus\w+; insist\w*; assert\w*;
    contend\w*; maintain\w*; stat(?:es|ed|ing); told; view\w*; opinion; credit\w*; warn\w*;
    caution\w*; wr[io]tes?; call\w*; describ\w+; critic\w*; note[sd]; regard\w*; den(?:y|ie[sd]);
    attribut\w+; blam\w+; feel\w*; felt; sees?; saw; deem\w*; judg\w+; announc\w+; confirm\w*"""
_DOUBTS = r"""no; not; \w+n['’]t; never; little; lack\w*; myth; misconception; false\w*; untrue;
    den(?:y|ie[sd]); doubt\w*; rumou?r\w*; wrong\w*; mistaken\w*; unproven; unknown; claim\w*"""
_CAUSES = phrases(
    """caus(?:e|es|ed|ing); leads? to; led to; results? in; resulted in; prevent(?:s|ed)?;
    protect(?:s|ed)?; lower(?:s|ed); reduces; raises; increases; improves; cuts; boosts; makes"""
)
_GIVES_A_CAUSE = phrases("because; caused; due to; owing to; as a result of; led to; driven by")
_EXPLAINS = phrases(
    r"""because; caus\w+; due; owing; result\w*; le(?:d|ads?|ading); dr[io]v\w+; so; as; by; after;
    since(?! \d); following; thanks; reasons?; why; therefore; thus; hence; consequen\w+; effects?;
    ma(?:de|kes?|king); attribut\w+; blam\w+; trigger\w*; prompt\w*; forc\w+; responsible; amid;
    contribut\w+; allow\w*; mean\w*; help\w*; creat\w+; through; when; factors?; from(?! \d)"""
)
_CONTESTED = phrases(
    r"""disput\w+; den(?:y|ie[sd]); contest\w+; critics?; opponents?; disagree\w*; unproven;
    without evidence; too \w+; should; best; worst; unfair\w*; rejected"""
)

Reach = Callable[[Statement, int], list[Word]]


def _rest_of_clause(line: Statement, at: int) -> list[Word]:
    return [word for word in line.clause_at(at) if word.start >= at]


def _with_main_clause(line: Statement, at: int) -> list[Word]:
    """The clause, and the one that it depends on if the qualifier opens it."""
    clause = line.clause_at(at)
    if at > clause[0].start:
        return clause
    first = max(0, line.clauses.index(clause) - 1)
    return [word for part in line.clauses[first : first + 2] for word in part]


class _Kind(NamedTuple):
    marker: re.Pattern[str]  # in the source
    kept_by: re.Pattern[str]  # in the claim
    reach: Reach = _rest_of_clause
    # Where the marker is too common to matter always: what the claim or the source must also have.
    if_claim_has: re.Pattern[str] = re.compile("")
    if_source_has: re.Pattern[str] = re.compile("")


_POSSIBILITY = _Kind(
    phrases(
        """(?-i:may); might; could(?! not); possibly; perhaps; probably; allegedly; reportedly;
        supposedly; (?:thought|believed|rumou?red|suspected|appears?|seems?|likely) to"""
    ),
    phrases(_SOFTENS),
)
_PLAN = _Kind(
    phrases(
        """(?:plan(?:s|ned|ning)?|intends?|aims?|hopes?|proposed|projected|forecast|scheduled
        |is due|is set) to; pledged; promised; expect(?:s|ed)?; predict(?:s|ed); forecasts"""
    ),
    phrases(f"{_SOFTENS}; {_INTENDS}"),
)
_CONDITION = _Kind(
    phrases("(?<!even )(?<!as )if; unless; provided that; assuming; as long as; only when"),
    phrases(
        r"""if; unless; provided; assuming; as long as; when\w*; where; depend\w*; should;
        whether; without; in case; requir\w+; must; needs?; conditions?; who; once"""
    ),
    _with_main_clause,
)
_EXCEPTION = _Kind(
    phrases("except"),
    phrases(r"except\w*; only; but; most; until; apart; other; exempt\w*"),
    _with_main_clause,
)
_THRESHOLD = _Kind(
    phrases(r"(?<=s )with (?:(?:more|fewer|less) than|over|under|at least)(?= \W?\d)"),
    phrases(r"\d+; larg\w+; small\w*; big\w*; some; certain; such; these; those; qualifying"),
)
_OPINION = _Kind(
    phrases(
        """claim(?:s|ed)? (?:that|to|the|it|he|she|they); argue[sd]?; allege[sd]?; accuse[sd]?;
        insist(?:s|ed)?; contend(?:s|ed)?; believes?; assert(?:s|ed); felt; thinks?"""
    ),
    phrases(f"{_SOFTENS}; {_REPORTS}"),
)
_TESTIMONY = _OPINION._replace(marker=phrases("says?; said"), if_source_has=_CONTESTED)
_DENIAL = _Kind(
    phrases(
        r"""(?:myth|misconception|false|untrue|unlikely|den(?:y|ie[sd])|doubts?|rumou?rs?) that;
        (?:no|not|nobody|never|little) (?:\w+ ){0,3}(?:evidence|proof|shown?|prove[dn]?|true);
        whether; falsely; wrongly; mistakenly"""
    ),
    phrases(f"{_SOFTENS}; {_DOUBTS}"),
)
_CORRELATION = _Kind(
    phrases("associated with; linked (?:to|with); correlate[sd]? with"),
    phrases(r"may; might; could; possibl\w+; associat\w+; link\w*; correlat\w+; tied"),
    if_claim_has=_CAUSES,
)
_ANIMALS = _Kind(
    phrases(r"in (?:\w+ )?(?:mice|rats|rodents|monkeys|vitro|animal (?:models|studies))"),
    phrases(r"mice; mouse; rats?; rodents?; monkeys?; vitro; animals?; lab\w*; preclinical"),
    _with_main_clause,
)
_KINDS = (
    *(_POSSIBILITY, _PLAN, _CONDITION, _EXCEPTION, _THRESHOLD),
    *(_OPINION, _TESTIMONY, _DENIAL, _CORRELATION, _ANIMALS),
)

# A strong word, those that would bear it out, and the milder ones that belie it.
_SWEEPING = [
    tuple(map(phrases, row))
    for row in (
        (
            r"all; every\w*; always",
            r"all; every\w*; always; each; any; both; entire\w*; whole; total; universal\w*",
            "most; many; some; several; few; often; usually; sometimes; majority",
        ),
        (
            "(?<!the )(?<!at )(?<!s )most; majority; usually",
            r"most\w*; majority; usually; main\w*; all; typical\w*; general\w*; half",
            "some; several; few; sometimes; minority; occasionally",
        ),
        (
            "prove[dns]?; confirm(?:s|ed); establishe[sd] that; demonstrate[sd]",
            r"prov\w+; proof; confirm\w*; establish\w*; demonstrat\w+; show\w*; found",
            "suggest(?:s|ed)?; hint(?:s|ed)?; preliminary",
        ),
        (
            "ever; on record; record (?:high|low); all-time; in history",
            r"ever; never; record\w*; all.time; histor\w+",
            "since",
        ),
        (
            "must; required; obliged; mandatory",
            r"must; requir\w+; oblig\w+; mandat\w+; shall; need\w*; ha(?:ve|s|d) to; necessary",
            "(?-i:may); optional; voluntary; encouraged; recommended",
        ),
        (
            r"more than; at least; over(?= \d| half)",
            r"more; over; least; above; exceed\w*; most; majority; plus",
            "nearly; almost; on average; less than",
        ),
        ("until", r"until; till; to; through; before; end\w*", "since"),
    )
]


def overstatements(claim: Statement, premise: Premise) -> Iterator[Flaw]:
    lines = [line.said for line in premise.lines + premise.context]
    for kind in _KINDS:
        if lost := _lost(kind, claim, lines):
            yield Flaw(f"The source qualifies this with “{lost}”.")
    for sweeping, equal, milder in _SWEEPING:
        said, meant = sweeping.search(claim.text), milder.search(lines[0].text)
        if said and meant and not milder.search(claim.text) and not equal.search(lines[0].text):
            yield Flaw(f"The source says “{meant[0]}”, not “{said[0]}”.")
    if (cause := _GIVES_A_CAUSE.search(claim.text)) and not _EXPLAINS.search(premise.said.text):
        yield Flaw(f"The source gives no cause, where this says “{cause[0]}”.")


def _lost(kind: _Kind, claim: Statement, lines: list[Statement]) -> str:
    """The marker, if much of the claim is found within its reach and nowhere else."""
    markers = [(line, found) for line in lines for found in kind.marker.finditer(line.text)]
    if not markers or kind.kept_by.search(claim.text) or not kind.if_claim_has.search(claim.text):
        return ""
    if not any(kind.if_source_has.search(line.text) for line in lines):
        return ""
    reached = [(found[0], kind.reach(line, found.start())) for line, found in markers]
    qualified = {id(word) for _, words in reached for word in words}
    plain = content([word for line in lines for word in line.words if id(word) not in qualified])
    said = content(claim.words)
    for marker, words in reached:
        if len(said & (content(words) - plain)) >= max(1, _LEANS_ON * len(said)):
            return marker
    return ""
