"""Writes a student as an ONNX graph whose matrix products take 8-bit numbers.

onnxruntime's own quantizer gives a whole batch one scale, so that a text's tags depend on its neighbours.
Here each subword has its own, which is as fast and more exact.
"""

import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from onnx.helper import make_node

# On CPUs without VNNI, products with larger weights overflow.
_LARGEST_WEIGHT = 63
_LARGEST_INPUT = 127
_LEAST_SCALE = 1e-9
_CONSTANTS = {
    "zero": np.uint8(128),
    "step": np.float32(1 / _LARGEST_INPUT),
    "least": np.float32(_LEAST_SCALE),
}


class _Evened(torch.nn.Module):
    """The same function as a linear layer, from inputs that are centred and of more even size.

    A few channels of an encoder are always huge, and would take up the whole 8-bit range.
    """

    def __init__(self, linear: torch.nn.Linear, inputs: torch.Tensor) -> None:
        super().__init__()
        centre = inputs.mean(dim=0)
        factor = ((inputs - centre).abs().amax(dim=0) + 0.01).rsqrt()
        self.centre, self.factor = torch.nn.Buffer(centre), torch.nn.Buffer(factor)
        self.weight = torch.nn.Buffer((linear.weight / factor).T.contiguous())
        self.bias = torch.nn.Buffer(linear(centre))

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        return ((rows - self.centre) * self.factor) @ self.weight + self.bias


def export_int8(model: Any, sample: dict[str, torch.Tensor], file: Path) -> None:
    """`sample` is a padded batch of typical inputs. The model is changed, and of no use for training."""
    model.cpu().eval().requires_grad_(False).classifier.set_attn_implementation("eager")
    _even_out(model, sample)
    with TemporaryDirectory(dir=file.parent) as scratch:
        full = Path(scratch, file.name)
        _trace(model, full)
        exported = onnx.load(full)
        _quantize(exported.graph)
        onnx.save(exported, full)
        full.replace(file)


def _even_out(model: Any, sample: dict[str, torch.Tensor]) -> None:
    real, evened = sample["attention_mask"].bool(), {}

    def measure(name: str, linear: torch.nn.Linear, arguments: tuple[torch.Tensor, ...]) -> None:
        if arguments[0].shape[:-1] == real.shape:
            evened[name] = _Evened(linear, arguments[0][real])

    linears = [(name, part) for name, part in model.named_modules() if isinstance(part, torch.nn.Linear)]
    hooks = [linear.register_forward_pre_hook(partial(measure, name)) for name, linear in linears]
    model(**sample)
    for hook in hooks:
        hook.remove()
    for name, module in evened.items():
        model.set_submodule(name, module)


def _trace(model: Any, file: Path) -> None:
    # With padding in the example, the graph keeps the attention mask.
    mask = torch.ones(2, 5, dtype=torch.long).tril(3)
    inputs, outputs = ["input_ids", "attention_mask"], ["logits", "span_logits"]
    # The older exporter, which warns of its age, takes a third of the time and no further package.
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        torch.onnx.export(
            model,
            (torch.ones_like(mask), mask),
            file,
            input_names=inputs,
            output_names=outputs,
            dynamic_axes={name: {0: "batch", 1: "length"} for name in [*inputs, *outputs]},
            opset_version=17,
            dynamo=False,
        )


def _quantize(graph: onnx.GraphProto) -> None:
    stored = {tensor.name: tensor for tensor in graph.initializer}
    graph.initializer.extend(numpy_helper.from_array(np.asarray(v), name) for name, v in _CONSTANTS.items())
    nodes: list[onnx.NodeProto] = []
    rounded: set[str] = set()
    for node in graph.node:
        if node.op_type != "MatMul" or node.input[1] not in stored:
            nodes.append(node)
            continue
        rows, weights = node.input
        if rows not in rounded:
            nodes += _rounding(rows)
        if weights not in rounded:
            graph.initializer.append(_round_weights(stored[weights]))
        rounded |= {rows, weights}
        nodes += _product(rows, weights, node.output[0])
    graph.ClearField("node")
    graph.node.extend(nodes)


def _round_weights(tensor: onnx.TensorProto) -> onnx.TensorProto:
    """Rounds a matrix in place, and returns the scale of each column."""
    name, weights = tensor.name, numpy_helper.to_array(tensor)
    scales = np.maximum(np.abs(weights).max(axis=0), _LEAST_SCALE) / _LARGEST_WEIGHT
    tensor.CopyFrom(numpy_helper.from_array(np.round(weights / scales).astype(np.int8), name))
    return numpy_helper.from_array(scales / _LARGEST_INPUT, f"{name}/scales")


def _rounding(rows: str) -> Iterator[onnx.NodeProto]:
    yield make_node("Abs", [rows], [f"{rows}/sizes"])
    yield make_node("ReduceMax", [f"{rows}/sizes"], [f"{rows}/largest"], axes=[-1])
    yield make_node("Max", [f"{rows}/largest", "least"], [f"{rows}/scales"])
    yield make_node("Div", [rows, f"{rows}/scales"], [f"{rows}/scaled"])
    yield make_node("QuantizeLinear", [f"{rows}/scaled", "step", "zero"], [f"{rows}/rounded"])


def _product(rows: str, weights: str, result: str) -> Iterator[onnx.NodeProto]:
    yield make_node("MatMulInteger", [f"{rows}/rounded", weights, "zero"], [f"{result}/whole"])
    yield make_node("Cast", [f"{result}/whole"], [f"{result}/float"], to=onnx.TensorProto.FLOAT)
    yield make_node("Mul", [f"{result}/float", f"{weights}/scales"], [f"{result}/columns"])
    yield make_node("Mul", [f"{result}/columns", f"{rows}/scales"], [result])
