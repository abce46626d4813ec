import random
from itertools import pairwise

import pytest

from ibid.text.passages import cut
from ibid_services.orchestrator.pipeline.allotting import Taken, allot


@pytest.mark.parametrize("seed", range(25))
def test_no_character_is_allotted_twice_and_offsets_stay_exact(seed):
    rng = random.Random(seed)
    sentences = [f"Fact {n} 😀{' word' * rng.randint(3, 40)}." for n in range(80)]
    text, passages = cut([(" ".join(sentences), 1)])
    wanted = {f"s{n}": rng.randint(100, 900) for n in range(rng.randint(2, 6))}

    allotted = allot(
        wanted, {name: rng.sample(passages, len(passages)) for name in wanted}, Taken()
    )

    given = sorted((p for passages in allotted.values() for p in passages), key=lambda p: p.start)
    assert all(allotted.values())
    assert all(text[p.start : p.end] == p.text and p.text.startswith("Fact") for p in given)
    assert all(first.end <= second.start for first, second in pairwise(given))
