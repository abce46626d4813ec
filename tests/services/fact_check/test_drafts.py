"""A writer's sentences against all the passages that it was given."""

import pytest

from tests.services.fact_check.writer import ANALYSIS, REJECTED, SUPPORTED, UNCERTAIN, sources_of

EVIDENCE = [
    "The Varga Bridge opened in 1932. It is 840 metres long. The city may close it to lorries.",
    "The Reed Tunnel opened in 1987. The tunnel is 2,100 metres long, and it cost $90 million.",
    "Elena Varga studied in Prague. She designed eleven bridges. Thomas Reed built canals.",
    "Nordvik Energy acquired Halden Solar after a long review.",
]


@pytest.mark.parametrize("cited", [[0], [], [17], [-1]])
@pytest.mark.parametrize(
    "text", ["The Reed Tunnel opened in 1987.", "Building the Reed Tunnel cost $90 million."]
)
async def test_a_wrong_missing_or_impossible_citation_is_mended(writer, text, cited):
    claim = await writer.write(text, EVIDENCE, cited)
    assert (claim.verdict, set(sources_of(claim))) == (SUPPORTED, {2})


async def test_an_invention_is_lent_no_citation(writer):
    claim = await writer.write("Local anglers prefer fishing at dawn.", EVIDENCE, cited=[])
    assert (claim.verdict, sources_of(claim)) == (UNCERTAIN, [])


@pytest.mark.parametrize("cited", [[0, 1], [0]])
async def test_a_sentence_that_leans_on_two_passages_cites_both(writer, cited):
    text = "The Varga Bridge opened in 1932, and the Reed Tunnel followed in 1987."
    claim = await writer.write(text, EVIDENCE, cited)
    assert (claim.verdict, set(sources_of(claim))) == (SUPPORTED, {1, 2})


async def test_a_sentence_pieced_together_from_the_words_of_several_passages_is_not_supported(
    writer,
):
    evidence = [
        "The price of electricity in the province tripled after the fuel shortage.",
        "A commission asked whether a barrage would change the economy of the estuary.",
        "Operators flush the Veldra Barrage, which has been in operation since 1997.",
    ]
    text = "Since 1997, electricity from the Veldra Barrage has changed the economy of the estuary."
    assert (await writer.write(text, evidence, [0, 1, 2])).verdict != SUPPORTED


async def test_a_sound_fact_does_not_carry_an_invented_clause(writer):
    evidence = ["Tagging studies showed that nine percent of young salmon died in the turbines."]
    text = (
        "The loss had far-reaching consequences for the local fishing industry and ecosystem, as "
        "tagging studies showed that nine percent of young salmon died in the turbines."
    )
    assert (await writer.write(text, evidence, [0])).verdict == UNCERTAIN


async def test_figures_swapped_between_two_passages_are_not_supported(writer):
    text = "The Varga Bridge opened in 1987, and the Reed Tunnel opened in 1932."
    assert (await writer.write(text, EVIDENCE, [0, 1])).verdict != SUPPORTED


async def test_a_source_that_opens_with_a_pronoun_is_quoted_with_its_subject(writer):
    claim = await writer.write("Elena Varga was the designer of eleven bridges.", EVIDENCE, [2])
    assert claim.verdict == SUPPORTED
    assert claim.citations[0].quote == "Elena Varga studied in Prague. She designed eleven bridges."


@pytest.mark.parametrize(
    ("previous", "text", "supported"),
    [
        ("Elena Varga studied in Prague.", "She was the designer of eleven bridges.", True),
        ("Thomas Reed built canals.", "He also studied in Prague.", False),
        ("The Varga Bridge opened in 1932.", "It is 840 metres long.", True),
        ("The Varga Bridge opened in 1932.", "It has a length of 840 metres.", True),
        ("The Reed Tunnel opened in 1987.", "It is 840 metres long.", False),
        ("The Reed Tunnel opened in 1987.", "It has a length of 840 metres.", False),
    ],
)
async def test_a_pronoun_means_what_the_reader_takes_it_to(writer, previous, text, supported):
    claim = await writer.write(text, EVIDENCE, [0, 2], previous=previous)
    assert (claim.verdict == SUPPORTED) == supported


@pytest.mark.parametrize(
    ("cells", "verdicts"),
    [
        (["Reed Tunnel", "1987", "2,100 metres"], {SUPPORTED}),
        (["Varga Bridge", "1932", "840 m"], {SUPPORTED}),
        (["Reed Tunnel", "1987", "n/a"], {SUPPORTED}),
        (["Reed Tunnel", "1987", "3,400 metres"], {REJECTED}),
        (["Reed Tunnel", "1932", "2,100 metres"], {UNCERTAIN, REJECTED}),
        (["Reed Tunnel", "1987", "840 metres"], {UNCERTAIN, REJECTED}),
    ],
)
async def test_a_row_is_as_good_as_its_weakest_cell(writer, cells, verdicts):
    text = "Crossing: {}; Opened: {}; Length: {}".format(*cells)
    assert (await writer.write(text, EVIDENCE, [0, 1], cells=cells)).verdict in verdicts


@pytest.mark.parametrize(
    "text",
    [
        "This suggests that planners came to favour digging over building.",
        "Overall, the tunnel seems the better choice for heavy traffic.",
        "Taken together, the two crossings may be enough for a generation.",
    ],
)
async def test_an_inference_that_says_so_is_analysis(writer, text):
    claim = await writer.write(text, EVIDENCE, cited=[])
    assert (claim.verdict, sources_of(claim)) == (ANALYSIS, [])


@pytest.mark.parametrize(
    "text",
    [
        "Planners came to favour digging over building.",
        "This suggests that tolls bring in $12 million a year.",
        "This suggests that the tunnel was paid for by Siemens.",
        "This suggests that 7 workers died in the tunnel.",
        "This suggests that Halden Solar acquired Nordvik Energy.",
        "This means that the mayor took bribes from the builders.",
        "Overall, the mayor took bribes from the builders.",
        "Overall, experts agree that the tunnel may flood.",
        "Overall, the city has closed the bridge to lorries.",
    ],
)
async def test_analysis_is_no_loophole_for_a_fact(writer, text):
    assert (await writer.write(text, EVIDENCE, cited=[])).verdict in (UNCERTAIN, REJECTED)


async def test_a_calculated_figure_shows_its_inputs(writer):
    text = "The tunnel is 1,260 metres longer than the bridge."
    claim = await writer.write(text, EVIDENCE, calculations=["2100 - 840 = 1260"])
    assert (claim.verdict, set(sources_of(claim))) == (ANALYSIS, {1, 2})
    assert "2100 - 840 = 1260" in claim.reason


@pytest.mark.parametrize("calculations", [[], ["2100 - 700 = 1400"], ["2100 - 840 = 1260"]])
async def test_a_figure_that_no_sum_over_the_evidence_gives_is_rejected(writer, calculations):
    text = "The tunnel is 1,400 metres longer than the bridge."
    assert (await writer.write(text, EVIDENCE, calculations=calculations)).verdict == REJECTED


async def test_a_figure_from_the_question_is_not_thereby_supported(writer):
    question = "Did the Reed Tunnel employ 450 people?"
    claim = await writer.write("The Reed Tunnel employed 450 people.", EVIDENCE, [1], question)
    assert claim.verdict == UNCERTAIN
