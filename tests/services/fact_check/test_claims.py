"""One claim against one passage."""

import json
import os
import random
import subprocess
import sys

import pytest

from ibid.errors import InvalidInput, TooLarge
from ibid.v1.evidence_pb2 import Passage
from ibid.v1.fact_check_pb2 import CheckRequest
from ibid_services.fact_check.cascade import distortions
from ibid_services.fact_check.evidence import Excerpt, premise_for
from ibid_services.fact_check.flaws.edits import Comparison
from ibid_services.fact_check.statement import Statement
from tests.evals.paraphrases import ALTERATIONS, generated, written
from tests.services.fact_check.writer import REJECTED, SUPPORTED, UNCERTAIN
from tests.stack import NOWHERE, as_user

BRIDGE = "The Varga Bridge opened in 1932. It carries 1,187,400 vehicles a year across the Orlen."
GERMAN = "Die Brücke wurde 1932 eröffnet und ist die längste des Landes. Sie kostete 4 Mio. Euro."


async def test_a_quotation_is_supported_whatever_its_typography(writer):
    evidence = "Otters 🦦 are shy.[3] They don’t  nest\nnear the town’s weir."
    result = await writer.check("They don't nest near the town's weir", evidence)
    [citation] = result.citations
    assert (result.verdict, citation.quote) == (SUPPORTED, evidence[citation.start : citation.end])
    assert citation.quote.startswith("They don’t")


@pytest.mark.parametrize(
    "evidence",
    [
        "It is not true that the vaccine protects young children from measles.",
        "It is a myth that the vaccine protects young children from measles.",
        "There is no evidence that the vaccine protects young children from measles.",
        "Nobody knows whether the vaccine protects young children from measles.",
        "If it is kept cold, the vaccine protects young children from measles.",
        "The vaccine protects young children from measles, unless they are malnourished.",
        "Its maker claims that the vaccine protects young children from measles.",
        "Perhaps the vaccine protects young children from measles.",
    ],
)
async def test_words_lifted_out_of_a_denial_or_a_condition_are_no_quotation(writer, evidence):
    result = await writer.check("The vaccine protects young children from measles.", evidence)
    assert result.verdict != SUPPORTED


@pytest.mark.parametrize(
    ("claim", "verdict", "reason"),
    [
        ("The Varga Bridge carries 1.2 million vehicles a year.", SUPPORTED, "other words"),
        ("The Varga Bridge carries 2.1 million vehicles a year.", REJECTED, "2.1 million"),
        ("The Varga Bridge opened in 1923.", REJECTED, "1923"),
        ("The Reed Bridge opened in 1932.", REJECTED, "Reed"),
        ("It carries 1,187,400 vehicles a year across the Danube.", REJECTED, "Danube"),
        ("The Varga Bridge did not open in 1932.", REJECTED, ""),
        ("The Varga Bridge is painted every spring.", UNCERTAIN, ""),
    ],
)
async def test_figures_and_names_are_compared_and_the_reason_says_which(
    writer, claim, verdict, reason
):
    result = await writer.check(claim, BRIDGE)
    assert result.verdict == verdict
    assert reason in result.reason
    assert result.score > 0.5 or verdict != SUPPORTED
    assert result.score < 0.5 or verdict != REJECTED


@pytest.mark.parametrize(("name", "other"), [("Niger", "Nigeria"), ("Beatles", "Who")])
async def test_a_name_is_not_taken_for_a_lookalike_or_a_small_word(writer, name, other):
    sentence = "In 2020 the museum opened its {} gallery to the public."
    assert (await writer.check(sentence.format(other), sentence.format(name))).verdict != SUPPORTED


async def test_few_altered_paraphrases_are_supported_and_most_faithful_ones_are(writer):
    passed = {kind: [] for kind in ("faithful", *ALTERATIONS)}
    for case in generated(seed=1, facts=30):
        result = await writer.check(case.claim, case.evidence)
        passed[case.kind].append(result.verdict == SUPPORTED)
    shares = {kind: sum(results) / len(results) for kind, results in passed.items()}
    assert shares.pop("faithful") >= 0.8
    assert max(shares.values()) <= 0.1, shares


