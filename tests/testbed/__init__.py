"""Simulated model providers, search engines and web pages; see README.md in this folder."""

from .bed import PROVIDER_KEY, Bed, running_testbed

# The ten `veldra-*` articles answer it.
TOPIC = "How did the Veldra Barrage change the economy and environment of the Orlen Estuary?"

# One article names the founder. Only another, which has none of these words, holds the answer.
TWO_HOP_QUESTION = "In which town was the founder of the Quillon Press born?"
TWO_HOP_BRIDGE = "Ysolde Tarrabine"
TWO_HOP_ANSWER = "Harrowmere"

__all__ = [
    "PROVIDER_KEY",
    "TOPIC",
    "TWO_HOP_ANSWER",
    "TWO_HOP_BRIDGE",
    "TWO_HOP_QUESTION",
    "Bed",
    "running_testbed",
]
