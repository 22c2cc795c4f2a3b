"""Writes a bundle: graphs, and the manifest through which the Go side knows them."""

import hashlib
import json
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import onnx

from ..hub import WEIGHTS_FILE
from .weights import Weights

FORMAT = 3


def describe(file: Path) -> dict[str, Any]:
    with file.open("rb") as content:
        return {"sha256": hashlib.file_digest(content, "sha256").hexdigest(), "size": file.stat().st_size}


def pinned(weights: Weights) -> dict[str, Any]:
    """Names the files that a bundle takes from the hub."""
    pretrained, names = (
        weights.pretrained,
        ["tokenizer.json"] if weights.fine_tuned else [WEIGHTS_FILE, "tokenizer.json"],
    )
    files = {name: describe(pretrained.file(name)) for name in names}
    return {"repository": pretrained.repository, "revision": pretrained.revision, "files": files}


def write_files(
    folder: Path, graphs: dict[str, onnx.ModelProto], manifest: dict[str, Any], present: Sequence[str] = ()
) -> None:
    """The manifest comes last, and pins the graphs and the files that are `present` already."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, graph in graphs.items():
        (folder / name).write_bytes(graph.SerializeToString())
    manifest = manifest | {"files": {name: describe(folder / name) for name in (*present, *graphs)}}
    (folder / ".partial").write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")
    (folder / ".partial").replace(folder / "manifest.json")


def write_bundle(
    folder: Path,
    weights: Weights,
    graphs: dict[str, onnx.ModelProto],
    encoders: dict[str, dict[str, Any]],
    settings: dict[str, Any],
) -> None:
    """Writes a bundle whose encoders share one set of weights. Fine-tuned ones are copied; the hub's are only pinned.

    `encoders` holds each encoder's precision and lengths, under the name of its graph.
    """
    if weights.fine_tuned:
        folder.mkdir(parents=True, exist_ok=True)
        # A server may have the old file mapped, so it is replaced rather than overwritten.
        shutil.copyfile(weights.file, folder / ".partial")
        (folder / ".partial").replace(folder / WEIGHTS_FILE)
    source = pinned(weights)
    entries = [{"name": name, "graph": f"{name}.onnx", **keys, "pretrained": source} for name, keys in encoders.items()]
    manifest = {"format": FORMAT, **settings, "encoders": entries}
    write_files(folder, graphs, manifest, [WEIGHTS_FILE] if weights.fine_tuned else [])
