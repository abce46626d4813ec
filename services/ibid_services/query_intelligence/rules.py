"""What can be told about a question without asking a model."""

import re

from ibid.text.sentences import sentences
from ibid.text.terms import terms
from ibid.text.words import count_words, folded
from ibid.v1.run_pb2 import Run


def _any_of(phrases: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{phrases})\b", re.IGNORECASE)


_SMALL_TALK = re.compile(
    r"(?:(?:hi|hello|hey|yo|thanks|thank you|thx|cheers|ok|okay|cool|great|bye|goodbye|there|ibid"
    r"|good (?:morning|afternoon|evening|night)|how are you(?: doing| today)?|so much|very much"
    r"|a lot|who are you|what can you do|what s up|hallo|danke|guten tag|hola|gracias|bonjour"
    r"|salut|merci|ciao|olá|привет|спасибо|你好|谢谢|こんにちは|مرحبا) ?)+"
)
_INTENTS = {
    "coding": _any_of(
        r"write (?:a |an |some )?(?:\w+ )?(?:code|script|function|program|regex)|code (?:for|to)"
        r"|stack trace|(?:in|with|using) (?:python|javascript|typescript|rust|golang|bash|sql)"
    ),
    "comparison": _any_of(r"compar\w+|versus|vs|differ\w*|better than|pros and cons|trade-?offs?"),
    "research": _any_of(
        r"report|research|analy[sz]\w+|overview|survey|history of|state of|impact|summari[sz]e"
        r"|in depth|implications|evaluate|assess"
    ),
    "factual": re.compile(
        r"^\W*(?:(?:in|by|on|at|for) )?(?:who|whom|when|where|which|what (?:is|was|year|date)"
        r"|what do(?:es)? .* (?:mean|stand for)|define"
        r"|how (?:many|much|old|long|far|tall|big|high)|is|was|did|does)\b",
        re.IGNORECASE,
    ),
    "explanation": _any_of(r"how|why|explain|what (?:causes?|caused)"),
}
_RECENT = _any_of(
    r"latest|newest|current\w*|today|yesterday|now|still|since|recent\w*|prices?"
    r"|(?:this|last) (?:night|week|month|year)"
)
_PAST = _any_of(r"history|historical|century|ancient|medieval|(?:in|of|before) (?:the )?1\d{3}s?")
_NEXT_CLAUSE = re.compile(
    r"[,;] (?:and|but) (?=(?:how|what|why|when|where|which|who|to what)\b)|; ", re.IGNORECASE
)
_SHORT_WORDS, _LONG_WORDS = 18, 30


def is_small_talk(question: str) -> bool:
    return bool(_SMALL_TALK.fullmatch(folded(question)))


def intent_of(question: str) -> str:
    return next((name for name, sign in _INTENTS.items() if sign.search(question)), "general")


def depth_of(question: str) -> "Run.Depth.ValueType | None":
    """None where the rules are unsure."""
    intent, length = intent_of(question), count_words(question)
    if length > _LONG_WORDS or len(clauses(question)) > 1 or intent in ("research", "comparison"):
        return Run.DEEP
    return Run.QUICK if intent == "factual" and length <= _SHORT_WORDS else None


def is_time_sensitive(question: str) -> bool:
    return bool(_RECENT.search(question) or not _PAST.search(question))


def clauses(question: str) -> list[str]:
    """The separate things that a question asks."""
    asked = [s for s in sentences(question) if s.endswith(("?", "？"))] or [question]
    parts = [part.strip(" ?？.") for sentence in asked for part in _NEXT_CLAUSE.split(sentence)]
    return [part[0].upper() + part[1:] for part in parts if terms(part)] or [question]


def queries_for(text: str) -> list[str]:
    """The words as they were put, and their keywords: search engines answer the two differently."""
    words = [word.strip(".,;:?!\"'()") for word in text.split()]
    keywords = " ".join(dict.fromkeys(word for word in words if terms(word)))
    return list(dict.fromkeys(query[:380] for query in (" ".join(text.split()), keywords) if query))