async def test_what_the_checker_has_got_right_stays_right(writer):
    wrong = []
    for case in written("settled"):
        result = await writer.check(case.claim, case.evidence)
        if (result.verdict == SUPPORTED) != (case.kind == "faithful"):
            wrong.append((case.claim, result.reason))
    # 8-bit arithmetic differs between processors, and can tip the few that lie near a threshold.
    assert len(wrong) <= 3, wrong


def test_no_jumble_of_words_breaks_the_rules():
    rng = random.Random(0)
    words = " ".join(case.evidence for case in written("settled")).split()
    words += ["—", "(", "?", "°C", "[1]", "\n", "猫", "if", "than", "by", "5–3", "-", "_may_"] * 200
    for _ in range(400):
        source = rng.choices(words, k=rng.randint(1, 40))
        claim = Statement(" ".join(rng.choices(source, k=rng.randint(1, 15))))
        text = " ".join(source)
        if claim.keys and (premise := premise_for(claim, [Excerpt(Passage(text=text))])):
            assert all(flaw.reason for flaw in distortions(Comparison(claim, premise)))
            assert all(text[c.start : c.end] == c.quote for c in premise.citations())


@pytest.mark.parametrize(
    ("claim", "evidence", "verdict"),
    [
        ("Die Brücke wurde 1932 eröffnet und ist die längste des Landes.", GERMAN, SUPPORTED),
        ("Die Brücke wurde 1923 eröffnet und ist die längste des Landes.", GERMAN, REJECTED),
        ("Die längste Brücke des Landes wurde im Jahr 1932 eröffnet.", GERMAN, UNCERTAIN),
        ("The bridge opened in 1932 and is the longest in the country.", GERMAN, UNCERTAIN),
        ("Die Brücke wurde im Jahr 1932 für den Verkehr eröffnet.", BRIDGE, UNCERTAIN),
        ("大桥于1932年通车。", "大桥于1932年通车。它是全国最长的桥。", SUPPORTED),
        ("大桥于1923年通车。", "大桥于1932年通车。它是全国最长的桥。", REJECTED),
    ],
)
async def test_the_english_model_never_decides_another_language(writer, claim, evidence, verdict):
    assert (await writer.check(claim, evidence)).verdict == verdict


@pytest.mark.skipif(sys.platform != "linux", reason="moves the cache with XDG_CACHE_HOME")
def test_without_its_model_only_a_quotation_is_supported(tmp_path):
    program = """
import asyncio, json, sys
from ibid.v1.evidence_pb2 import Passage
from ibid_services.fact_check.cascade import Excerpt, Statement, judge
async def main(evidence, *claims):
    results = [await judge(Statement(c), [Excerpt(Passage(text=evidence))]) for c in claims]
    print(json.dumps([[result.verdict, result.reason] for result in results]))
asyncio.run(main(*sys.argv[1:]))"""
    claims = [f"The Varga Bridge {rest}." for rest in ("opened in 1932", "dates from 1932")]
    no_hub = {"HF_ENDPOINT": NOWHERE, "XDG_CACHE_HOME": str(tmp_path)}
    command = [sys.executable, "-c", program, BRIDGE, *claims, "The Varga Bridge opened in 1923."]
    printed = subprocess.check_output(command, env=os.environ | no_hub)
    verdicts, reasons = zip(*json.loads(printed), strict=True)
    assert verdicts == (SUPPORTED, UNCERTAIN, REJECTED)
    assert "unavailable" in reasons[1]


@pytest.mark.parametrize(
    ("items", "error", "message"),
    [
        ([], InvalidInput, "0 items"),
        ([{"claim": "a", "evidence": "b"}] * 101, InvalidInput, "101 items"),
        ([{"claim": " ", "evidence": "b"}], InvalidInput, "Item 1"),
        ([{"claim": "a" * 2001, "evidence": "b"}], TooLarge, "2,000"),
        ([{"claim": "a", "evidence": "b" * 200_001}], TooLarge, "200,000"),
    ],
)
async def test_a_request_past_the_limits_is_refused(writer, items, error, message):
    with as_user(), pytest.raises(error, match=message):
        await writer.api.Check(CheckRequest(items=items))
