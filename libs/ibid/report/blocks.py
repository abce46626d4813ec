"""A section's claims, grouped as the reader sees them."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby

from ibid.v1.report_pb2 import Claim, Report

KEY_INSIGHTS = "key-insights"  # the id of the section that the summary's list goes to


@dataclass(frozen=True)
class Paragraph:
    claims: list[Claim]


@dataclass(frozen=True)
class Bullets:
    items: list[list[Claim]]


@dataclass(frozen=True)
class Table:
    columns: list[str]
    rows: list[Claim]


Block = Paragraph | Bullets | Table


def claims_by_section(report: Report) -> defaultdict[str, list[Claim]]:
    found = defaultdict(list)
    for claim in report.claims:
        found[claim.section].append(claim)
    return found


def blocks_of(claims: Iterable[Claim]) -> list[Block]:
    blocks: list[Block] = []
    for (_, form), group in groupby(claims, lambda claim: (claim.block, claim.form)):
        members = list(group)
        if form == Claim.TABLE_ROW:
            blocks.append(Table(list(members[0].columns), members))
        elif form != Claim.BULLET:
            blocks.append(Paragraph(members))
        elif blocks and isinstance(blocks[-1], Bullets):
            blocks[-1].items.append(members)
        else:
            blocks.append(Bullets([members]))
    return blocks
