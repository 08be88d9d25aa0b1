"""Writes a trained network as ONNX, with the base model's weights in four bits."""

import io
import warnings
from pathlib import Path

import onnx
import torch
from onnx import TensorProto, helper, numpy_helper

from evgrade.readers.builtin.claims.training.base_model import BLOCK, four_bits
from evgrade.readers.builtin.claims.training.network import Network

_RUNTIME = "com.microsoft"
_LARGE = 500_000  # weights; the base model's matrices, and none that was trained
_SMALL = 2000
_INT8_ACTIVATIONS = 4  # ONNX Runtime's accuracy level; each block of them has its own scale


def export(network: Network, path: Path) -> None:
    example = torch.ones((1, 16), dtype=torch.long)
    traced = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network.cpu().eval(),
            (example, example.clone()),
            traced,
            input_names=["tokens", "marks"],
            output_names=["classes", "differences"],
            dynamic_axes={name: {1: "length"} for name in ("tokens", "marks", "differences")},
            opset_version=20,
            dynamo=False,
        )
    model = onnx.load_from_string(traced.getvalue())
    _compress(model.graph)
    model.opset_import.append(helper.make_opsetid(_RUNTIME, 1))
    onnx.save(model, path)


def _compress(graph: onnx.GraphProto) -> None:
    """Large matrices become four-bit blocks. Other weights are stored in 16 bits."""
    weights = {each.name: torch.tensor(numpy_helper.to_array(each)) for each in graph.initializer}
    large = {name: each for name, each in weights.items() if each.numel() > _LARGE}
    stored: dict[str, TensorProto] = {}
    nodes = []
    for name, each in weights.items():
        if name not in large:
            halve = each.is_floating_point() and each.numel() > _SMALL
            nodes += _store(stored, name, each, torch.float16 if halve else None)
    # A matrix that two nodes share is exported once, with an alias.
    aliases = {n.output[0]: n.input[0] for n in graph.node if n.op_type == "Identity"}
    varying = {each.name for each in graph.input}
    for node in graph.node:
        if varying.intersection(node.input):
            varying.update(node.output)
        inputs = [aliases.get(each, each) for each in node.input]
        name = next((each for each in inputs if each in large), None)
        if name is None:
            nodes.append(node)
        elif node.op_type != "Identity":
            rows = large[name].T if node.op_type == "MatMul" else large[name]
            if name not in stored:
                nodes += _store_blocks(stored, name, rows, by_row=node.op_type == "Gather")
            if node.output[0] in varying:
                nodes.append(_blockwise(node, inputs, name, rows))
            else:
                nodes += _unpacked_product(stored, node, name, rows)
    for field, values in ((graph.node, nodes), (graph.initializer, list(stored.values()))):
        del field[:]
        field.extend(values)


def _store(
    stored: dict[str, TensorProto], name: str, values: torch.Tensor, narrow: torch.dtype | None
) -> list[onnx.NodeProto]:
    """Adds a tensor, and gives the node, if it needs one, that widens it to 32 bits again."""
    if narrow is None:
        stored[name] = numpy_helper.from_array(values.numpy(), name)
        return []
    kind = TensorProto.FLOAT16 if narrow == torch.float16 else TensorProto.BFLOAT16
    raw = values.to(narrow).view(torch.int16).numpy().tobytes()
    stored[name] = helper.make_tensor(f"{name}.16", kind, values.shape, raw, raw=True)
    return [helper.make_node("Cast", [f"{name}.16"], [name], to=TensorProto.FLOAT)]


def _store_blocks(
    stored: dict[str, TensorProto], name: str, rows: torch.Tensor, by_row: bool
) -> list[onnx.NodeProto]:
    steps, scales = four_bits(rows)
    nibbles = (steps + 8).to(torch.uint8)
    shape = (len(rows), -1) if by_row else (len(rows), -1, BLOCK // 2)
    _store(stored, name, (nibbles[:, ::2] | nibbles[:, 1::2] << 4).reshape(shape), None)
    return _store(stored, f"{name}.scales", scales.reshape(len(rows), -1), torch.bfloat16)


def _unpacked_product(
    stored: dict[str, TensorProto], node: onnx.NodeProto, name: str, rows: torch.Tensor
) -> list[onnx.NodeProto]:
    """A product of constants in standard operators, which alone are worked out once, at loading."""
    nodes: list[onnx.NodeProto] = []

    def add(operator: str, *inputs: str | torch.Tensor, **attributes: object) -> str:
        output = f"{name}.{len(nodes)}"
        names = [each if isinstance(each, str) else f"{output}.constant" for each in inputs]
        for each, own in zip(inputs, names, strict=True):
            if not isinstance(each, str):
                _store(stored, own, each, None)
        nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    packed = add("Unsqueeze", name, torch.tensor([3]))
    low = add("BitwiseAnd", packed, torch.tensor(15, dtype=torch.uint8))
    high = add("BitShift", packed, torch.tensor(4, dtype=torch.uint8), direction="RIGHT")
    steps = add("Cast", add("Concat", low, high, axis=3), to=TensorProto.FLOAT)
    steps = add("Reshape", add("Sub", steps, torch.tensor(8.0)), torch.tensor([-1, BLOCK]))
    scaled = add("Mul", steps, add("Reshape", f"{name}.scales", torch.tensor([-1, 1])))
    matrix = add("Transpose", add("Reshape", scaled, torch.tensor(rows.shape)))
    return [*nodes, helper.make_node("MatMul", [node.input[0], matrix], node.output)]


def _blockwise(
    node: onnx.NodeProto, inputs: list[str], name: str, rows: torch.Tensor
) -> onnx.NodeProto:
    """A Gather, MatMul or Gemm as ONNX Runtime's operator on four-bit blocks."""
    scales = f"{name}.scales"
    shared = {"domain": _RUNTIME, "bits": 4, "block_size": BLOCK}
    if node.op_type == "Gather":
        return helper.make_node("GatherBlockQuantized", [*inputs, scales], node.output, **shared)
    bias = ["", "", inputs[2]] if node.op_type == "Gemm" else []
    return helper.make_node(
        "MatMulNBits",
        [*inputs[:2], scales, *bias],
        node.output,
        N=rows.shape[0],
        K=rows.shape[1],
        accuracy_level=_INT8_ACTIVATIONS,
        **shared,
    )
