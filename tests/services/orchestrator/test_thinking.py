"""What agents do with a model that reasons, which is scripted here."""

import re

import pytest

from ibid.v1.library_pb2 import GetGraphRequest
from ibid.v1.report_pb2 import Claim
from ibid.v1.run_pb2 import Run
from tests.research import as_reported, as_shown, eventually, of_kind
from tests.scripted_model import scripted_model
from tests.testbed import TWO_HOP_ANSWER, TWO_HOP_BRIDGE, TWO_HOP_QUESTION

BODY_ONLY = {"words": 100, "disabled_agents": ["summary", "conclusion"]}
SALES = "The shop sold 40 lamps in April. The shop sold 50 lamps in May. Ada Brandt owns the shop."


@pytest.fixture(scope="module")
async def model():
    async with scripted_model() as scripted:
        yield scripted


@pytest.fixture(scope="module")
def variables(testbed, model):
    return testbed.web() | model.variables


def play(model, *, steps=(), prose, heading="Quillon Press founder", **answers):
    steps, model.prompts[:] = iter(steps), []

    def script(prompt):
        if "Outline a report" in prompt:
            return {
                "sections": [{"heading": heading, "query": heading, "kind": "general"}],
                "title": "T",
            }
        if "choose one action" in prompt:
            action, argument = next(steps, ("finish", ""))
            return {
                "notes": answers.get("notes", lambda _: [])(prompt),
                "action": action,
                "argument": argument,
            }
        if "Name at most three gaps" in prompt:
            return {"gaps": []}
        if "relations between two named things" in prompt:
            return {"triples": answers["triples"]}
        return prose(prompt) if "Write about" in prompt or "Answer this" in prompt else {}

    model.script = script


def saying(*words):
    """The sources' sentences that hold any of these words, with their numbers."""

    def found(prompt):
        passages = re.findall(r"(?m)^\[(\d+)\] (.*)$", prompt)
        cut = [(int(n), s) for n, text in passages for s in re.split(r"(?<=\.) (?=[A-Z])", text)]
        return [(n, sentence) for n, sentence in cut if any(word in sentence for word in words)][:2]

    return found


def copying(*words):
    return lambda prompt: " ".join(f"{s} [{n}]" for n, s in saying(*words)(prompt))


async def test_pro_follows_a_name_to_the_second_hop_that_deep_cannot_reach(ibid, model):
    def notes(prompt):
        found = saying(TWO_HOP_BRIDGE)(prompt)
        return [
            {"topic": "Founder", "finding": s, "source": n, "contradicts_earlier": False}
            for n, s in found
        ]

    prose = copying(TWO_HOP_ANSWER, "Quillon")
    play(model, prose=prose)
    deep = await ibid.research(TWO_HOP_QUESTION, **BODY_ONLY)
    play(model, steps=[("search", TWO_HOP_BRIDGE)], prose=copying(TWO_HOP_ANSWER), notes=notes)
    pro = await ibid.research(TWO_HOP_QUESTION, depth=Run.PRO, **BODY_ONLY)

    assert all(TWO_HOP_BRIDGE not in source.title for source in deep.report.receipt.read)
    assert TWO_HOP_ANSWER not in deep.report.markdown
    assert any(TWO_HOP_ANSWER in c.text and c.verdict == Claim.SUPPORTED for c in pro.report.claims)
    assert any(TWO_HOP_BRIDGE in found.text for found in of_kind(await ibid.events(pro), "finding"))


async def test_a_sub_agent_brings_its_evidence_back_to_its_section(ibid, model):
    steps = [("delegate", f"Who was {TWO_HOP_BRIDGE}?"), ("search", TWO_HOP_BRIDGE)]
    play(model, steps=steps, prose=copying(TWO_HOP_ANSWER))

    run = await ibid.research(TWO_HOP_QUESTION, depth=Run.PRO, **BODY_ONLY)

    assert TWO_HOP_ANSWER in run.report.markdown
    assert any(
        f"Focus: Who was {TWO_HOP_BRIDGE}?" in p and '"delegate":' not in p for p in model.prompts
    )


async def test_an_agent_opens_no_address_that_no_search_returned(ibid, model, bed):
    play(model, steps=[("read", f"{bed.url}/web/veldra-secret")], prose=copying("Quillon"))

    run = await ibid.research(TWO_HOP_QUESTION, depth=Run.PRO, **BODY_ONLY)

    assert any("refused" in line.message for line in of_kind(await ibid.events(run), "progress"))
    assert not any("secret" in entry.name for entry in run.report.receipt.unopened)


