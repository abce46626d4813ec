"""What a question is about, apart from the words that any request to read something uses."""

import re
from dataclasses import dataclass
from functools import cache

from ibid.text.terms import stemming, terms

_OF_ANY_REQUEST = {
    "en": """summary summarise summarize overview outline gist tldr tl dr recap brief briefly short
        explain describe analyse analyze analysis review assess evaluate critique compare contrast
        differ list extract identify highlight tell give show write provide make find read please
        help know need should say said mention discuss cover contain mean main key major important
        biggest top central overall notable interesting point idea theme topic takeaway insight
        conclude conclusion recommend argue argument claim result risk issue problem concern
        strength weakness limitation implication action item next step purpose content detail thing
        anything everything worry bullet executive plain simple terms one two three five ten
        document doc file paper report text article page pdf attached attachment upload author""",
    "de": """zusammen zusammenfassung zusammenfassen fasse fassen überblick wichtigste größte
        kernaussagen hauptpunkte hauptrisiken punkte risiko risiken dokument datei text bitte mir
        kurz erkläre worum geht inhalt ergebnisse""",
    "fr": "résume résumez résumé principal principaux points clés risques document fichier parle",
    "es": """resume resumen resumir principal principales puntos clave riesgos documento archivo
        trata esto estos""",
    "ru": """кратко краткое резюме перескажи суммируй сделай основные главные риски документ файл
        выводы содержание чём чем этот эти это""",
}
# These scripts have no spaces, so their words are cut out before the rest is read in pairs.
_OF_ANY_UNSPACED_REQUEST = re.compile(
    "总结|概括|摘要|主要|内容|风险|要点|文件|文档|这[份个些]|一下|是?什么|有?哪些|请"
    "|要約|まとめて|して|ください|この|文書を?"
)
_THE_MATERIAL = re.compile(
    r"\b(?:this|these|the|my|our) (?:\w+ )?(?:document|doc|file|pdf|attachment|upload)s?\b"
    r"|\b(?:this|these) (?:papers?|reports?|texts?|articles?|pages?|contracts?|study|book|data)\b"
    r"|\b(?:attached|uploaded)\b|\b(?:this|these|here)(?: about)?\W*$"
    r"|\bdiese[smnr]? (?:dokument|datei|text)|\bces? (?:document|fichier)|\best[eo]s? (?:documento"
    r"|archivo)|\bэт\w+ (?:документ|файл)|这[份个些]文[件档]",
    re.IGNORECASE,
)
_ADDRESS = re.compile(r"https?://\S+")
_INNER_WORD = re.compile(r"(?<=[^\s.?!:] )\w+")


@dataclass(frozen=True)
class Question:
    text: str
    # Its terms, less those of any request, unless that leaves none.
    subject: list[str]
    # The terms of its capitalised words.
    names: list[str]
    has_subject: bool
    mentions_the_material: bool

    @classmethod
    def of(cls, text: str, language: str) -> "Question":
        prose = _ADDRESS.sub("this", text)
        found = dict.fromkeys(terms(_OF_ANY_UNSPACED_REQUEST.sub(" ", prose), language))
        subject = [term for term in found if term not in _general_terms(stemming(language))]
        capitalised = " ".join(word for word in _INNER_WORD.findall(prose) if word[0].isupper())
        return cls(
            text,
            subject or list(dict.fromkeys(terms(prose, language))),
            [term for term in terms(capitalised, language) if term in subject],
            bool(subject),
            bool(_THE_MATERIAL.search(prose)),
        )

    @property
    def is_about_any_material(self) -> bool:
        """As with "What are the main risks?", which whatever the user gave can answer."""
        return not self.has_subject or (self.mentions_the_material and not self.names)

    @property
    def is_only_about_the_material(self) -> bool:
        """As with "Summarise this", to which no search can add."""
        return not self.has_subject and self.mentions_the_material


@cache
def _general_terms(language: str) -> frozenset[str]:
    """Russian is among them always, since its script is stemmed the same in any language."""
    return frozenset(
        terms(f"{_OF_ANY_REQUEST.get(language, '')} {_OF_ANY_REQUEST['ru']}", language)
    )
