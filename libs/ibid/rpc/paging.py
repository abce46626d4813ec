"""The size of a page of results."""

from ibid.errors import InvalidInput


def page_size(asked: int, default: int = 50, most: int = 200) -> int:
    if asked < 0:
        raise InvalidInput(f"A page cannot hold {asked} results.", f"Ask for 1 to {most}.")
    return min(asked or default, most)
