"""Divides a match graph in two, so that most of it can run while the slower encoder still reads the query."""

import onnx
from onnx import TensorProto
from onnx.utils import Extractor


def divided(model: onnx.ModelProto, late_inputs: set[str]) -> tuple[onnx.ModelProto, onnx.ModelProto]:
    """Returns the part that needs none of the late inputs, and the rest, which also takes that part's outputs."""
    graph, late = model.graph, set(late_inputs)
    for node in graph.node:
        if not late.isdisjoint(node.input):
            late.update(node.output)
    floats = {value.name for value in graph.value_info if value.type.tensor_type.elem_type == TensorProto.FLOAT}
    outputs = [value.name for value in graph.output]

    def part(results: list[str], given: set[str]) -> onnx.ModelProto:
        needed = set(results)
        for node in reversed(graph.node):
            if not (needed - given).isdisjoint(node.output):
                needed.update(node.input)
        return Extractor(model).extract_model(sorted(needed & given), results)

    inputs = {value.name for value in graph.input}
    # Only floats are passed on. The second part works out any shape that it needs again.
    early = {name for node in graph.node for name in node.output if name in floats and name not in late}
    second = part([name for name in outputs if name in late], inputs | early)
    passed = [value.name for value in second.graph.input if value.name in early]
    return part(passed + [name for name in outputs if name not in late], inputs), second
