"""Writes a bundle: graphs, and the manifest through which the Go side knows them."""

import hashlib
import json
import shutil
from pathlib import Path
from typing import Any

import onnx

from ..hub import WEIGHTS_FILE
from .weights import Weights

FORMAT = 2


def describe(file: Path) -> dict[str, Any]:
    with file.open("rb") as content:
        return {"sha256": hashlib.file_digest(content, "sha256").hexdigest(), "size": file.stat().st_size}


def write_bundle(folder: Path, weights: Weights, graphs: dict[str, onnx.ModelProto], settings: dict[str, Any]) -> None:
    """Fine-tuned weights are copied into the bundle; the hub's own are only pinned. The manifest comes last."""
    pretrained, own, pinned = weights.pretrained, list(graphs), ["tokenizer.json"]
    folder.mkdir(parents=True, exist_ok=True)
    for name, graph in graphs.items():
        (folder / name).write_bytes(graph.SerializeToString())
    if weights.fine_tuned:
        # A server may have the old file mapped, so it is replaced rather than overwritten.
        shutil.copyfile(weights.file, folder / ".partial")
        (folder / ".partial").replace(folder / WEIGHTS_FILE)
    (own if weights.fine_tuned else pinned).insert(0, WEIGHTS_FILE)
    manifest = {
        "format": FORMAT,
        **settings,
        "files": {name: describe(folder / name) for name in own},
        "pretrained": {
            "repository": pretrained.repository,
            "revision": pretrained.revision,
            "files": {name: describe(pretrained.file(name)) for name in pinned},
        },
    }
    (folder / ".partial").write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")
    (folder / ".partial").replace(folder / "manifest.json")
