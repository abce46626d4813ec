"""Builds an ONNX graph one operation at a time. A value is the name of a node's output."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

Array = NDArray[Any]

_RUNTIME_OPERATORS = "com.microsoft"


class Graph:
    def __init__(self) -> None:
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        output = f"{kind}_{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, inputs, [output], **attributes))
        return output

    def constant(self, value: Array) -> str:
        name = f"constant_{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(value, name))
        return name

    def integers(self, *values: int) -> str:
        return self.constant(np.array(values, np.int64))

    def floats(self, value: Array | float) -> str:
        return self.constant(np.asarray(value, np.float32))

    def look_up(self, table: Array, rows: str) -> str:
        """Tables are most of a model's size, so they are kept at half precision."""
        found = self.op("Gather", self.constant(table.astype(np.float16)), rows)
        return self.op("Cast", found, to=TensorProto.FLOAT)

    def linear(self, x: str, weight: Array, bias: Array) -> str:
        """`x @ weight.T + bias` in 8-bit arithmetic.

        Each token is scaled by its own largest value. The usual way, one scale for a whole batch,
        doubles the error and makes a text's result depend on the texts beside it.
        """
        largest = self.op("ReduceMax", self.op("Abs", x), self.integers(-1))
        step, zero = self.floats(1 / 127), self.constant(np.array(128, np.uint8))
        levels = self.op("QuantizeLinear", self.op("Div", x, largest), step, zero)
        weight_steps = np.abs(weight).max(axis=1) / 127
        weight_levels = self.constant(np.round(weight.T / weight_steps).astype(np.int8))
        operands = (levels, weight_levels, step, self.floats(weight_steps), zero)
        product = self.op("MatMulIntegerToFloat", *operands, domain=_RUNTIME_OPERATORS)
        return self.op("Add", self.op("Mul", product, largest), self.floats(bias))

    def model(self, inputs: Sequence[str], output: str) -> onnx.ModelProto:
        tokens = ["batch", "length"]
        graph = helper.make_graph(
            self._nodes,
            "encoder",
            [helper.make_tensor_value_info(name, TensorProto.INT64, tokens) for name in inputs],
            [helper.make_tensor_value_info(output, TensorProto.FLOAT, ["batch", "width"])],
            self._constants,
        )
        versions = [helper.make_opsetid("", 20), helper.make_opsetid(_RUNTIME_OPERATORS, 1)]
        return helper.make_model(graph, opset_imports=versions, ir_version=9)
