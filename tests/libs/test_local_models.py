import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from ibid import local_models
from tests.stack import NOWHERE

# Written by scripts/record_model_outputs.py.
ORIGINAL = json.loads(Path(__file__).with_name("pytorch_outputs.json").read_text())
PAIRS = [tuple(row["pair"]) for row in ORIGINAL]


def recorded(name):
    return np.array([row[name] for row in ORIGINAL])


def with_no_hub(program, **variables):
    nowhere = {"HF_ENDPOINT": NOWHERE}
    command = [sys.executable, "-c", f"import asyncio\nfrom ibid.local_models import *\n{program}"]
    return subprocess.run(
        command, env=os.environ | nowhere | variables, capture_output=True, text=True
    )


async def test_the_entailment_model_agrees_with_its_original():
    ours = await local_models.entailment(PAIRS)
    assert list(ours.argmax(axis=1)) == list(recorded("entailment").argmax(axis=1))
    assert ours == pytest.approx(recorded("entailment"), abs=0.08)


async def test_the_reranker_agrees_with_its_original():
    ours = [(await local_models.relevance(query, [text]))[0] for text, query in PAIRS]
    assert ours == pytest.approx(recorded("relevance"), abs=0.3)


async def test_the_embedder_agrees_with_its_original():
    ours, original = await local_models.embed([text for text, _ in PAIRS]), recorded("embedding")
    assert np.linalg.norm(ours, axis=1) == pytest.approx(1, abs=1e-5)
    assert ours[:, : original.shape[1]] == pytest.approx(original, abs=0.02)


async def test_a_result_does_not_depend_on_the_texts_beside_it():
    alone = [(await local_models.entailment([pair]))[0] for pair in PAIRS[:9]]
    assert await local_models.entailment(PAIRS[:9]) == pytest.approx(np.array(alone), abs=0.01)


async def test_empty_and_overlong_input_is_taken():
    assert (await local_models.embed([])).shape == (0, local_models.EMBEDDING_WIDTH)
    assert np.isfinite(await local_models.relevance("", ["", "\0", "otter " * 5000])).all()


def test_a_cached_model_needs_no_network():
    local_models.fetch("reranker")
    ended = with_no_hub("print(len(asyncio.run(relevance('a', ['b', 'c']))))")
    assert ended.stdout.strip() == "2", ended.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="moves the cache with XDG_CACHE_HOME")
def test_a_model_that_cannot_be_fetched_is_an_error_with_a_remedy(tmp_path):
    program = "asyncio.run(load('reranker')); print(missing()); asyncio.run(relevance('a', ['b']))"
    ended = with_no_hub(program, XDG_CACHE_HOME=str(tmp_path))
    assert "reranker" in ended.stdout
    assert "ModelUnavailable" in ended.stderr
    assert "HF_ENDPOINT" in ended.stderr
