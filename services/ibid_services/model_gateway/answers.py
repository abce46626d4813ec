"""What the caller is sent, in each of the three forms of answer, across every attempt."""

import json
import re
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
        self._seen = {_identity(span.of(written)) for span in _units(written)}
        self._resuming = bool(written)
        self._in_code = written.count("```") % 2 == 1

    def feed(self, text: str) -> str:
        self._text += text
        return self._release(settled(self._text))

    def finish(self) -> str:
        return self._release(len(self._text))

    def break_off(self) -> bool:
        self._text, self._resuming = "", bool(self.kept)
        return False

    def _release(self, length: int) -> str:
        ready, self._text = self._text[:length], self._text[length:]
        before, units = len(self.kept), _units(ready)
        if not self._resuming:
            self.kept += ready[: units[0].start] if units else ready
        for i, unit in enumerate(units):
            following = units[i + 1].start if i + 1 < len(units) else len(ready)
            self._add(unit.of(ready), ready[unit.end : following])
        return self.kept[before:]

    def _add(self, unit: str, gap: str) -> None:
        identity = _identity(unit)
        may_recur = self._in_code or count_words(identity) < _WORDS_THAT_NEVER_RECUR
        if identity in self._seen and (self._resuming or not may_recur):
            if "\n" in gap and not self._resuming and not self.kept.endswith("\n"):
                self.kept += gap
            return
        if self._resuming and not self.kept[-1].isspace():
            self.kept += "\n" if unit.startswith(("|", "- ", "* ", "#")) else " "
        self._resuming = False
        self._in_code ^= unit.startswith("```")
        self._seen.add(identity)
        self.kept += unit + gap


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
