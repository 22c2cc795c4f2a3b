"""Writes an encoder's graph in each precision that is served, and runs one in ONNX Runtime."""

from collections.abc import Callable, Sequence

import numpy as np
import onnx
import onnxruntime

from .bert_graph import BertGraph
from .graph import INPUTS, EncoderGraph, Output
from .modernbert_graph import ModernBertGraph
from .weights import Weights

Head = Callable[[EncoderGraph], dict[str, Output]]
ARCHITECTURES: dict[str, type[EncoderGraph]] = {"bert": BertGraph, "modernbert": ModernBertGraph}
SUFFIXES = {"fp32": "", "int8": ".int8", "fp16": ".fp16"}
HEADROOM = 1.25  # over the largest input that the probes give

# Model-written. The large channels belong to the encoder, so almost any text shows them.
PROBES = (
    "How do I keep a job running after logout?",
    "Start it with nohup, or inside tmux. Then you can close the terminal (or lose the connection), and it goes on: "
    "`nohup ./run.sh > out.log 2>&1 &`. Vaccines are safe for most people, but ask your doctor if you have had a "
    "severe reaction in 2021.",
)


def layers(weights: Weights, precision: str = "fp32", tokens: bool = True) -> EncoderGraph:
    architecture = ARCHITECTURES[weights.config.get("model_type", "bert")]
    return architecture(weights, precision, dampers(weights) if precision == "int8" else {}, tokens)


def encoder_graph(weights: Weights, head: Head, precision: str, tokens: bool = True) -> onnx.ModelProto:
    """`tokens` is False for a head that reads only the first token of the last layer."""
    graph = layers(weights, precision, tokens)
    return graph.finish(head(graph))


def encoder_graphs(name: str, weights: Weights, head: Head, tokens: bool = True) -> dict[str, onnx.ModelProto]:
    """Returns NAME.onnx, NAME.int8.onnx and NAME.fp16.onnx."""
    return {f"{name}{end}.onnx": encoder_graph(weights, head, precision, tokens) for precision, end in SUFFIXES.items()}


def dampers(weights: Weights) -> dict[str, np.ndarray]:
    """Brings each product's input under 1, and most of all its largest channels, as SmoothQuant (Xiao et al. 2023)."""
    graph, tokenizer = layers(weights), weights.pretrained.tokenizer()
    outputs = {f"into {name}": Output(x, ["batch", "tokens", name]) for name, x in graph.product_inputs.items()}
    loaded = session(graph.finish(outputs), weights)
    runs = [loaded.run(None, single(tokenizer.encode(text).ids)) for text in PROBES]
    largest = (np.abs(np.concatenate(values, axis=1)[0]).max(0) for values in zip(*runs, strict=True))
    divisors = {}
    for name, sizes in zip(graph.product_inputs, largest, strict=True):
        damper = np.maximum(sizes / np.quantile(sizes, 0.9), 1) ** 0.75
        divisors[name] = (HEADROOM * (sizes / damper).max() * damper).astype(np.float32)
    return divisors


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
