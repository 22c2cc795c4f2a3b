"""Models that are measured, but are not built in."""

import shutil
from pathlib import Path

from ..split.default_model import train_default
from ..split.model import Shape
from ..split.variants import Variant

WITHOUT_PATTERNS = "without-patterns"


def install(model: str, home: Path, data: Path, training_work: Path) -> str:
    """Trains the ablation, or copies a bundle's folder, and returns the name that it is served under."""
    folder = home / "models" / Path(model).name
    if model == WITHOUT_PATTERNS:
        train_default(data, folder, training_work, range(3), Variant({}, shape=Shape(patterns=False)))
    elif folder.name != model:
        shutil.copytree(model, folder, dirs_exist_ok=True)
    return folder.name
