"""One answer, from as many attempts as it takes."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

from google.protobuf.empty_pb2 import Empty

from ibid.v1.model_gateway_pb2 import GenerateRequest, GenerateResponse
from ibid.v1.spending_pb2 import Attempt
from ibid_services.model_gateway.answers import Answer, answer_for
from ibid_services.model_gateway.exchange import Exchange
from ibid_services.model_gateway.experience import Habits
from ibid_services.model_gateway.failures import Cure, Failure, Scope
from ibid_services.model_gateway.prompting import expected_tokens
from ibid_services.model_gateway.race import Gateway, Race
from ibid_services.model_gateway.thinking import ThinkingFilter

_CHARACTERS_PER_TOKEN = 5
_LOOP_CHARACTERS, _LOOP_TURNS = 120, 5


async def generate(gateway: Gateway, request: GenerateRequest) -> AsyncGenerator[GenerateResponse]:
    answer = answer_for(request)
    chain = gateway.router.chain_to_call(request.role, request.spending, request.private)
    race = Race(gateway, request, chain)
    try:
        while True:
            exchange = await race.winner(answer.kept)
            yield GenerateResponse(answering=exchange.attempt)
            habits = gateway.experience.habits(exchange.model.name)
            relay = _relay(exchange, habits, answer, expected_tokens(request), race.deadline)
            try:
                async with aclosing(relay) as pieces:
                    async for piece in pieces:
                        yield piece
                validated = answer.validated()
            except Failure as failure:
                await race.fail(exchange, failure)
                if answer.break_off():
                    yield GenerateResponse(restart=Empty())
                continue
            race.end(exchange, Attempt.ANSWERED)
            if validated is not None:
                yield GenerateResponse(json=validated)
            return
    finally:
        await race.close()


async def _relay(
    exchange: Exchange, habits: Habits, answer: Answer, expected: int, deadline: float
) -> AsyncGenerator[GenerateResponse]:
    thinking, said = ThinkingFilter(habits.omits_opening_tag), ""
    async for raw in exchange.texts(answer.gather_seconds, deadline):
        void, text = thinking.feed(raw)
        said = text if void else said + text
        if void and answer.break_off():
            yield GenerateResponse(restart=Empty())
        if len(said) > expected * _CHARACTERS_PER_TOKEN and _is_looping(said):
            raise Failure("parse_error", "it kept repeating itself", Scope.REQUEST)
        if ready := answer.feed(text):
            yield GenerateResponse(text=ready)
    habits.omits_opening_tag = thinking.saw_lone_tag
    text = thinking.finish()
    if not (said + text).strip():
        raise Failure("provider_down", "it thought, but gave no answer", Scope.REQUEST, Cure.RETRY)
    if ready := answer.feed(text) + answer.finish():
        yield GenerateResponse(text=ready)


def _is_looping(text: str) -> bool:
    """Whether the text ends in several turns of the same stretch."""
    previous = text.rfind(text[-_LOOP_CHARACTERS:], 0, len(text) - 1)
    turn = text[previous + _LOOP_CHARACTERS :]
    return previous >= 0 and text.endswith(turn * _LOOP_TURNS)
