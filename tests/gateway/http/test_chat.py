"""OpenAI's protocol, through OpenAI's own client."""

import base64
import re

import openai
import pytest

from ibid.v1.run_pb2 import Event
from ibid_gateway.http.chat.reply import Reply
from tests.gateway.http.door import finished, get, stalled
from tests.stack import OWNER_KEY
from tests.testbed import TOPIC

ASKING = [{"role": "user", "content": TOPIC}]


@pytest.fixture(scope="module")
async def chat(owner):
    address, http = f"{owner.base_url}/v1", openai.DefaultAsyncHttpxClient(trust_env=False)
    async with openai.AsyncOpenAI(base_url=address, api_key=OWNER_KEY, http_client=http) as chat:
        yield chat


async def test_the_depths_are_the_models(chat):
    names = [model.id async for model in chat.models.list()]
    assert names == ["ibid", "ibid-quick", "ibid-deep", "ibid-pro"]
    with pytest.raises(openai.NotFoundError, match="ibid-quick"):
        await chat.chat.completions.create(model="gpt", messages=ASKING)
    with pytest.raises(openai.AuthenticationError):
        await chat.with_options(api_key="wrong").models.list()


async def test_each_annotation_points_at_the_mark_of_its_source(chat, owner, bed):
    reply = await chat.chat.completions.create(model="ibid-quick", messages=ASKING, temperature=1)
    run = await get(owner, f"/v1/runs/{reply.id.removeprefix('chatcmpl-')}")
    marks = {source["url"]: f"[{source['number']}]" for source in run["report"]["sources"]}
    message = reply.choices[0].message
    assert message.annotations
    for cited in (each.url_citation for each in message.annotations):
        assert message.content[cited.start_index : cited.end_index] == marks[cited.url]
    assert reply.usage.total_tokens > 0


async def test_a_streamed_report_comes_in_reading_order_with_its_sources(chat, owner, bed):
    async with chat.chat.completions.stream(
        model="ibid-deep", messages=ASKING, stream_options={"include_usage": True}
    ) as stream:
        reply = await stream.get_final_completion()
    report = (await get(owner, f"/v1/runs/{reply.id.removeprefix('chatcmpl-')}"))["report"]
    message = reply.choices[0].message
    headings = re.compile(r"^## .*", re.MULTILINE)
    assert headings.findall(message.content) == headings.findall(report["markdown"])
    assert message.content.startswith(report["sections"][0]["markdown"])
    assert message.annotations and message.reasoning_content and reply.usage.total_tokens


async def test_a_file_from_an_earlier_message_is_read(chat, bed):
    memo = base64.b64encode(b"The Harbour Street depot handled 48,210 parcels in March.").decode()
    file = {"filename": "memo.txt", "file_data": f"data:text/plain;base64,{memo}"}
    messages = [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": [{"type": "file", "file": file}]},
        {"role": "assistant", "content": "What would you like to know?"},
        {"role": "user", "content": "How many parcels did the Harbour Street depot handle?"},
    ]
    reply = await chat.chat.completions.create(model="ibid-quick", messages=messages)
    assert "48,210" in reply.choices[0].message.content


async def test_a_picture_is_refused_not_overlooked(chat):
    picture = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
    with pytest.raises(openai.BadRequestError, match="'text' or 'file'"):
        messages = [{"role": "user", "content": [picture]}]
        await chat.chat.completions.create(model="ibid", messages=messages)


async def test_a_dropped_stream_cancels_its_run(chat, owner, bed):
    await stalled(bed)
    async with await chat.chat.completions.create(
        model="ibid-pro", messages=ASKING, stream=True
    ) as stream:
        run = (await anext(stream)).id.removeprefix("chatcmpl-")
    assert (await finished(owner, run))["state"] == "CANCELLED"


async def test_a_run_that_is_cancelled_elsewhere_ends_the_stream_with_an_error(chat, owner, bed):
    await stalled(bed)
    stream = await chat.chat.completions.create(model="ibid-pro", messages=ASKING, stream=True)
    await owner.post(f"/v1/runs/{(await anext(stream)).id.removeprefix('chatcmpl-')}/cancel")
    with pytest.raises(openai.APIError, match="cancelled"):
        async for _ in stream:
            pass


def test_brackets_in_words_and_in_code_are_not_citations():
    section = {"id": "a", "markdown": "Use a\\[1\\]. [1, p. 2]\n\n```python\nb[1]\n```"}
    report = {"sections": [section], "sources": [{"number": 1, "url": "https://example.com"}]}
    reply = Reply()
    list(reply.deltas(Event(finished={"report": report})))
    (cited,) = [each["url_citation"] for each in reply.annotations]
    assert reply.content[cited["start_index"] : cited["end_index"]] == "[1, p. 2]"
