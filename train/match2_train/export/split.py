"""Exports split Match² as a bundle: one graph encodes a text, the other matches encoded texts."""

import json
import logging
import warnings
from dataclasses import asdict
from pathlib import Path
from typing import Any

import onnx
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save
from torch import Tensor, nn

from ..hub import Pretrained
from ..split.encoder import Config, Encoder
from ..split.evidence import Text, gather_evidence
from ..split.model import Match, Match2, Shape
from .bert_graph import IR_VERSION, OPSET
from .bundle import write_bundle
from .precisions import bert_graphs

ROLES = ("query", "question", "answer")
OUTPUTS = [*Match._fields, "query_pattern", "question_pattern", "pattern_similarity"]
EMBEDDING_TOKENS = 254  # with [CLS] and [SEP], the length the sentence encoder was published for
CHECKPOINT = "trained.safetensors"


def features(encoder: Encoder) -> list[dict[str, Any]]:
    """What the encoder graph gives for a text."""
    lower, upper = encoder.config.widths
    return [
        {"name": "lower", "width": lower, "perToken": True, "type": "int8"},
        {"name": "upper", "width": upper, "perToken": True, "type": "int8"},
        {"name": "norms", "width": 1, "perToken": True},
        {"name": "ids", "width": 1, "perToken": True},
        {"name": "pooled", "width": encoder.hidden},
    ]


class WholeModel(nn.Module):
    """Match2 over the plain tensors of a graph: for each role its features, then its mask."""

    def __init__(self, model: Match2) -> None:
        super().__init__()
        self.model = model

    def forward(self, tensors: list[Tensor]) -> tuple[Tensor, ...]:
        size = len(Text._fields)
        evidence, patterns = gather_evidence(*(Text(*tensors[i : i + size]) for i in range(0, len(tensors), size)))
        return *self.model(evidence), *patterns


def match_graph(model: Match2, encoder: Encoder) -> onnx.ModelProto:
    names, examples, shapes = [], [], []
    for i, role in enumerate(ROLES):
        rows, tokens = (1 if role == "query" else 3), 5 + 2 * i
        batch = {} if role == "query" else {0: torch.export.Dim.DYNAMIC}
        for feature in [*features(encoder), {"name": "mask", "perToken": True}]:
            per_token = feature.get("perToken", False)
            shape = [rows, *([tokens] if per_token else []), *([feature["width"]] if "width" in feature else [])]
            names.append(f"{role}_{feature['name']}")
            examples.append(torch.ones(shape, dtype=getattr(torch, feature.get("type", "float32"))))
            shapes.append(batch | ({1: torch.export.Dim.DYNAMIC} if per_token else {}))
    # The exporter warns of its own insides, and of packages that it could do without.
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            WholeModel(model).eval(),
            (examples,),
            input_names=names,
            output_names=OUTPUTS,
            dynamic_shapes=(shapes,),
            opset_version=OPSET,
            verbose=False,
        )
    assert program is not None
    graph: onnx.ModelProto = program.model_proto
    graph.ir_version = IR_VERSION
    # The exporter's notes hold stack traces, with the paths of the machine that ran it.
    inner = graph.graph
    parts: list[Any] = [graph, inner, *inner.node, *inner.input, *inner.output, *inner.value_info, *inner.initializer]
    for part in parts:
        part.ClearField("metadata_props")
    return graph


def export_split(folder: Path, encoder: Encoder, model: Match2, threshold: float, training: dict[str, Any]) -> None:
    config, longest = encoder.config, encoder.weights.config["max_position_embeddings"] - 2
    graphs = bert_graphs("encoder", encoder.weights, encoder.head) | {"match.onnx": match_graph(model, encoder)}
    limits = {"question": config.question_tokens, "answer": config.answer_tokens}
    settings = {
        "kind": "split",
        "description": f"Split Match2 on {encoder.pretrained.repository}",
        "threshold": threshold,
        "precision": "int8",
        "tokens": limits | {"embedding": min(EMBEDDING_TOKENS, longest)},
        "features": features(encoder),
        "training": training,
    }
    tensors = model.state_dict() | {f"bases.{i}": basis.half() for i, basis in enumerate(encoder.bases)}
    folder.mkdir(parents=True, exist_ok=True)
    described = json.dumps({"config": asdict(config), "shape": asdict(model.shape)})
    (folder / CHECKPOINT).write_bytes(save(tensors, {"settings": described}))
    write_bundle(folder, encoder.weights, graphs, settings)


def load_split(folder: Path) -> tuple[Encoder, Match2]:
    """Returns the PyTorch model that a bundle was exported from."""
    pretrained = json.loads((folder / "manifest.json").read_text(encoding="utf-8"))["pretrained"]
    with safe_open(folder / CHECKPOINT, "pt") as file:
        settings = json.loads((file.metadata() or {}).get("settings", "{}"))
    if not settings:
        raise ValueError(f"{folder} is a bundle of format 1, which can be served but not trained further")
    config: dict[str, Any] = {key: tuple(v) if isinstance(v, list) else v for key, v in settings["config"].items()}
    encoder = Encoder(Pretrained(pretrained["repository"], pretrained["revision"]), Config(**config))
    state, model = load_file(folder / CHECKPOINT), Match2(Shape(**settings["shape"]), encoder.hidden)
    encoder.bases = [state.pop(f"bases.{i}").float() for i in range(len(encoder.config.layers))]
    model.load_state_dict(state)
    return encoder, model.eval()
