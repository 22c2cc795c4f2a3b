"""Models that the model card compares with, but that are not built in."""

import shutil
from pathlib import Path

from ..hub import LARGE_ENCODER
from ..split.baselines import export_cosines
from ..split.default_model import train_default
from ..split.encoder import QUESTION_CONFIG, Encoder
from ..split.encodings import Encodings
from ..split.model import Shape
from ..split.variants import Variant

WITHOUT_PATTERNS, LARGE_COSINE = EXTRA_MODELS = "without-patterns", "cosine-large"


def install(model: str, home: Path, data: Path, training_work: Path) -> str:
    """Makes an extra model, or copies a bundle's folder, and returns the name that it is served under."""
    folder = home / "models" / Path(model).name
    if model == WITHOUT_PATTERNS:
        train_default(data, folder, training_work, range(3), Variant({}, shape=Shape(patterns=False)))
    elif model == LARGE_COSINE:
        export_cosines(folder, {"question": Encodings(Encoder(LARGE_ENCODER, QUESTION_CONFIG), training_work)}, {})
    elif folder.name != model:
        shutil.copytree(model, folder, dirs_exist_ok=True)
    return folder.name
