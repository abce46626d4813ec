"""What every rendering of a report has in common: its blocks, its marks and its closing parts."""

from ibid.report.blocks import (
    KEY_INSIGHTS,
    Block,
    Bullets,
    Paragraph,
    Table,
    blocks_of,
    claims_by_section,
)
from ibid.report.marks import LEGEND, cited_numbers, cited_sources, mark_of, tally
from ibid.report.references import describe_source, place_of

__all__ = [
    "KEY_INSIGHTS",
    "LEGEND",
    "Block",
    "Bullets",
    "Paragraph",
    "Table",
    "blocks_of",
    "cited_numbers",
    "cited_sources",
    "claims_by_section",
    "describe_source",
    "mark_of",
    "place_of",
    "tally",
]
