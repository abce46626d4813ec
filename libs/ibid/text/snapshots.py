"""The name of a stored text."""

import hashlib


def snapshot_id(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]
