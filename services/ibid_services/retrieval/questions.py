"""What a question is about, apart from the words that any request to read something uses."""

import re
from dataclasses import dataclass
from functools import cache

from ibid.text.terms import terms
from ibid.text.words import UNSPACED

# A trailing * stands for any ending.
_OF_ANY_REQUEST = """
    summar* overview outline gist tldr tl;dr recap abstract brief* short* explain* explanation
    describ* description analy* review* assess* evaluat* critiqu* compar* contrast differ* list
    extract identify highlight* tell give show write provide make find read please help know need
    should say says said mention* discuss* cover* contain* mean* main* key major important*
    biggest top central overall notable interesting point* idea* theme* topic* finding* takeaway*
    insight* conclu* recommend* argu* claim* result* risk* issue* problem* concern* strength*
    weakness* limitation* implication* action* item* next step* purpose content* detail* thing*
    anything everything worr* bullet* executive plain simple terms one two three five ten
    document* doc docs file* paper* report* text* article* page* pdf* attach* upload* author*
    zusammen* fass* überblick wichtig* haupt* kernaussage* punkte risik* dokument* datei* bitte
    erklär* worum geht inhalt* résum* principa* risque* fichier* expliqu* parle
    resum* riesgo* archivo* explica* puntos clave trata esto riassum* rischi*
    кратк* резюм* переска* суммир* основн* главн* риск* документ* файл* вывод* содержан* чём чем
    总结 概括 摘要 主要 内容 风险 要点 文件 文档 这份 这个 这些 一下 什么 哪些 请 是 有 的
    要約 まとめて ください して この 文書 を
"""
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
        subject = list(dict.fromkeys(terms(_any_request().sub(" ", prose), language)))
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
def _any_request() -> re.Pattern[str]:
    words = _OF_ANY_REQUEST.split()
    unspaced = [word for word in words if re.match(f"[{UNSPACED}]", word)]
    spaced = "|".join(word.replace("*", r"\w*") for word in words if word not in unspaced)
    return re.compile("|".join([rf"\b(?:{spaced})\b", *unspaced]), re.IGNORECASE)
