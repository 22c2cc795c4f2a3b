"""Writes a bundle: graphs, and the manifest through which the Go side knows them."""

import hashlib
import json
from pathlib import Path
from typing import Any

import onnx

from .hub import WEIGHTS_FILE, Pretrained

FORMAT = 1


def describe(content: bytes) -> dict[str, Any]:
    return {"sha256": hashlib.sha256(content).hexdigest(), "size": len(content)}


def write_bundle(
    folder: Path, pretrained: Pretrained, graphs: dict[str, onnx.ModelProto], settings: dict[str, Any]
) -> None:
    files = {name: graph.SerializeToString() for name, graph in graphs.items()}
    manifest = {
        "format": FORMAT,
        **settings,
        "files": {name: describe(content) for name, content in files.items()},
        "pretrained": {
            "repository": pretrained.repository,
            "revision": pretrained.revision,
            "files": {name: describe(pretrained.file(name).read_bytes()) for name in (WEIGHTS_FILE, "tokenizer.json")},
        },
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)
    (folder / "manifest.json").write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")
