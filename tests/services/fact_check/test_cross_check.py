"""A finished report: the second opinion, corroboration and contradictions."""

import pytest

from ibid.v1.spending_pb2 import Spending
from tests.scripted_model import scripted_model
from tests.services.fact_check.writer import SUPPORTED, UNCERTAIN, Writer, sources_of
from tests.stack import running

OPENED = "Die Brücke wurde 1932 für den Verkehr eröffnet."
GERMAN = f"{OPENED} Der Tunnel folgte im Jahr 1987."
DOUBTFUL = "The bridge was opened to traffic in 1932."

LENGTH = "The Varga Bridge is 840 metres long."
WIRE = (
    "Engineers who inspected the old crossing last winter found that its cables were in far "
    f"better condition than anyone at the ministry had dared to hope. {LENGTH}"
)


@pytest.fixture(scope="module")
async def provider(tmp_path_factory):
    services, home = ["fact_check", "model_gateway"], tmp_path_factory.mktemp("home")
    async with scripted_model() as model, running(home, services, **model.variables) as host:
        yield model, Writer(host.peers)


@pytest.fixture
def second_opinion(provider):
    """Writes the sentences, and returns those that the model's answer raised."""
    model, writer = provider
    model.prompts.clear()

    async def run(answer, *sentences, evidence=GERMAN, paid=True):
        model.script = lambda _: answer
        claims = [await writer.write(sentence, [evidence]) for sentence in sentences]
        assert claims[0].verdict == UNCERTAIN
        spending = Spending() if paid else None
        return (await writer.cross_check(claims, [evidence], spending=spending)).improved

    run.prompts = model.prompts
    return run


def proof(*quotes, number=1):
    return {"supported": [{"number": number, "quotes": quotes}]}


async def test_a_proof_that_stands_in_the_source_raises_the_verdict(second_opinion):
    other = "The tunnel was dug by hand in 1987."
    [claim] = await second_opinion(proof(OPENED), DOUBTFUL, other, OPENED)
    assert (claim.text, claim.verdict, claim.citations[0].quote) == (DOUBTFUL, SUPPORTED, OPENED)
    [prompt] = second_opinion.prompts
    assert prompt.count("\nClaim ") == 2


@pytest.mark.parametrize(
    "answer",
    [
        proof("The bridge was opened to traffic in 1932."),
        proof(OPENED, "Sie war teuer."),
        proof("Der Tunnel folgte im Jahr 1987."),
        proof(),
        proof(OPENED, number=2),
        "I could not say.",
    ],
)
async def test_a_proof_that_is_invented_or_beside_the_point_raises_nothing(second_opinion, answer):
    assert not await second_opinion(answer, DOUBTFUL)
    assert second_opinion.prompts


async def test_a_proof_is_read_with_the_words_that_the_model_left_out(second_opinion):
    evidence = "Its maker claims that the drug prevents migraine."
    answer = proof("the drug prevents migraine")
    assert not await second_opinion(answer, "The drug prevents migraine.", evidence=evidence)


async def test_no_proof_excuses_a_copy_with_a_detail_added(second_opinion):
    evidence = "The mayors of the largest cities met to discuss the price of housing."
    claim = evidence.replace("met", "met in September")
    assert not await second_opinion(proof(evidence), claim, evidence=evidence)


async def test_a_proof_that_only_shares_a_name_raises_nothing(second_opinion):
    evidence = "Many such engines have been designed since James Watt; see the link below."
    claim = "Critics have repeatedly dismissed the link between James Watt and power as a myth."
    assert not await second_opinion(proof(evidence), claim, evidence=evidence)


async def test_no_proof_overrules_a_flat_no(second_opinion):
    evidence = "Strong currents kept silt suspended. Most of it settled within eighteen months."
    claim = "The volume of suspended silt halved, and most of it settled within eighteen months."
    assert not await second_opinion(proof(evidence), claim, evidence=evidence)


async def test_no_model_is_asked_whom_a_pronoun_means(second_opinion):
    assert not await second_opinion(proof(OPENED), "It was opened to traffic in 1932.")
    assert not second_opinion.prompts


async def test_no_model_is_asked_unless_someone_pays(second_opinion):
    assert not await second_opinion(proof(OPENED), DOUBTFUL, paid=False)
    assert not second_opinion.prompts


async def looked_at(writer, sentence, evidence, sources=()):
    claim = await writer.write(sentence, evidence)
    assert claim.verdict == SUPPORTED
    return await writer.cross_check([claim], evidence, sources)


async def test_a_claim_cites_each_independent_source_and_no_reprint(writer):
    evidence = [
        WIRE,
        f"From our partners. {WIRE}",
        "At 840 metres long, the Varga Bridge dominates the valley.",
        "The Reed Bridge is 840 metres long.",
    ]
    found = await looked_at(writer, LENGTH, evidence)
    assert [sources_of(claim) for claim in found.improved] == [[1, 3]]
    assert not found.contradictions


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (LENGTH, "The Varga Bridge is 910 metres long."),
        ("Coffee raises blood pressure in adults.", "Coffee lowers blood pressure in adults."),
        ("The Varga Bridge is open to lorries.", "The Varga Bridge is not open to lorries."),
    ],
)
async def test_sources_that_disagree_are_set_side_by_side(writer, one, other):
    [found] = (await looked_at(writer, one, [one, other])).contradictions
    assert (found.stronger.quote, found.weaker.quote) == (one, other)
    assert "Neither" in found.reason


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (LENGTH, "The Reed Bridge is 910 metres long."),
        (LENGTH, "The Varga Bridge is 0.84 km long."),
        (LENGTH, "The Varga Bridge is more than 800 metres long."),
        (LENGTH, "The Varga Bridge is 22 metres wide."),
        ("Adult male otters weigh 12 kg.", "Adult female otters weigh 8 kg."),
        ("Veldra had 5,000 residents in 1990.", "Veldra had 8,000 residents in 2020."),
    ],
)
async def test_sources_that_can_both_be_right_do_not_disagree(writer, one, other):
    assert not (await looked_at(writer, one, [one, other])).contradictions


@pytest.mark.parametrize(
    ("more", "sources", "why"),
    [
        (["In all, the Varga Bridge is 910 metres long."], [], "2 independent sources"),
        ([], [{"quality": 0.4}, {"quality": 0.9}], "authoritative"),
        ([], [{"published": "2011-05-01"}, {"published": "2024-02-01"}], "more recent"),
        ([WIRE, f"Reprinted. {WIRE}"], [{"quality": 0.4}, {"quality": 0.9}], "authoritative"),
    ],
)
async def test_the_stronger_side_comes_first_with_the_reason(writer, more, sources, why):
    evidence = [WIRE, "The Varga Bridge is 910 metres long.", *more]
    [found] = (await looked_at(writer, LENGTH, evidence, sources)).contradictions
    assert "910" in found.stronger.quote
    assert why in found.reason
