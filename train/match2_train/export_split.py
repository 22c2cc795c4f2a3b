"""Exports split Match² as a bundle: one graph encodes a text, the other matches encoded texts."""

from pathlib import Path
from typing import Any

import onnx
import torch
from onnx import TensorProto
from safetensors.torch import load_file, save
from torch import Tensor, nn

from .bert_graph import IR_VERSION, OPSET, BertGraph
from .bundle import write_bundle
from .encoder import Encoder
from .hub import Pretrained
from .model import Config, Match, Match2, Project, Text

ROLES = ("query", "question", "answer")
EMBEDDING_TOKENS = 254  # with [CLS] and [SEP], the length the sentence encoder was published for
CHECKPOINT = "trained.safetensors"


def features(config: Config, hidden: int) -> list[dict[str, Any]]:
    """What the encoder graph gives for a text, in the order of Project's results."""
    layers = [{"name": f"layer{layer}", "width": config.token_width, "perToken": True} for layer in config.layers]
    return [*layers, {"name": "norm", "width": 1, "perToken": True}, {"name": "pooled", "width": hidden}]


def encoder_graph(pretrained: Pretrained, config: Config, project: Project) -> onnx.ModelProto:
    """BERT followed by Project.forward."""
    bert = BertGraph(pretrained)
    states = [bert.states[layer] for layer in config.layers]
    vectors = [
        bert.op("LpNormalization", bert.op("MatMul", state, bert.constant(basis.numpy())), axis=-1)
        for state, basis in zip(states, project.bases, strict=True)
    ]
    norms = bert.op("ReduceL2", states[-1], bert.constant([2]))
    mask = bert.op("Unsqueeze", bert.op("Cast", "attention_mask", to=TensorProto.FLOAT), bert.constant([1]))
    total = bert.op("Squeeze", bert.op("MatMul", mask, states[-1]), bert.constant([1]))
    values = [*vectors, norms, bert.op("LpNormalization", total, axis=-1)]
    return bert.finish(
        {
            feature["name"]: (value, ["batch", *(["tokens"] if feature.get("perToken") else []), feature["width"]])
            for feature, value in zip(features(config, project.bases.shape[1]), values, strict=True)
        }
    )


class FlatInputs(nn.Module):
    """Match2 over the plain tensors of a graph: for each role its features, then its mask."""

    def __init__(self, model: Match2) -> None:
        super().__init__()
        self.model = model

    def forward(self, tensors: list[Tensor]) -> tuple[Tensor, ...]:
        size = len(tensors) // len(ROLES)
        groups = (tensors[start : start + size] for start in range(0, len(tensors), size))
        texts = [Text(tuple(vectors), norms[..., 0], pooled, mask) for *vectors, norms, pooled, mask in groups]
        return tuple(self.model(*texts))


def match_graph(model: Match2, config: Config, hidden: int) -> onnx.ModelProto:
    names, examples, shapes = [], [], []
    for i, role in enumerate(ROLES):
        rows, tokens = (1 if role == "query" else 3), 5 + 2 * i
        batch = {} if role == "query" else {0: torch.export.Dim.DYNAMIC}
        for feature in [*features(config, hidden), {"name": "mask", "perToken": True}]:
            per_token = feature.get("perToken", False)
            shape = [rows, *([tokens] if per_token else []), *([feature["width"]] if "width" in feature else [])]
            names.append(f"{role}_{feature['name']}")
            examples.append(torch.rand(shape))
            shapes.append(batch | ({1: torch.export.Dim.DYNAMIC} if per_token else {}))
    program = torch.onnx.export(
        FlatInputs(model).eval(),
        (examples,),
        input_names=names,
        output_names=list(Match._fields),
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
    config, hidden = encoder.config, encoder.bert.config.hidden_size
    graphs = {
        "encoder.onnx": encoder_graph(encoder.pretrained, config, encoder.project),
        "match.onnx": match_graph(model, config, hidden),
    }
    settings = {
        "kind": "split",
        "description": f"Split Match2 on {encoder.pretrained.repository}",
        "threshold": threshold,
        "tokens": {"question": config.question_tokens, "answer": config.answer_tokens, "embedding": EMBEDDING_TOKENS},
        "features": features(config, hidden),
        "training": training,
    }
    write_bundle(folder, encoder.pretrained, graphs, settings)
    (folder / CHECKPOINT).write_bytes(save(model.state_dict() | {"bases": encoder.project.bases.contiguous()}))


def load_split(folder: Path, pretrained: Pretrained, config: Config) -> tuple[Encoder, Match2]:
    """Returns the PyTorch model that a bundle was exported from."""
    state = load_file(folder / CHECKPOINT)
    encoder, model = Encoder(pretrained, config), Match2(config)
    encoder.project.bases = state.pop("bases")
    model.load_state_dict(state)
    return encoder, model.eval()
