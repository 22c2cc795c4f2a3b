"""Keeps finished steps of a long run on disk, so that an interrupted run goes on from there."""

import hashlib
import logging
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar, cast

import torch

T = TypeVar("T")
log = logging.getLogger(__name__)


def fingerprint(settings: object, *sources: str) -> str:
    """Names a result after the settings and the files of this package that it comes from."""
    code = [Path(__file__).parent.joinpath(source).read_bytes() for source in sources]
    return hashlib.sha256(repr((settings, code)).encode()).hexdigest()[:12]


def save(value: object, path: Path) -> None:
    """Writes tensors and plain values, whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    torch.save(value, unfinished := path.with_suffix(".partial"))
    unfinished.replace(path)


def remembered(path: Path, compute: Callable[[], T]) -> T:
    """Computes a value unless an earlier run left it at `path`."""
    if path.exists():
        log.info("resuming with %s", path.name)
    else:
        save(compute(), path)
    return cast(T, torch.load(path))