async def test_steps_that_write_web_queries_never_see_the_users_files(ibid, model):
    files = await ibid.upload({"plan.txt": "The founder of the Quillon Press hid the code 7741."})
    play(model, steps=[("search", TWO_HOP_BRIDGE)], prose=copying("7741"))

    first = await ibid.research(TWO_HOP_QUESTION, depth=Run.PRO, attachments=files, **BODY_ONLY)
    await ibid.research("And the press?", depth=Run.PRO, parent=first.id, **BODY_ONLY)

    assert "7741" in first.report.markdown
    searching = [prompt for prompt in model.prompts if "Write about" not in prompt]
    assert len(searching) >= 6 and not any("7741" in prompt for prompt in searching)


async def test_a_calculated_figure_shows_its_inputs(ibid, model):
    files = await ibid.upload({"sales.txt": SALES})
    said = "The shop sold 50 lamps in May. [1] Overall, lamp sales rose by 25%."
    play(
        model,
        steps=[("calculate", "(50 - 40) / 40 * 100")],
        prose=lambda _: said,
        heading="Lamp sales",
    )

    asked = {"depth": Run.PRO, "no_web": True, "attachments": files}
    run = await ibid.research("How did the shop's lamp sales change?", **asked, **BODY_ONLY)

    assert run.report.claims[-1].verdict == Claim.ANALYSIS
    assert r"(50 - 40) / 40 \* 100 = 25" in run.report.markdown


async def test_a_weak_section_is_written_again_and_the_better_try_is_kept(ibid, model):
    tries = iter(
        ["The shop sold 40 lamps in April. [1] The shop sold 999 lamps in June. [1]", SALES]
    )
    play(model, prose=lambda _: next(tries, "The shop sold 7 lamps. [1]"), heading="Lamp sales")

    asked = {"depth": Run.PRO, "no_web": True, "attachments": await ibid.upload({"s.txt": SALES})}
    run = await ibid.research("How many lamps did the shop sell?", **asked, **BODY_ONLY)

    events = await ibid.events(run)
    assert len(of_kind(events, "section_reset")) == 1
    assert as_shown(events) == as_reported(run)
    assert " ".join(as_reported(run)["s1"]) == SALES


async def test_a_paragraph_still_reads_after_a_sentence_is_dropped(ibid, model):
    said = (
        "The shop sold 400 lamps in March. [1] This suggests that spring was busy. "
        "However, the shop sold 50 lamps in May. [1]\n\nSources:\n[1] https://example.invalid/"
    )
    play(model, prose=lambda _: said, heading="Lamp sales")

    asked = {"no_web": True, "attachments": await ibid.upload({"s.txt": SALES})}
    run = await ibid.research("How many lamps did the shop sell?", **asked, **BODY_ONLY)

    assert [claim.text for claim in run.report.claims] == ["The shop sold 50 lamps in May."]


async def test_the_graph_takes_only_relations_that_a_supported_sentence_states(ibid, model):
    triples = [
        {"subject": subject, "relation": "owns", "object": "the shop", "source": 1}
        for subject in ("Ada Brandt", "Bo Lund")
    ]
    play(model, prose=copying("owns"), heading="The shop's owner", triples=triples)
    workspace = await ibid.upload({"s.txt": SALES}, name="shop")

    await ibid.research("Who owns the shop?", no_web=True, workspace=workspace, **BODY_ONLY)

    async def learnt():
        return (await ibid.peers.library.GetGraph(GetGraphRequest(id=workspace))).relations

    (relation,) = await eventually(learnt)
    assert relation.subject == "Ada Brandt"
    assert "Ada Brandt owns the shop." in relation.proofs[0].quote


async def test_code_that_comes_after_too_much_prose_is_kept(ibid, model):
    prose = " ".join(f"Step {n} of the method adds one more lamp to the count." for n in range(40))
    play(model, prose=lambda _: f"{prose}\n\n```python\nprint(90)\n```")

    run = await ibid.research("Write a script in Python to count lamps", no_web=True, **BODY_ONLY)

    assert [code.text for code in run.report.sections[0].code] == ["print(90)"]
