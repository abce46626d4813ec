"""Text that is on a page and is not evidence: reference lists, walls and error messages."""

import re
from dataclasses import replace

from ibid.fetching import NotFetched
from ibid.text.passages import Block
from ibid.text.words import count_words
from ibid_services.retrieval.extraction import Article

_BACK_MATTER = re.compile(
    r"(?:\d+\.? )?(?:references|bibliography|works cited|literature cited|further reading"
    r"|external links|see also|einzelnachweise|literaturverzeichnis|weblinks|références"
    r"|bibliographie|referencias|bibliografía|примечания|литература|参考文献|参考资料):?",
    re.IGNORECASE,
)
_CITATION_SIGN = re.compile(
    r"\b(?:doi[:.]|ISBN\b|ISSN\b|PMID\b|arXiv:|pp\. ?\d|[Vv]ol\. ?\d|Retrieved (?:on )?\w+ \w+,? \d"
    r"|Archived from|In Proceedings|University Press)"
    r"|\d ?\(\d+\)[:,] ?\d|, [A-Z]\.(?: ?[A-Z]\.)?[, ]"
)
_WORDS_PER_SIGN = 16

_CONSENT = re.compile(
    r"\b(?:we|this (?:web)?site)(?: and our \w+(?: \w+)?)? uses? (?:\w+ )?cookies"
    r"|accept all cookies|manage (?:your )?cookie (?:settings|preferences)"
    r"|wir verwenden cookies|nous utilisons des cookies|utilizamos cookies",
    re.IGNORECASE,
)
_WALLS = {
    "It shows a check for robots in place of the page.": r"verify(?:ing)? (?:that )?you are (?:a )?"
    r"human|are you a robot|checking your browser|unusual traffic from|complete the captcha"
    r"|^just a moment|^attention required",
    "It shows nothing without JavaScript.": r"(?:please|need to|must) (?:enable|turn on) javascript"
    r"|enable javascript (?:and|to)|javascript is (?:disabled|required|not available)",
    "It is behind a sign-in or a paywall.": r"(?:subscribe|sign in|log ?in|register) to (?:continue"
    r"|read|view)|(?:article|content) is (?:only )?(?:for|available to) subscribers",
    "It is an error page.": r"^(?:error )?[45]\d\d(?:$| ?[-–:|]| error| not found| forbidden)"
    r"|^access denied|^not found|page (?:was )?not found|^service (?:temporarily )?unavailable"
    r"|page you (?:requested|(?:are|were) looking for)|seite nicht gefunden|page introuvable",
}
# A longer page that uses such words is about them.
_LONGEST_WALL = 120
_LONGEST_CONSENT_FORM = 400


def evidence_in(article: Article) -> Article:
    """Raises `NotFetched` if nothing is left."""
    words = _words(article.blocks)
    if words <= _LONGEST_WALL:
        lines = "\n".join([article.title, *(block.text for block in article.blocks)])
        for reason, signs in _WALLS.items():
            if re.search(signs, lines, re.IGNORECASE | re.MULTILINE):
                raise NotFetched(reason)
    blocks = article.blocks
    if notices := [b for b in blocks if "cookie" in b.text.lower() and _CONSENT.search(b.text)]:
        if words <= _LONGEST_CONSENT_FORM and _words(_on_consent(blocks)) > words / 2:
            raise NotFetched("It shows a cookie notice in place of the page.")
        unwanted = {block for block in notices if count_words(block.text) <= _LONGEST_WALL}
        blocks = [block for block in blocks if block not in unwanted]
    if not (blocks := _without_back_matter(blocks)):
        raise NotFetched("It has no text to read.")
    return replace(article, blocks=blocks)


def is_reference_list(text: str) -> bool:
    """For lists that no heading announces, as in most PDFs."""
    signs = len(_CITATION_SIGN.findall(text))
    return signs >= 3 and signs * _WORDS_PER_SIGN >= count_words(text)


def _without_back_matter(blocks: list[Block]) -> list[Block]:
    """Only headings in the later part count: a manual can have a chapter called References."""
    kept, skipping = [], False
    for place, block in enumerate(blocks):
        if block.heading:
            skipping = 3 * place > len(blocks) and bool(_BACK_MATTER.fullmatch(block.text))
        if not skipping and block.text.strip():
            kept.append(block)
    return kept


def _on_consent(blocks: list[Block]) -> list[Block]:
    return [b for b in blocks if re.search("cookie|consent|privacy|partners", b.text.lower())]


def _words(blocks: list[Block]) -> int:
    return sum(count_words(block.text) for block in blocks)
