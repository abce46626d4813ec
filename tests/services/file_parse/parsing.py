"""Calling Parse as another service would."""

from ibid.rpc.uploads import chunks
from ibid.v1.file_parse_pb2 import ParseRequest, ParseResponse
from tests.stack import as_user


async def parse(host, name, data):
    """All the replies, merged into one."""
    data = data.encode() if isinstance(data, str) else data
    requests = [ParseRequest(file_name=label, data=chunk) for label, chunk in chunks(name, data)]
    whole = ParseResponse()
    with as_user():
        async for reply in host.peers.file_parse.Parse(iter(requests)):
            whole.MergeFrom(reply)
    return whole


async def texts(host, name, data):
    return [block.text for block in (await parse(host, name, data)).blocks]
