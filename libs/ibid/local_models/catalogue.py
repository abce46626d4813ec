"""The local models, and where their converted copies are kept."""

from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path

from ibid.errors import WrongState

GRAPH, TOKENIZER = "model.onnx", "tokenizer.json"

_FORMAT = 3  # raise it when a change to the conversion makes cached copies stale


class ModelUnavailable(WrongState):
    reason = "MODEL_UNAVAILABLE"


@dataclass(frozen=True)
class Model:
    repository: str
    # Pinned, since scores are calibrated on these very weights.
    revision: str

    @property
    def folder(self) -> Path:
        """It exists only once the model in it is whole."""
        name = f"{self.repository.replace('/', '--')}-{self.revision[:8]}-{_FORMAT}"
        return user_cache_path("ibid") / "models" / name


MODELS = {
    "reranker": Model(
        "cross-encoder/ms-marco-MiniLM-L6-v2", "233902d25c440f23af6f7d6e94d2946bac0bee0a"
    ),
    "embedder": Model("intfloat/e5-small-v2", "ffb93f3bd4047442299a41ebb6fa998a38507c52"),
    "entailment": Model(
        "cross-encoder/nli-deberta-v3-xsmall", "a150876415327c80daeff35ca6f68f5ed8cf5c24"
    ),
}
