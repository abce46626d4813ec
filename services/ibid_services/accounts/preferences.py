"""What a user may prefer."""

import re

from ibid.errors import InvalidInput
from ibid.v1.accounts_pb2 import Preferences

_MOST_SITES = 100
_DOMAIN = re.compile(r"[\w.-]{1,253}")


def check(preferences: Preferences) -> None:
    """A bad preference would otherwise fail every later run, far from its cause."""
    if not re.fullmatch(r"([a-z]{2})?", preferences.language):
        raise InvalidInput("The language is not an ISO 639-1 code.", "Give one such as `de`.")
    if preferences.words and not 50 <= preferences.words <= 12_000:
        raise InvalidInput(
            f"A report cannot have {preferences.words} words.", "Ask for 50 to 12,000."
        )
    for sites in (preferences.include_sites, preferences.exclude_sites):
        if len(sites) > _MOST_SITES:
            raise InvalidInput(f"A list may name {_MOST_SITES} sites.", "Leave some out.")
        for site in sites:
            if not _DOMAIN.fullmatch(site):
                raise InvalidInput(f"{site!r:.80} is not a domain.", "Give one such as `who.int`.")
