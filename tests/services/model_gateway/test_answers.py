import json
import random

import pytest

from ibid.errors import ProvidersDown
from ibid.text.sentences import sentences
from ibid_services.model_gateway.answers import Sentences
from ibid_services.model_gateway.thinking import ThinkingFilter
from tests.services.model_gateway.scripted import Client, answers, delta, finish, says, streams
from tests.stack import running
from tests.testbed import TOPIC, running_testbed
from tests.testbed.corpus import Corpus

ONE = "The bridge opened in 1932. [1] "
TWO = "It carries eight lanes of traffic. [2] "
THREE = "Tolls ended in 1988. [1]"
REPORT = f"""{ONE}{TWO}

| Year | Event. And more |
| --- | --- |
| 1932 | Opened [1] |

1. Dr. Lee painted it grey in 3.5 years. [2]
2. 大桥很长。它很高。

```python
total = total + one + two + three
total = total + one + two + three
```

{THREE}"""
SCHEMA = json.dumps({"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]})


def chopped(text, rng):
    while text:
        size = rng.randint(1, 12)
        yield text[:size]
        text = text[size:]


@pytest.mark.parametrize("seed", range(5))
def test_wherever_streams_break_the_reader_gets_each_sentence_once(seed):
    rng = random.Random(seed)
    for _ in range(60):
        answer, sent = Sentences(""), ""
        for _ in range(rng.randint(0, 3)):
            sent += "".join(map(answer.feed, chopped(REPORT[: rng.randrange(len(REPORT))], rng)))
            answer.break_off()
            assert sentences(sent) == sentences(REPORT)[: len(sentences(sent))]
        sent += "".join(map(answer.feed, chopped(REPORT, rng))) + answer.finish()
        assert sent == REPORT


@pytest.mark.parametrize(
    "reply",
    [
        "<think>Is 1 < 2?</think>\n\nYes, 1 < 2.",
        "<thinking>a</thinking> <think>b</think>Yes, 1 < 2.",
        "Okay, the user asks about numbers. Surely so.\n</think>\nYes, 1 < 2.",
        "Yes, 1 < 2.<think>never closed",
        "Yes, 1 < 2.",
    ],
)
def test_thinking_is_stripped_however_the_stream_is_cut(reply):
    for seed in range(40):
        thinking = ThinkingFilter()
        passed = [thinking.feed(piece) for piece in chopped(reply, random.Random(seed))]
        assert not any(void for void, _ in passed)
        assert "".join(text for _, text in passed) + thinking.finish() == "Yes, 1 < 2."


@pytest.mark.parametrize(
    "answer",
    [
        "R1 opens with a <think> tag. It was trained to. [1]",
        "It reasons between <think> and </think> tags. [1]",
        "Some templates send `</think>` alone. [1]",
        '{"queries": ["<reasoning> tags"]}',
    ],
)
def test_an_answer_may_speak_of_thinking_tags(answer):
    for seed in range(40):
        thinking = ThinkingFilter()
        pieces = chopped(f"<think>Hm.</think>\n{answer}", random.Random(seed))
        assert "".join(thinking.feed(piece)[1] for piece in pieces) + thinking.finish() == answer


async def test_a_lone_closing_tag_voids_what_came_before_and_is_then_expected(gateway, provider):
    musing = says("Numbers are hard. They really are. ", 0.3, "</think>", "Two.")
    provider.script("openai/a", musing, musing)
    client = await gateway("openai/a")
    assert await client.generate() == "Two."
    assert await client.generate(whole_sentences=True) == "Two."


@pytest.mark.parametrize("field", ["reasoning", "reasoning_content"])
async def test_thinking_that_uses_up_the_limit_gets_a_higher_one(gateway, provider, field):
    thought = delta(**{field: "Pondering"})
    provider.script("groq/a", streams(thought, finish("length")), says(thought, "Done."))
    assert await (await gateway("groq/a,groq/b")).generate() == "Done."
    first, second = (body["max_tokens"] for _, body in provider.requests)
    assert second > 2 * first


@pytest.mark.parametrize("rest", [TWO + THREE, ONE + TWO + THREE])
async def test_a_broken_answer_is_finished_by_the_next_tier(gateway, provider, rest):
    provider.script("openai/a", streams(ONE, "It carries eight la"))
    provider.script("groq/b", says(rest))
    client = await gateway("openai/a,groq/b")
    assert await client.generate(whole_sentences=True) == ONE + TWO + THREE
    assert provider.requests[1][1]["messages"][-2] == {"role": "assistant", "content": ONE}


async def test_what_an_earlier_call_wrote_is_not_sent_again(gateway, provider):
    provider.script("openai/a", says(ONE + TWO + THREE))
    written = "The bridge opened in 1932."
    text = await (await gateway("openai/a")).generate(whole_sentences=True, written=written)
    assert text == f" {TWO}{THREE}"


@pytest.mark.parametrize(
    "reply", [streams(ONE, "It carries ei", finish("length")), says(ONE * 200)]
)
async def test_cut_off_or_looping_output_is_never_a_success(gateway, provider, reply):
    provider.script("openai/a", reply, reply, answers(404))
    client = await gateway("openai/a")
    with pytest.raises(ProvidersDown):
        await client.generate(whole_sentences=True, expected_tokens=100)
    assert "".join(piece.text for piece in client.pieces) in ("", ONE)


@pytest.mark.parametrize(
    "reply", ['```json\n{"n": 1}\n```', 'See [1]: {"n": 1} Hope {that} helps.', "{'n': 1,}"]
)
async def test_json_is_found_and_repaired_without_another_call(gateway, provider, reply):
    provider.script("openai/a", says(reply))
    client = await gateway("openai/a")
    assert await client.generate(json_schema=SCHEMA) == {"n": 1}
    assert client.pieces[1].text.startswith("{") and len(provider.called) == 1


async def test_json_that_does_not_fit_is_asked_for_once_more_and_then_elsewhere(gateway, provider):
    provider.script("openai/a", says('{"n": "one"}'), says("I cannot."))
    provider.script("anthropic/b", says('{"n": 1}'))
    client = await gateway("openai/a,anthropic/b")
    assert await client.generate(json_schema=SCHEMA) == {"n": 1}
    assert await client.outcomes() == ["parse_error", "parse_error", "ANSWERED"]
    _, again, elsewhere = (body for _, body in provider.requests)
    assert "$.n" in again["messages"][-1]["content"] and "response_format" not in elsewhere


async def test_a_model_that_starts_over_still_gives_the_full_length(tmp_path):
    articles = list(Corpus.bundled().articles.values())[3:7]
    request = {
        "material": [f"[{n}] {article.text}" for n, article in enumerate(articles, 1)],
        "prompt": f"Question: {TOPIC}\nWrite 200 words.",
        "whole_sentences": True,
        "expected_tokens": 300,
    }
    async with (
        running_testbed() as bed,
        running(tmp_path, ["model_gateway"], **bed.both_providers()) as host,
    ):
        client = Client(host.peers.model_gateway)
        whole = await client.generate(**request)
        await bed.control(rules=[{"fault": "cut", "provider": "nim", "after_tokens": 90}])
        assert await client.generate(**request) == whole
        assert await client.outcomes() == ["ANSWERED", "network", "network", "ANSWERED"]
