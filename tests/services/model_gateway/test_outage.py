"""The ledger, while its database is away."""

import asyncio

from ibid.v1.model_gateway_pb2 import GenerateRequest, GetLedgerRequest
from ibid.v1.spending_pb2 import Attempt
from tests.postgres import running_postgres
from tests.stack import as_user, running


async def test_a_call_made_during_an_outage_is_booked_after_it(tmp_path, bed):
    request = GenerateRequest(spending={"run_id": "run"}, prompt="Hello?", expected_tokens=500)
    with running_postgres() as postgres, as_user():
        variables = bed.one_model() | {"IBID_DATABASE_URL": postgres.new_database()}
        async with running(tmp_path, ["model_gateway"], **variables) as host:
            gateway = host.peers.model_gateway
            await asyncio.to_thread(postgres.stop)
            pieces = gateway.Generate(request)
            assert (await anext(pieces)).HasField("answering")
            await asyncio.to_thread(postgres.start)
            assert "".join([piece.text async for piece in pieces])

            (attempt,) = (await gateway.GetLedger(GetLedgerRequest(run_id="run"))).attempts

    assert attempt.outcome == Attempt.ANSWERED and attempt.usage.completion_tokens
