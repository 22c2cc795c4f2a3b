"""Says where each tensor of an encoder lies in a safetensors file, so that a graph can point at it."""

import json
import struct
from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np
from onnx import TensorProto

from ..hub import WEIGHTS_FILE, Pretrained

# By architecture, the values of each setting that its graph can follow. The first is the default.
REQUIRED_SETTINGS: dict[str, dict[str, list[Any]]] = {
    "bert": {"hidden_act": ["gelu"], "position_embedding_type": ["absolute"]},
    "modernbert": {
        "hidden_activation": ["gelu", "silu"],
        "attention_bias": [False],
        "mlp_bias": [False],
        "norm_bias": [False],
    },
}
TYPES = {"F32": TensorProto.FLOAT, "BF16": TensorProto.BFLOAT16}

Adapters = dict[str, tuple[np.ndarray, np.ndarray]]  # by a matrix's name, two factors whose product is added to it


class UnsupportedModelError(ValueError):
    pass


def encoder_config(pretrained: Pretrained, architectures: Collection[str] = REQUIRED_SETTINGS) -> dict[str, Any]:
    """Returns the model's configuration, if it is one that bundles can hold. It downloads no weights."""
    config: dict[str, Any] = json.loads(pretrained.file("config.json").read_text(encoding="utf-8"))
    name, architecture = pretrained.repository, config.get("model_type", "bert")
    if architecture not in architectures:
        supported = " or ".join(map(repr, architectures))
        raise UnsupportedModelError(f"{name} has model_type {architecture!r}; only {supported} is supported")
    for setting, values in REQUIRED_SETTINGS[architecture].items():
        if (found := config.setdefault(setting, values[0])) not in values:
            supported = " or ".join(map(repr, values))
            raise UnsupportedModelError(f"{name} has {setting} {found!r}; only {supported} is supported")
    return config


def bert_config(pretrained: Pretrained) -> dict[str, Any]:
    return encoder_config(pretrained, ["bert"])


class Weights:
    """The hub's own file, or a fine-tuned `file` of the same architecture whose names start with `prefix`."""

    def __init__(self, pretrained: Pretrained, file: Path | None = None, prefix: str = "") -> None:
        self.pretrained, self.config, self.prefix = pretrained, encoder_config(pretrained), prefix
        self.adapters: Adapters = {}
        self.fine_tuned = file is not None
        self.file = file or pretrained.file(WEIGHTS_FILE)
        with self.file.open("rb") as content:
            (header_size,) = struct.unpack("<Q", content.read(8))
            self._entries = json.loads(content.read(header_size))
        self._data_start = 8 + header_size

    def pointer(self, name: str) -> TensorProto:
        older = name.replace("LayerNorm.weight", "LayerNorm.gamma").replace("LayerNorm.bias", "LayerNorm.beta")
        spellings = (f"{self.prefix}{start}{end}" for start in ("", "bert.") for end in (name, older))
        entry = next((self._entries[key] for key in spellings if key in self._entries), None)
        if entry is None or entry["dtype"] not in TYPES:
            raise UnsupportedModelError(
                f"{self.pretrained.repository} has no float32 tensor {name} in its {WEIGHTS_FILE}"
            )
        start, end = entry["data_offsets"]
        tensor = TensorProto(name=name, data_type=TYPES[entry["dtype"]], dims=entry["shape"])
        tensor.data_location = TensorProto.EXTERNAL
        for key, value in {"location": WEIGHTS_FILE, "offset": self._data_start + start, "length": end - start}.items():
            tensor.external_data.add(key=key, value=str(value))
        return tensor
