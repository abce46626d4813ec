"""BERT and DeBERTa-v3 as ONNX graphs, built from their published weights without PyTorch.

A graph takes `ids`, `type_ids` and `attention_mask`. It gives the mean of the token vectors or, for
a classifier of pairs, its logits followed by the second text's mean vector before the last layer.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto

from ibid.local_models.graph import Array, Graph


def to_onnx(config: Mapping[str, Any], weights: Mapping[str, Array]) -> onnx.ModelProto:
    architecture = {"bert": _Bert, "deberta-v2": _Deberta}[config["model_type"]]
    return architecture(config, weights).build()


class _Bert:
    projections = ("query", "key", "value")
    pooler_activation = "Tanh"
    score_terms = 1

    def __init__(self, config: Mapping[str, Any], weights: Mapping[str, Array]) -> None:
        self.config = config
        self.weights = {
            name.removeprefix("bert.").removeprefix("deberta."): value.astype(np.float32)
            for name, value in weights.items()
        }
        self.heads = config["num_attention_heads"]
        self.head_width = config["hidden_size"] // self.heads
        self.query_scale = (self.head_width * self.score_terms) ** -0.5
        self.graph = g = Graph()
        self.length = g.op("Shape", "ids", start=1, end=2)
        self.present = g.op("Cast", "attention_mask", to=TensorProto.FLOAT)
        padding = g.op("Mul", g.op("Sub", g.floats(1), self.present), g.floats(-1e9))
        self.padding_penalty = g.op("Unsqueeze", padding, g.integers(1, 2))

    def build(self) -> onnx.ModelProto:
        g = self.graph
        x = self.normalize(self.embed(), "embeddings.LayerNorm")
        *layers, last = (f"encoder.layer.{n}" for n in range(self.config["num_hidden_layers"]))
        for name in layers:
            x = self.feed_forward(x, self.attend(x, name), name)
        if "classifier.weight" in self.weights:
            second_text = self.mean(x, g.op("Cast", "type_ids", to=TensorProto.FLOAT))
            output = g.op("Concat", self.classify(x, last), second_text, axis=1)
        else:
            output = self.mean(self.feed_forward(x, self.attend(x, last), last), self.present)
        return g.model(["ids", "type_ids", "attention_mask"], output)

    def classify(self, x: str, last_layer: str) -> str:
        """A classifier reads the first token alone, so the last layer finishes no other."""
        g = self.graph
        first = g.constant(np.array(0, np.int64))
        x, attended = (g.op("Gather", v, first, axis=1) for v in (x, self.attend(x, last_layer)))
        pooled = self.exact_linear(self.feed_forward(x, attended, last_layer), "pooler.dense")
        return self.exact_linear(g.op(self.pooler_activation, pooled), "classifier")

    def mean(self, x: str, counted: str) -> str:
        g = self.graph
        weights = g.op("Unsqueeze", counted, g.integers(2))
        total, count = (
            g.op("ReduceSum", value, g.integers(1), keepdims=0)
            for value in (g.op("Mul", x, weights), weights)
        )
        return g.op("Div", total, count)

    def embed(self) -> str:
        g = self.graph
        words = g.look_up(self.weights["embeddings.word_embeddings.weight"], "ids")
        types = g.look_up(self.weights["embeddings.token_type_embeddings.weight"], "type_ids")
        every_position = g.floats(self.weights["embeddings.position_embeddings.weight"])
        positions = g.op("Slice", every_position, g.integers(0), self.length, g.integers(0))
        return g.op("Add", g.op("Add", words, types), positions)

    def feed_forward(self, x: str, attended: str, name: str) -> str:
        g = self.graph
        attended = self.linear(attended, f"{name}.attention.output.dense")
        x = self.normalize(g.op("Add", attended, x), f"{name}.attention.output.LayerNorm")
        widened = g.op("Gelu", self.linear(x, f"{name}.intermediate.dense"))
        narrowed = self.linear(widened, f"{name}.output.dense")
        return self.normalize(g.op("Add", narrowed, x), f"{name}.output.LayerNorm")

    def attend(self, x: str, layer: str) -> str:
        g, name = self.graph, f"{layer}.attention.self"
        query, key, value = (
            self.split_heads(self.linear(x, f"{name}.{projection}", scale))
            for projection, scale in zip(self.projections, (self.query_scale, 1, 1), strict=True)
        )
        scores = g.op("Add", self.scores(query, key, name), self.padding_penalty)
        mixed = g.op("MatMul", g.op("Softmax", scores, axis=-1), value)
        return g.op("Reshape", g.op("Transpose", mixed, perm=[0, 2, 1, 3]), g.integers(0, 0, -1))

    def scores(self, query: str, key: str, name: str) -> str:
        return self.graph.op("MatMul", query, self.transposed(key))

    def split_heads(self, x: str) -> str:
        g = self.graph
        split = g.op("Reshape", x, g.integers(0, 0, self.heads, self.head_width))
        return g.op("Transpose", split, perm=[0, 2, 1, 3])

    def transposed(self, x: str) -> str:
        return self.graph.op("Transpose", x, perm=[0, 1, 3, 2])

    def parameters(self, name: str) -> tuple[Array, Array]:
        return self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]

    def linear(self, x: str, name: str, scale: float = 1) -> str:
        weight, bias = self.parameters(name)
        return self.graph.linear(x, weight * scale, bias * scale)

    def exact_linear(self, x: str, name: str) -> str:
        return self.graph.op("Gemm", x, *map(self.graph.floats, self.parameters(name)), transB=1)

    def normalize(self, x: str, name: str) -> str:
        gain, bias = map(self.graph.floats, self.parameters(name))
        epsilon = self.config["layer_norm_eps"]
        return self.graph.op("LayerNormalization", x, gain, bias, epsilon=epsilon)


class _Deberta(_Bert):
    """BERT with disentangled attention (He et al., 2021).

    Tokens carry no position. Instead each attention score gains two terms that depend on the
    distance between the tokens: query against distance, and key against distance.
    """

    projections = ("query_proj", "key_proj", "value_proj")
    pooler_activation = "Gelu"
    score_terms = 3

    def __init__(self, config: Mapping[str, Any], weights: Mapping[str, Array]) -> None:
        super().__init__(config, weights)
        g = self.graph
        table = self.weights["encoder.rel_embeddings.weight"]
        gain, bias = self.parameters("encoder.LayerNorm")
        # In single precision, the converted weights would vary with the number of threads.
        table = table.astype(np.float64)
        spread = np.sqrt(table.var(-1, keepdims=True) + config["layer_norm_eps"])
        self.distance_vectors = (table - table.mean(-1, keepdims=True)) / spread * gain + bias

        square = g.op("Concat", self.length, self.length, axis=0)
        buckets = g.op("Slice", g.constant(self.bucket_of_each_pair()), g.integers(0, 0), square)
        # A short text uses few buckets, and only those are multiplied.
        self.first_bucket = g.op("Reshape", g.op("ReduceMin", buckets), g.integers(1))
        self.bucket_end = g.op("Add", g.op("ReduceMax", buckets, keepdims=0), g.integers(1))
        shape = g.op("Concat", g.op("Shape", "ids", end=1), g.integers(self.heads), square, axis=0)
        self.buckets = g.op("Expand", g.op("Sub", buckets, self.first_bucket), shape)
        self.mirrored_buckets = self.transposed(self.buckets)

    def bucket_of_each_pair(self) -> Array:
        """Near distances have a bucket each; far ones share them, on a logarithmic scale."""
        span, longest = self.config["position_buckets"], self.config["max_position_embeddings"]
        near = span // 2
        distance = np.arange(longest)[:, None] - np.arange(longest)
        growth = np.log(np.maximum(abs(distance), near) / near) / np.log((longest - 1) / near)
        far = np.sign(distance) * (near + np.ceil(growth * (near - 1)))
        buckets = np.where(abs(distance) <= near, distance, far) + span
        return np.asarray(np.clip(buckets, 0, 2 * span - 1), np.int64)

    def embed(self) -> str:
        return self.graph.look_up(self.weights["embeddings.word_embeddings.weight"], "ids")

    def scores(self, query: str, key: str, name: str) -> str:
        g = self.graph
        by_query = g.op("MatMul", query, self.distances(f"{name}.key_proj"))
        by_key = g.op("MatMul", key, self.distances(f"{name}.query_proj", self.query_scale))
        from_query = g.op("GatherElements", by_query, self.buckets, axis=3)
        from_key = self.transposed(g.op("GatherElements", by_key, self.mirrored_buckets, axis=3))
        return g.op("Add", g.op("Add", super().scores(query, key, name), from_query), from_key)

    def distances(self, projection: str, scale: float = 1) -> str:
        """The projected distance vectors, as (head, width, bucket). No input changes them."""
        g = self.graph
        weight, bias = self.parameters(projection)
        projected = (self.distance_vectors @ weight.T + bias) * scale
        by_head = g.floats(projected.reshape(-1, self.heads, self.head_width).transpose(1, 2, 0))
        return g.op("Slice", by_head, self.first_bucket, self.bucket_end, g.integers(2))
