"""Putting sentences to the checker as a writer does."""

from ibid.v1.evidence_pb2 import Passage, Source
from ibid.v1.fact_check_pb2 import CheckRequest, CheckSentencesRequest, CrossCheckRequest
from ibid.v1.report_pb2 import Claim
from tests.stack import as_user

SUPPORTED, UNCERTAIN = Claim.SUPPORTED, Claim.UNCERTAIN
ANALYSIS, REJECTED = Claim.ANALYSIS, Claim.REJECTED

START = 40  # passages begin partway into their snapshots


def passages(*texts):
    """Each from a source of its own, numbered from 1."""
    return [
        Passage(text=text, source=n, start=START, end=START + len(text))
        for n, text in enumerate(texts, 1)
    ]


def sources_of(claim):
    return [citation.source for citation in claim.citations]


class Writer:
    def __init__(self, peers):
        self.api = peers.fact_check

    async def check(self, claim, evidence):
        with as_user():
            request = CheckRequest(items=[{"claim": claim, "evidence": evidence}])
            return (await self.api.Check(request)).results[0]

    async def write(self, text, evidence, cited=(0,), question="", calculations=(), **more):
        request = CheckSentencesRequest(
            sentences=[{"text": text, "cited": cited, **more}],
            passages=passages(*evidence),
            question=question,
            calculations=calculations,
        )
        with as_user():
            [claim] = (await self.api.CheckSentences(request)).claims
        for cite in claim.citations:
            assert evidence[cite.source - 1][cite.start - START : cite.end - START] == cite.quote
        return claim

    async def cross_check(self, claims, evidence, sources=(), **more):
        request = CrossCheckRequest(
            claims=claims,
            passages=passages(*evidence),
            sources=[Source(number=n, **fields) for n, fields in enumerate(sources, 1)],
            **more,
        )
        with as_user():
            return await self.api.CrossCheck(request)
