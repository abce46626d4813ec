"""A converted model, loaded and run."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer, Truncation

from ibid.local_models.catalogue import GRAPH, TOKENIZER

Input = str | tuple[str, str]

_LONGEST = 512  # tokens
_BATCH_TOKENS = 384  # larger batches fall out of the processor's cache, and are slower
_MOST_PADDING = 1.15


class Encoder:
    """Safe to share among threads. A call uses one core, so that calls side by side scale."""

    def __init__(self, folder: Path) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read on import
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # it would keep a plan for every length of input
        # Without this, 8-bit products overflow on x86 processors that lack VNNI.
        options.add_session_config_entry("session.x64quantprecision", "1")
        self._session = onnxruntime.InferenceSession(
            folder / GRAPH, options, providers=["CPUExecutionProvider"]
        )
        self._tokenizer = Tokenizer.from_file(folder / TOKENIZER).compile()

    def batches(self, inputs: Sequence[Input]) -> list[dict[int, Encoding]]:
        """The inputs' tokens by their index, in groups of similar length."""
        return list(_by_length([self._encode(item) for item in inputs]))

    def run(self, batch: Sequence[Encoding]) -> NDArray[np.float32]:
        feed = {}
        for field in ("ids", "type_ids", "attention_mask"):
            feed[field] = np.zeros((len(batch), max(map(len, batch))), np.int64)
            for row, encoding in zip(feed[field], batch, strict=True):
                row[: len(encoding)] = getattr(encoding, field)
        return np.asarray(self._session.run(None, feed)[0])

    def _encode(self, item: Input) -> Encoding:
        # A page that spells out "[SEP]" must not be able to end its half of a pair.
        return self._tokenizer.encode(
            item, encode_special_tokens=True, padding=None, truncation=Truncation(_LONGEST)
        )


def _by_length(encodings: list[Encoding]) -> Iterator[dict[int, Encoding]]:
    batch: dict[int, Encoding] = {}
    shortest = 0
    for index, encoding in sorted(enumerate(encodings), key=lambda entry: len(entry[1])):
        length = len(encoding)
        if length * (len(batch) + 1) > _BATCH_TOKENS or length > shortest * _MOST_PADDING:
            if batch:
                yield batch
            batch, shortest = {}, length
        batch[index] = encoding
    if batch:
        yield batch
