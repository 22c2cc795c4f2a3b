"""Exports split Match² and its baselines as bundles: graphs that encode a text, and one that matches encoded texts."""

import json
import logging
import warnings
from dataclasses import asdict
from pathlib import Path
from typing import Any

import onnx
import torch
from safetensors import safe_open
from safetensors.torch import load, save
from torch import Tensor, nn

from ..hub import Pretrained
from ..split.bag import Bag
from ..split.encoder import Config, Encoder
from ..split.model import Answer, Match, Match2, Question, Shape
from .bundle import pinned, write_files
from .graph import IR_VERSION, OPSET
from .precisions import encoder_graphs
from .stages import divided

FORMAT = 4  # the first that reads words and segments
OUTPUTS = [*Match._fields[:6], "passage"]
CHECKPOINT = "trained.safetensors"

Encoders = dict[str, Encoder]  # "question", and "bridge", which also reads answers
Inputs = dict[str, Tensor]  # of the match graph, named ROLE_ENCODER_FEATURE


class WholeModel(nn.Module):
    """Match2 over a graph's inputs."""

    def __init__(self, model: Match2) -> None:
        super().__init__()
        self.model = model

    def forward(self, inputs: Inputs) -> tuple[Tensor, ...]:
        def bridge(role: str, fields: tuple[str, ...]) -> dict[str, Tensor]:
            return {field: inputs[name] for field in fields if (name := f"{role}_bridge_{field}") in inputs}

        u, a = (
            Question(inputs[f"{role}_question_sentence"], **bridge(role, Question._fields))
            for role in ("query", "question")
        )
        match = self.model(u, a, Answer(**bridge("answer", Answer._fields)))
        passage = inputs["answer_bridge_offsets"].gather(1, match.best_span[:, None, None].expand(-1, 1, 2))
        return *match[:6], passage[:, 0]


def described(name: str, encoder: Encoder) -> dict[str, Any]:
    """An encoder's entry in the manifest."""
    config = encoder.config
    segments = config.question_segments if config.layers else 1
    answers = {
        "tokens": config.answer_tokens,
        "context": config.context_tokens,
        "segments": config.answer_segments,
        "features": encoder.features(of_answer=True),
    }
    return {
        "name": name,
        "graph": f"{name}.onnx",
        "precision": "int8",
        "questions": {"tokens": config.question_tokens, "segments": segments, "features": encoder.features()},
        **({"answers": answers} if name == "bridge" else {}),
        "pretrained": pinned(encoder.weights),
    }


def match_graph(module: nn.Module, encoders: list[dict[str, Any]], outputs: list[str]) -> onnx.ModelProto:
    examples, shapes = {}, {}
    for i, (role, reading) in enumerate([("query", "questions"), ("question", "questions"), ("answer", "answers")]):
        # The lengths differ, so that the exporter assumes nothing of them.
        rows, segments = (1 if role == "query" else 3), 11 + 2 * i
        batch = {} if role == "query" else {0: torch.export.Dim.DYNAMIC}
        for encoder in (encoder for encoder in encoders if reading in encoder):
            for feature in encoder[reading]["features"]:
                name, per_segment = f"{role}_{encoder['name']}_{feature['name']}", "perSegment" in feature
                shape = [rows, *([segments] if per_segment else []), feature["width"]]
                examples[name] = torch.ones(shape, dtype=getattr(torch, feature.get("type", "float32")))
                shapes[name] = batch | ({1: torch.export.Dim.DYNAMIC} if per_segment else {})
    # The exporter warns of its own insides, and of packages that it could do without.
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            module.eval(),
            kwargs={"inputs": examples},
            input_names=list(examples),
            output_names=outputs,
            dynamic_shapes={"inputs": shapes},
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


def export(folder: Path, encoders: Encoders, module: nn.Module, outputs: list[str], settings: dict[str, Any]) -> None:
    entries = [described(name, encoder) for name, encoder in encoders.items()]
    graphs = {"match.onnx": match_graph(module, entries, outputs)}
    if isinstance(module, WholeModel):
        graphs["compare.onnx"], graphs["match.onnx"] = divided(graphs["match.onnx"], {"query_question_sentence"})
    for name, encoder in encoders.items():
        graphs |= encoder_graphs(name, encoder.weights, encoder.head, encoder.config.reads_tokens)
    write_files(folder, graphs, {"format": FORMAT, **settings, "encoders": entries})


def export_split(folder: Path, encoders: Encoders, model: Match2, settings: dict[str, Any]) -> None:
    """`settings` are added to the manifest."""
    tensors = dict(model.state_dict())
    for name, encoder in encoders.items():
        tensors |= {f"{name}/bases/{i}": basis.half() for i, basis in enumerate(encoder.bases)}
        if encoder.bag:
            tensors |= {f"{name}/bag/rows": encoder.bag.rows, f"{name}/bag/vectors": encoder.bag.vectors.half()}
        for matrix, (up, down) in encoder.weights.adapters.items():
            tensors |= {f"{name}/up/{matrix}": torch.tensor(up), f"{name}/down/{matrix}": torch.tensor(down)}
    configs = {name: asdict(encoder.config) for name, encoder in encoders.items()}
    folder.mkdir(parents=True, exist_ok=True)
    metadata = {"settings": json.dumps({"encoders": configs, "shape": asdict(model.shape)})}
    (folder / CHECKPOINT).write_bytes(save(tensors, metadata))
    names = " and ".join(encoder.pretrained.repository for encoder in encoders.values())
    settings = {"kind": "split", "description": f"Split Match2 on {names}", **settings}
    export(folder, encoders, WholeModel(model), OUTPUTS, settings)


def load_split(folder: Path) -> tuple[Encoders, Match2]:
    """Returns the PyTorch model that a bundle was exported from."""
    manifest = json.loads((folder / "manifest.json").read_text(encoding="utf-8"))
    if manifest["format"] < FORMAT:
        raise ValueError(f"{folder} is a bundle of format {manifest['format']}, which can be served but not trained on")
    with safe_open(folder / CHECKPOINT, "pt") as file:
        settings = json.loads((file.metadata() or {})["settings"])
    # Not mapped from the file, whose tensors would change under an export into the same folder.
    state, encoders = load((folder / CHECKPOINT).read_bytes()), Encoders()

    def taken(prefix: str) -> dict[str, Tensor]:
        return {key.removeprefix(prefix): state.pop(key) for key in sorted(state) if key.startswith(prefix)}

    for entry in manifest["encoders"]:
        name, pretrained = entry["name"], Pretrained(entry["pretrained"]["repository"], entry["pretrained"]["revision"])
        config: dict[str, Any] = {
            k: tuple(v) if isinstance(v, list) else v for k, v in settings["encoders"][name].items()
        }
        ups, downs = taken(f"{name}/up/"), taken(f"{name}/down/")
        encoders[name] = Encoder(pretrained, Config(**config), {m: (ups[m].numpy(), downs[m].numpy()) for m in ups})
        encoders[name].bases = [basis.float() for basis in taken(f"{name}/bases/").values()]
        if bag := taken(f"{name}/bag/"):
            encoders[name].bag = Bag(bag["rows"], bag["vectors"].float())
    model = Match2(Shape(**settings["shape"]), encoders["bridge"].config.widths)
    model.load_state_dict(state)
    return encoders, model.eval()
