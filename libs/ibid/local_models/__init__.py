"""Three small English models that run on the CPU: a reranker, an embedder and an entailment model.

Each is fetched and loaded on first use. One that cannot be had raises `ModelUnavailable`.
"""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from ibid.cpu import compute
from ibid.local_models.catalogue import MODELS, ModelUnavailable
from ibid.local_models.encoder import Input
from ibid.local_models.loading import encoder
from ibid.local_models.store import fetch, missing

__all__ = [
    "EMBEDDING_WIDTH",
    "MODELS",
    "ModelUnavailable",
    "embed",
    "entailment",
    "entailment_in_depth",
    "fetch",
    "load",
    "missing",
    "relevance",
]

EMBEDDING_WIDTH = 384

_ENTAIL_NEUTRAL_CONTRADICT = [1, 2, 0]  # where the model puts them
_LANES = 2


async def relevance(query: str, texts: Sequence[str]) -> NDArray[np.float32]:
    """A logit for each text: above 0, it probably answers the query."""
    outputs = await _run("reranker", [(query, text) for text in texts], 1 + EMBEDDING_WIDTH)
    return outputs[:, 0]


async def embed(texts: Sequence[str], *, query: bool = False) -> NDArray[np.float32]:
    """A unit vector for each text."""
    prefix = "query: " if query else "passage: "  # the model was trained with these
    means = await _run("embedder", [prefix + text for text in texts], EMBEDDING_WIDTH)
    return np.asarray(means / np.linalg.norm(means, axis=1, keepdims=True))


async def entailment(pairs: Sequence[tuple[str, str]]) -> NDArray[np.float32]:
    """For each (premise, hypothesis), the probabilities of [entailment, neither, contradiction]."""
    return (await entailment_in_depth(pairs))[0]


async def entailment_in_depth(
    pairs: Sequence[tuple[str, str]],
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Those probabilities, and a vector for each hypothesis as read in the light of its premise."""
    outputs = await _run("entailment", pairs, 3 + EMBEDDING_WIDTH)
    odds = np.exp(outputs[:, _ENTAIL_NEUTRAL_CONTRADICT])
    return odds / odds.sum(axis=1, keepdims=True), outputs[:, 3:]


async def load(*names: str) -> None:
    """Readies models ahead of their first use. A failure is logged, and raised on that use."""
    for name in names:
        with suppress(ModelUnavailable):
            await encoder(name)


async def _run(name: str, inputs: Sequence[Input], width: int) -> NDArray[np.float32]:
    outputs = np.empty((len(inputs), width), np.float32)
    if not inputs:
        return outputs
    model = await encoder(name)
    batches = await compute(model.batches, inputs)

    async def lane() -> None:
        # A batch at a time, so that a large call takes turns with others and can be cancelled.
        while batches:
            batch = batches.pop()
            outputs[list(batch)] = await compute(model.run, list(batch.values()))

    await asyncio.gather(*(lane() for _ in range(_LANES)))
    return outputs
