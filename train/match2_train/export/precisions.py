"""Writes a BERT graph in each precision that is served, and runs one in ONNX Runtime."""

from collections.abc import Callable, Sequence

import numpy as np
import onnx
import onnxruntime

from .bert_graph import INPUTS, BertGraph, HalfBertGraph, Int8BertGraph, Output
from .weights import Weights

Head = Callable[[BertGraph], dict[str, Output]]

# Model-written. The large channels belong to the encoder, so almost any text shows them.
PROBES = (
    "How do I keep a job running after logout?",
    "Start it with nohup, or inside tmux. Then you can close the terminal (or lose the connection), and it goes on: "
    "`nohup ./run.sh > out.log 2>&1 &`. Vaccines are safe for most people, but ask your doctor if you have had a "
    "severe reaction in 2021.",
)


def bert_graphs(name: str, weights: Weights, head: Head) -> dict[str, onnx.ModelProto]:
    """Returns NAME.onnx, NAME.int8.onnx and NAME.fp16.onnx."""
    berts = {
        f"{name}.onnx": BertGraph(weights),
        f"{name}.int8.onnx": Int8BertGraph(weights, dampers(weights)),
        f"{name}.fp16.onnx": HalfBertGraph(weights),
    }
    return {file: bert.finish(head(bert)) for file, bert in berts.items()}


def dampers(weights: Weights) -> dict[str, np.ndarray]:
    """Shrinks the largest tenth of each product's input channels, after SmoothQuant (Xiao et al. 2023)."""
    bert, tokenizer = BertGraph(weights), weights.pretrained.tokenizer()
    outputs = {f"into {name}": Output(x, ["batch", "tokens", name]) for name, x in bert.product_inputs.items()}
    graph = session(bert.finish(outputs), weights)
    runs = [graph.run(None, single(tokenizer.encode(text).ids)) for text in PROBES]
    largest = (np.abs(np.concatenate(values, axis=1)[0]).max(0) for values in zip(*runs, strict=True))
    return {
        name: (np.maximum(sizes / np.quantile(sizes, 0.9), 1) ** 0.75).astype(np.float32)
        for name, sizes in zip(bert.product_inputs, largest, strict=True)
    }


def single(ids: Sequence[int]) -> dict[str, np.ndarray]:
    """Returns a graph's inputs for one text."""
    row = np.array([ids], np.int64)
    return dict(zip(INPUTS, (row, np.zeros_like(row), np.ones_like(row)), strict=True))


def session(graph: onnx.ModelProto, weights: Weights) -> onnxruntime.InferenceSession:
    """Loads a graph to run on one thread at a time, as the server does."""
    # ONNX Runtime refuses a link that leaves its folder, and the hub's cache is made of such links.
    file, local = weights.file.resolve(), onnx.ModelProto.FromString(graph.SerializeToString())
    for tensor in local.graph.initializer:
        for entry in tensor.external_data:
            if entry.key == "location":
                entry.value = file.name
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.enable_mem_pattern, options.log_severity_level = 1, False, 3
    options.add_session_config_entry("session.model_external_initializers_file_folder_path", str(file.parent))
    return onnxruntime.InferenceSession(local.SerializeToString(), options, providers=["CPUExecutionProvider"])
