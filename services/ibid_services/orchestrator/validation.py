"""Refusing a request that cannot be carried out, before anything is stored or spent."""

import math
import re
from datetime import date

from ibid.errors import InvalidInput, TooLarge
from ibid.v1.plan_pb2 import Plan
from ibid.v1.research_pb2 import CreateRunRequest, SendInputRequest
from ibid.v1.run_pb2 import Run
from ibid.v1.spending_pb2 import Budget
from ibid_services.orchestrator import webhooks

AGENTS = ("planning", "analysis", "coding", "summary", "fact_check", "conclusion")
ROLES = ("general", "financial", "risk", "market", "technical", "code")
_LONGEST = {"question": 8000, "request_id": 200, "label": 200, "audience": 300}
_FEWEST_WORDS, _MOST_WORDS = 50, 12_000
_MOST_TURNS, _MOST_HISTORY_CHARACTERS = 100, 1_000_000
_MOST_SITES, _MOST_SECTIONS = 100, 20


def validate_run(request: CreateRunRequest) -> None:
    if not any(character.isalnum() for character in request.question[: _LONGEST["question"]]):
        raise InvalidInput("The question is empty.", "Say what you want to know.")
    for field, longest in _LONGEST.items():
        _text(getattr(request, field), f"The {field.replace('_', ' ')}", longest)
    if request.depth not in Run.Depth.values():
        raise InvalidInput("There is no such depth.", "Use AUTO, QUICK, DEEP or PRO.")
    if request.words and not _FEWEST_WORDS <= request.words <= _MOST_WORDS:
        raise InvalidInput(
            f"A report cannot have {request.words:,} words.",
            f"Ask for {_FEWEST_WORDS} to {_MOST_WORDS:,}, or 0 for the default.",
        )
    if not re.fullmatch(r"(?:[A-Za-z]{2,3}(?:-\w{2,8})?)?", request.language):
        raise InvalidInput("The language is not a code.", "Use one such as `en`, `de` or `zh`.")
    if unknown := set(request.disabled_agents) - set(AGENTS):
        raise InvalidInput(f"There is no agent {min(unknown)[:40]!r}.", f"Use {', '.join(AGENTS)}.")
    if request.redo_section and not request.parent:
        raise InvalidInput("A section can only be redone in a follow-up.", "Set `parent` too.")
    if request.HasField("webhook"):
        webhooks.validate(request.webhook)
    _budget(request)
    _history(request)
    _filter(request)


def validate_input(sent: SendInputRequest) -> None:
    if sent.action not in (sent.CONTINUE, sent.FINISH, sent.STEER):
        raise InvalidInput("No action was given.", "Use CONTINUE, FINISH or STEER.")
    if sent.action == sent.STEER and not sent.text.strip():
        raise InvalidInput("STEER came without any text.", "Say what should change.")
    _text(sent.text, "The text", 2000)
    if sent.HasField("plan"):
        if sent.action != sent.CONTINUE:
            raise InvalidInput("A plan can only be sent at a review.", "Send it with CONTINUE.")
        _plan(sent.plan)


def _text(value: str, name: str, longest: int) -> None:
    if len(value) > longest:
        raise TooLarge(
            f"{name} has {len(value):,} characters, and the limit is {longest:,}.",
            "Shorten it. Long material can be attached as a file.",
        )
    if "\0" in value:
        raise InvalidInput(f"{name} holds a NUL character.", "Send plain text.")


def _budget(request: CreateRunRequest) -> None:
    limits = [getattr(request.budget, field.name) for field in Budget.DESCRIPTOR.fields]
    if not all(0 <= limit < math.inf for limit in [*limits, request.max_steps]):
        raise InvalidInput("A limit is negative or not a number.", "Use 0 for no limit.")
    if request.HasField("max_steps") and not request.max_steps and not any(limits):
        raise InvalidInput("With no step limit, nothing would end the run.", "Set a budget too.")


def _history(request: CreateRunRequest) -> None:
    size = sum(len(turn.content) for turn in request.history)
    if len(request.history) > _MOST_TURNS or size > _MOST_HISTORY_CHARACTERS:
        raise TooLarge(
            "The conversation is too long.", f"Send its last {_MOST_TURNS} turns or fewer."
        )
    if any(turn.role not in ("user", "assistant") for turn in request.history):
        raise InvalidInput("A turn has an unknown role.", "Use `user` or `assistant`.")


def _filter(request: CreateRunRequest) -> None:
    wanted = request.filter
    for day in filter(None, (wanted.published_after, wanted.published_before)):
        try:
            date.fromisoformat(day)
        except ValueError:
            raise InvalidInput(f"{day[:40]!r} is not a date.", "Write it as YYYY-MM-DD.") from None
    if max(map(len, (wanted.include_sites, wanted.exclude_sites, wanted.urls))) > _MOST_SITES:
        raise TooLarge("There are too many sites or addresses.", f"Give at most {_MOST_SITES}.")
    if wanted.urls and request.no_web:
        raise InvalidInput("Addresses were given with the web off.", "Drop one or the other.")


def _plan(plan: Plan) -> None:
    if not 1 <= len(plan.sections) <= _MOST_SECTIONS:
        raise InvalidInput(
            f"The plan has {len(plan.sections)} sections.", f"Give it 1 to {_MOST_SECTIONS}."
        )
    _text(plan.title, "The title", 300)
    for section in plan.sections:
        if not (section.heading.strip() or section.id == "answer"):
            raise InvalidInput("A section has no heading.", "Give each one a heading.")
        if section.role and section.role not in (*ROLES, "synthesis"):
            raise InvalidInput(
                f"There is no role {section.role[:40]!r}.", f"Use {', '.join(ROLES)}."
            )
        if len(section.queries) > 8 or not 0 <= section.words <= _MOST_WORDS:
            raise InvalidInput("A section asks for too much.", "Give it at most 8 queries.")
        for text in (section.heading, *section.queries):
            _text(text, "A heading or query", 400)
