"""What the caller is sent, in each of the three forms of answer, across every attempt."""

import json
import re
from collections import deque
from typing import Any

from ibid.errors import InvalidInput
from ibid.text.sentences import Span, sentence_spans, settled
from ibid.text.words import count_words, folded
from ibid.v1.model_gateway_pb2 import GenerateRequest
from ibid_services.model_gateway.failures import Cure, Failure, Scope

_MARKS = re.compile(r"\[\^?\d[\d,;\s–-]*\]")
_WORDS_THAT_NEVER_RECUR = 5


class Answer:
    """Plain text, which is voided when an attempt breaks off."""

    # How long text may gather between messages, each of which costs CPU at every hop.
    gather_seconds = 0.1
    # What stays with the caller when an attempt breaks off, for the next one to continue.
    kept = ""

    def __init__(self) -> None:
        self._text = ""

    def feed(self, text: str) -> str:
        """Returns what may be sent now."""
        self._text += text
        return text

    def finish(self) -> str:
        """Returns the last text to send."""
        return ""

    def validated(self) -> str | None:
        """The answer as JSON, if it is meant to be that. Raises `Failure` if it is not."""
        return None

    def break_off(self) -> bool:
        """Forgets the attempt's text, and says whether the caller must do so too."""
        sent, self._text = self._text, ""
        return bool(sent)


class Sentences(Answer):
    """Whole sentences, which stay sent. None is sent twice, however an attempt starts over."""

    def __init__(self, written: str) -> None:
        super().__init__()
        self.kept = written
        self._in_code = written.count("```") % 2 == 1
        self.break_off()

    def feed(self, text: str) -> str:
        self._text += text
        return self._release(settled(self._text))

    def finish(self) -> str:
        return self._release(len(self._text))

    def break_off(self) -> bool:
        self._text = ""
        # What the next attempt will say first, if it starts from the top.
        self._replay = deque(_identity(unit.of(self.kept)) for unit in _units(self.kept))
        self._seen = set(self._replay)
        # The white space since the last unit that was dropped; None if the last was sent.
        self._unsent_gap: str | None = "" if self.kept else None
        return False

    def _release(self, length: int) -> str:
        ready, self._text = self._text[:length], self._text[length:]
        before, position = len(self.kept), 0
        for unit in _units(ready):
            self._add_gap(ready[position : unit.start])
            self._add(unit.of(ready))
            position = unit.end
        self._add_gap(ready[position:])
        return self.kept[before:]

    def _add_gap(self, gap: str) -> None:
        if self._unsent_gap is None:
            self.kept += gap
        else:
            self._unsent_gap += gap

    def _add(self, unit: str) -> None:
        identity = _identity(unit)
        may_recur = self._in_code or count_words(identity) < _WORDS_THAT_NEVER_RECUR
        if self._replay and self._replay[0] == identity:
            self._replay.popleft()
        elif may_recur or identity not in self._seen:
            self.kept += self._joint(unit) + unit
            self._seen.add(identity)
            self._replay.clear()
            self._in_code ^= unit.startswith("```")
            self._unsent_gap = None
            return
        self._unsent_gap = ""

    def _joint(self, unit: str) -> str:
        """The white space that is missing between what was sent and a unit from further on."""
        if self._unsent_gap is None:
            return ""
        sent = self.kept[len(self.kept.rstrip()) :]
        breaks = self._unsent_gap.count("\n") or int(unit.startswith(("|", "- ", "* ", "#")))
        if breaks:
            return "\n" * (breaks - sent.count("\n")) + self._unsent_gap.rpartition("\n")[2]
        return "" if sent or (not unit[0].isascii() and not self.kept[-1].isascii()) else " "


class Structured(Answer):
    """JSON: sent as it grows, from its first bracket on, then repaired and validated."""

    gather_seconds = 0.03  # callers act on each entry as it arrives

    def __init__(self, schema: dict[str, Any]) -> None:
        super().__init__()
        self._schema = schema
        self._opener, self._closer = "[]" if schema.get("type") == "array" else "{}"

    def feed(self, text: str) -> str:
        if not self._text:
            _, opener, rest = text.partition(self._opener)
            text = opener + rest
        return super().feed(text)

    def validated(self) -> str:
        import json_repair
        import jsonschema
        from referencing import Registry

        try:
            value = json.JSONDecoder().raw_decode(self._text)[0]
        except ValueError:
            value = json_repair.loads(self._text[: self._text.rfind(self._closer) + 1 or None])
        # With a registry of its own, the validator never fetches a `$ref`.
        validator = jsonschema.Draft202012Validator(self._schema, registry=Registry())
        if error := jsonschema.exceptions.best_match(validator.iter_errors(value)):
            said = f"at {error.json_path}: {error.message[-300:]}"
            detail = "its answer did not fit the schema"
            raise Failure("parse_error", detail, Scope.REQUEST, Cure.REPAIR, said=said)
        return json.dumps(value, ensure_ascii=False).encode(errors="replace").decode()


def answer_for(request: GenerateRequest) -> Answer:
    if request.json_schema:
        return Structured(schema_of(request))
    return Sentences(request.written) if request.whole_sentences else Answer()


def schema_of(request: GenerateRequest) -> dict[str, Any]:
    try:
        return {**json.loads(request.json_schema)}
    except (ValueError, TypeError):
        raise InvalidInput("`json_schema` is not a JSON object.", "Send a JSON schema.") from None


def _units(text: str) -> list[Span]:
    """Its sentences, but a table row is one unit."""
    units: list[Span] = []
    for line in re.finditer(r"\S[^\n]*", text):
        whole = [Span(0, len(line[0].rstrip()))]
        spans = whole if line[0].startswith("|") else sentence_spans(line[0])
        units += [Span(line.start() + start, line.start() + end) for start, end in spans]
    return units


def _identity(unit: str) -> str:
    return folded(_MARKS.sub("", unit)) or unit
