"""Models that are measured, but are not built in."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from ..data.corpus import Corpus
from ..resume import fingerprint
from ..split.default_model import train_default
from ..split.model import Shape
from ..split.variants import Variant

WITHOUT_PATTERNS = "without-patterns"
SKIPPED_ROWS = 3  # the exit code of a command that finished all the same
# Each stands for several models, one for each archive that `match2 train` learns: what they start from, and the sets.
LEARNED = {
    "learned": ("match2", ("stackexchange-travel", "rust-issues")),
    "learned-multilingual": ("match2-multilingual", ("de-deepset-covid", "pt-aia-bde")),
}


def model_for(model: str, archive: str) -> str:
    return f"{model}-{archive}" if model in LEARNED else model


def learn_archives(model: str, match2: Path, home: Path, data: Path) -> None:
    """Trains on each archive without the benchmark's queries, and with no labels, unless this code did so before."""
    start, archives = LEARNED[model]
    package = Path(__file__).parents[1]
    sources = sorted(str(path) for part in ("data", "split", "export") for path in (package / part).rglob("*.py"))
    sources.append(str(package.parents[1] / "models" / start / "manifest.json"))
    corpus = Corpus(data)
    for archive in archives:
        rows = corpus.rows(archive, "archive")
        kept = home.parent / f"{model_for(model, archive)}-{fingerprint(rows, *sources)}"
        if not (kept / "manifest.json").exists():
            lines = (
                json.dumps({key: row.get(key) or "" for key in ("id", "question", "body", "answer")}) for row in rows
            )
            home.mkdir(parents=True, exist_ok=True)
            (file := home / "archive.jsonl").write_text("\n".join(lines), encoding="utf-8")
            command = [str(match2), "train", str(file), "--from", start, "--name", archive, "--out", str(kept)]
            code = subprocess.run(command, env=os.environ | {"MATCH2_HOME": str(home)}, check=False).returncode
            if code not in (0, SKIPPED_ROWS):
                raise OSError(f"match2 train failed on {archive}, with exit code {code}")
        shutil.copytree(kept, home / "models" / model_for(model, archive), dirs_exist_ok=True)


def install(model: str, home: Path, data: Path, training_work: Path) -> str:
    """Trains the ablation, or copies a bundle's folder, and returns the name that it is served under."""
    folder = home / "models" / Path(model).name
    if model == WITHOUT_PATTERNS:
        train_default(data, folder, training_work, range(3), Variant({}, shape=Shape(patterns=False)))
    elif folder.name != model:
        shutil.copytree(model, folder, dirs_exist_ok=True)
    return folder.name
