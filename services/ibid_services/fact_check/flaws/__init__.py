"""The second step: faults that can be seen with no model, and that a small model overlooks."""

from typing import NamedTuple


class Flaw(NamedTuple):
    reason: str
    # A fatal flaw rejects the claim. Any other only keeps it from being supported.
    fatal: bool = False
