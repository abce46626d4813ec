"""Which passages of the pages bear on the question, and how well each fits the focus.

Words decide nearly everything, since they cost a hundredth of what the cross-encoder does.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from heapq import nlargest
from typing import NamedTuple

import numpy as np

from ibid.cpu import compute
from ibid.ranking import WORDS_ALONE, Bm25, best_first, rerank
from ibid.text.language import detect
from ibid.text.terms import terms
from ibid.v1.evidence_pb2 import Passage
from ibid.v1.retrieval_pb2 import GatherRequest
from ibid_services.retrieval.documents import Candidate, Document
from ibid_services.retrieval.questions import Question

_RERANKED = 10
# A section that takes this many words gets the best few passages whatever their order.
_TAKES_THEM_ALL = 800
_MOST_KEPT = 300
# How much the focus counts beside the question.
_FOCUS_WEIGHT = 0.6
# A page is on the subject if it dwells on it this much, compared with the page that does most.
_ON_SUBJECT = 0.33
# Dwelling more than this, as on several parts of a question, makes no page look worse.
_DEVOTED = 1.5
# A passage of any other page must itself hold more than this share of the subject's terms.
_SELF_EVIDENT = 0.5
# On the scale of `ibid.ranking`: enough when the words agree, and enough though they do not.
PLAUSIBLE = 0.07
CONVINCING = 0.3
# A match of words that leaves the verdict to the cross-encoder, and without one is plausible.
_UNDECIDED = 0.3
_MISSPELT = 0.84
_MOST_RESPELT = 10

# What the cross-encoder has made of a question and a passage. A run's sections share these.
Proofs = dict[tuple[str, str], float]


class Scored(NamedTuple):
    score: float
    candidate: Candidate
    document: Document

    @property
    def passage(self) -> Passage:
        return self.candidate.passage


@dataclass(frozen=True)
class Coverage:
    """How much of a question some texts speak of at all."""

    # The question's terms that they hold, as they spell them.
    known: list[str]
    # All its names, and nearly all else.
    whole: bool
    # Some of its names, and a good part of the rest.
    enough: bool

    @classmethod
    def of(cls, question: Question, vocabulary: Sequence[Counter[str]]) -> "Coverage":
        spelt = {
            term: term if any(term in part for part in vocabulary) else ""
            for term in question.subject
        }
        missing = [term for term, found in spelt.items() if not found]
        spelt |= {term: _respelt(term, vocabulary) for term in missing[:_MOST_RESPELT]}
        known = [term for term in spelt.values() if term]
        names, share = [spelt[name] for name in question.names], len(known) / max(1, len(spelt))
        enough = (any(names) or not names) and (share > 1 / 3 or len(known) >= 6)
        return cls(known, all(names) and share > 3 / 4, enough)


def best_wording(request: GatherRequest, documents: list[Document]) -> tuple[Question, Coverage]:
    """The question, or what stands for it, whichever the documents cover best."""
    language = request.scope.language
    titles = Counter(term for d in documents for term in terms(d.source.title, language))
    vocabulary = [titles, *(document.passages_with for document in documents)]
    texts = [request.focus] if request.hop and request.focus else []
    texts.append(request.question)
    if translated := translations(request):
        found = {detect(d.candidates[0].passage.text) for d in documents if d.candidates}
        texts += [query for query in translated if (detect(query) or "en") in found]
    wordings = [Question.of(text, language) for text in texts]
    covered = [(wording, Coverage.of(wording, vocabulary)) for wording in wordings]
    question, best = max(covered, key=lambda pair: (pair[1].whole, pair[1].enough))
    known = [term for _, each in covered if each.enough or each is best for term in each.known]
    return question, replace(best, known=known)


def translations(request: GatherRequest) -> list[str]:
    """The queries that seem to be in another language than the question. Keywords are English."""
    asked_in = request.scope.language
    return [query for query in request.queries if asked_in and (detect(query) or "en") != asked_in]


async def rank_pages(
    request: GatherRequest, pages: list[Document], proofs: Proofs, *, given: bool = False
) -> list[Scored]:
    """The passages that bear on the question, best first. Pages `given` by the user are trusted."""
    question, coverage = await compute(best_wording, request, pages)
    subject, language = set(coverage.known), request.scope.language
    dwelling = await compute(lambda: [_dwelling(page, subject, language) for page in pages])
    focus = terms(" ".join([request.focus, *request.queries]), language)
    shortlist = await compute(_matched, pages, dwelling, subject, focus)
    # Common words turn up somewhere in any pages, so finding them all proves nothing by itself.
    together = any(set(question.subject) <= entry.candidate.terms.keys() for entry in shortlist)
    likely = coverage.enough and (given or together or max(dwelling) >= _DEVOTED / 2)
    sure = likely and coverage.whole
    if sure or await _is_borne_out(question, subject, shortlist, likely, proofs):
        return await _reranked(request, shortlist)
    return []


def search_text(request: GatherRequest) -> str:
    if request.hop and request.focus:
        return request.focus
    return " ".join(dict.fromkeys(filter(None, (request.focus, request.question))))


def _matched(
    pages: list[Document], dwelling: list[float], subject: set[str], focus: list[str]
) -> list[Scored]:
    entries = [(candidate, page) for page in pages for candidate in page.candidates]
    if not (entries and subject):
        return []
    asked = subject.union(focus)
    uses = ([t for t in c.terms.keys() & asked for _ in range(c.terms[t])] for c, _ in entries)
    index = Bm25(uses, lengths=[candidate.length for candidate, _ in entries])
    fit = index.matches(sorted(subject))
    if focus:
        fit = (1 - _FOCUS_WEIGHT) * fit + _FOCUS_WEIGHT * index.matches(focus)
    sizes = [len(page.candidates) for page in pages]
    on_subject = (np.array(dwelling) / (max(dwelling) or 1)).repeat(sizes)
    shares = np.array([len(c.terms.keys() & subject) / len(subject) for c, _ in entries])
    quality = np.array([page.source.quality for page in pages]).repeat(sizes)
    scores = fit * (0.4 + 0.6 * np.maximum(on_subject, shares)) * (0.8 + 0.2 * quality)
    scores[(on_subject < _ON_SUBJECT) & (shares <= _SELF_EVIDENT)] = 0
    return [
        Scored(float(scores[n]), *entries[n]) for n in best_first(scores, _MOST_KEPT) if scores[n]
    ]


def _dwelling(page: Document, subject: set[str], language: str) -> float:
    """A word that runs through a page is what it is about, and several in passing are not."""
    shares = [page.passages_with[term] / (len(page.candidates) + 1) for term in sorted(subject)]
    titled = not subject.isdisjoint(terms(page.source.title, language))
    return min(math.hypot(*shares) * (1.5 if titled else 1), _DEVOTED)


async def _is_borne_out(
    question: Question, subject: set[str], shortlist: list[Scored], likely: bool, proofs: Proofs
) -> bool:
    """Where the words leave doubt, the cross-encoder reads the passages that hold most of them."""
    held = {e.passage.text: len(e.candidate.terms.keys() & subject) for e in shortlist}
    needed = PLAUSIBLE if likely else CONVINCING
    if any(proofs.get((question.text, text), 0) >= needed for text in held):
        return True
    texts = nlargest(3, held, key=held.__getitem__)
    shares = [_UNDECIDED if likely else min(1, held[t] / len(question.subject)) for t in texts]
    scores = await rerank(question.text, texts, np.array(shares), WORDS_ALONE)
    proofs.update(((question.text, text), float(s)) for text, s in zip(texts, scores, strict=True))
    return bool(scores.max(initial=0) >= needed)


async def _reranked(request: GatherRequest, shortlist: list[Scored]) -> list[Scored]:
    """Reorders the best few, and spreads them between the score of the next one and 1."""
    if request.focus and request.words >= _TAKES_THEM_ALL:
        return shortlist
    head, tail = shortlist[:_RERANKED], shortlist[_RERANKED:]
    matches = np.array([entry.score for entry in head])
    texts = [entry.passage.text for entry in head]
    scores = await rerank(search_text(request), texts, matches, WORDS_ALONE)
    base = tail[0].score if tail else 0
    lifted = [
        entry._replace(score=base + (1 - base) * float(score))
        for entry, score in zip(head, scores, strict=True)
    ]
    lifted.sort(key=lambda entry: -entry.score)
    return lifted + tail


def _respelt(term: str, vocabulary: Sequence[Counter[str]]) -> str:
    """Search engines forgive a slip of the finger, so a word that recurs may be the one meant."""
    if len(term) < 5 or not term.isalpha():
        return ""
    alike = {word for part in vocabulary for word in part if word.startswith(term[:2])}
    recurring = [word for word in alike if sum(part[word] for part in vocabulary) > 1]
    return next(iter(get_close_matches(term, recurring, 1, _MISSPELT)), "")
