"""python round_to_half.py BUNDLE: makes the bundle's fp16 encoders round on a CPU as they would on a GPU.

A CPU has few float16 kernels, so ONNX Runtime runs such a graph in float32 from end to end. This rewrites it in
float32, with each value that was float16 cast there and back, which loses the same bits and overflows alike.
"""

import hashlib
import json
import sys
from pathlib import Path

import onnx
from onnx import TensorProto, helper


def round_to_half(file):
    model = onnx.load(file, load_external_data=False)
    halves: set[str] = set()
    nodes = []
    for node in model.graph.node:
        nodes.append(node)
        if node.op_type == "Cast":
            (target,) = node.attribute
            if is_half := target.i == TensorProto.FLOAT16:
                target.i = TensorProto.FLOAT
        else:
            is_half = not halves.isdisjoint(node.input)
        if is_half:
            for i, name in enumerate(list(node.output)):
                halves.add(name)
                node.output[i] = f"{name}.exact"
                nodes.append(helper.make_node("Cast", [f"{name}.exact"], [f"{name}.half"], to=TensorProto.FLOAT16))
                nodes.append(helper.make_node("Cast", [f"{name}.half"], [name], to=TensorProto.FLOAT))
    if not halves:
        sys.exit(f"{file} computes nothing in float16")
    graph = model.graph
    graph.CopyFrom(helper.make_graph(nodes, graph.name, graph.input, graph.output, graph.initializer))
    content = model.SerializeToString()
    file.write_bytes(content)
    return {"sha256": hashlib.sha256(content).hexdigest(), "size": len(content)}


manifest_file = Path(sys.argv[1]) / "manifest.json"
manifest = json.loads(manifest_file.read_text(encoding="utf-8"))
manifest["files"] |= {file.name: round_to_half(file) for file in manifest_file.parent.glob("*.fp16.onnx")}
manifest_file.write_text(json.dumps(manifest), encoding="utf-8")
