"""The subcommands of match2-train that fine-tune BERT. PyTorch is imported only when one of them runs."""

import argparse
import math
import os
import sys
from collections.abc import Callable
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from ..hub import Pretrained
from .presets import FINE_TUNING, PRESETS, SIMILARITIES, VARIANTS, Settings
from .triples import read_triples

DATA_HELP = "the folder of question sets that docs/training.md describes, or a file of triples"


def number(kind: type, least: float, most: float = math.inf) -> Callable[[str], Any]:
    def parse(text: str) -> Any:
        try:
            if least <= (value := kind(text)) <= most and math.isfinite(value):
                return value
        except ValueError:
            pass
        span = f"of {least} or more" if most == math.inf else f"from {least} to {most}"
        raise argparse.ArgumentTypeError(f"it must be a {'whole ' * (kind is int)}number {span}")

    return parse


def installed(name: str) -> Path:
    """Returns the folder in which match2 looks for a model."""
    if home := os.environ.get("MATCH2_HOME"):
        return Path(home, "models", name)
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return (Path.home() / "Library/Caches" if sys.platform == "darwin" else cache) / "match2" / "models" / name


def add_settings(parser: argparse.ArgumentParser, second_task: bool = True) -> None:
    parser.add_argument(
        "--work", type=Path, default=Path(".build/train"), help="where a run keeps what it resumes from"
    )
    add = parser.add_argument_group(
        "settings", "Each replaces the preset's value; docs/joint.md lists those."
    ).add_argument
    add("--encoder", dest="repository", help="a BERT on the Hugging Face hub")
    add("--revision", help="its branch, tag or commit; the bundle pins the commit")
    add("--steps", type=number(int, 1))
    add("--batch", type=number(int, 1), help="triples in a step")
    add("--check-every", type=number(int, 0), help="steps between checks that pick the model; 0 keeps the last")
    add("--question-tokens", type=number(int, 8))
    add("--answer-tokens", type=number(int, 8))
    add("--learning-rate", type=number(float, 0), help="of the pretrained layers")
    add("--new-learning-rate", type=number(float, 0), help="of the others")
    add("--seed", type=number(int, 0, 2**32))
    if second_task:
        add("--main-ratio", type=number(float, 0, 1), help="r, the weight of the main task's loss")
        add("--irrelevant-share", type=number(float, 0, 1), help="of the triples, which get an irrelevant answer")
        add("--top-answers", type=number(int, 1), help="K, the BM25 hits from which that answer is drawn")


def add_bundle(parser: argparse.ArgumentParser, name: str) -> None:
    parser.add_argument("data", type=Path, help=DATA_HELP)
    parser.add_argument(
        "--out", type=Path, default=installed(name), help=f"the bundle's folder (default: $MATCH2_HOME/models/{name})"
    )
    parser.add_argument("--precision", choices=["int8", "fp32"], default="int8", help="on a CPU (default: int8)")


def add_commands(commands: Any) -> None:
    joint = commands.add_parser("joint", help="train Match² as published, or one of the paper's variants")
    add_bundle(joint, "match2-joint")
    joint.add_argument("--preset", choices=PRESETS, default="cpu", help="(default: cpu)")
    joint.add_argument("--variant", choices=VARIANTS, help="(default: match2)")
    joint.add_argument("--similarity", choices=SIMILARITIES, help="(default: dot)")
    add_settings(joint)
    joint.set_defaults(run=run_joint)

    table = commands.add_parser("paper-table", help="train and compare the paper's variants on a file of triples")
    table.add_argument("file", type=Path, help="JSON Lines, CSV or TSV: question, archived_question, answer, label")
    table.add_argument("--out", type=Path, default=Path("paper-table.md"), help="(default: paper-table.md)")
    table.add_argument("--preset", choices=PRESETS, default="cqadupstack", help="(default: cqadupstack)")
    table.add_argument("--variants", nargs="+", choices=VARIANTS, default=list(VARIANTS), help="(default: all)")
    table.add_argument(
        "--similarities",
        nargs="+",
        choices=SIMILARITIES,
        default=list(SIMILARITIES),
        help="a row of Match² for each; the other variants take the first (default: all)",
    )
    add_settings(table)
    table.set_defaults(run=run_table)

    tuned = commands.add_parser("fine-tune-cross-encoder", help="fine-tune a cross-encoder on the same data as joint")
    add_bundle(tuned, "cross-encoder-fine-tuned")
    add_settings(tuned, second_task=False)
    tuned.set_defaults(run=run_fine_tuning)


def settings_of(args: argparse.Namespace, preset: Settings) -> Settings:
    given = {field.name: value for field in fields(Settings) if (value := getattr(args, field.name, None)) is not None}
    if args.repository or args.revision:
        given["encoder"] = Pretrained(args.repository or preset.encoder.repository, args.revision or "main")
    return replace(preset, **given)


def run_joint(args: argparse.Namespace) -> None:
    from .train import checked, read_data, train_joint

    settings = checked(settings_of(args, PRESETS[args.preset]))
    train_joint(settings, read_data(args.data, args.work), args.out, args.work, args.precision)


def run_fine_tuning(args: argparse.Namespace) -> None:
    from .train import checked, fine_tune_cross_encoder, read_data

    settings = checked(settings_of(args, FINE_TUNING))
    fine_tune_cross_encoder(settings, read_data(args.data, args.work), args.out, args.work, args.precision)


def run_table(args: argparse.Namespace) -> None:
    splits = read_triples(args.file)
    if args.out.is_dir() or args.out.resolve() == args.file.resolve():
        raise ValueError(f"--out is {args.out}; it must name a file for the table")
    from .table import paper_table, rows_of
    from .train import checked

    rows = rows_of(settings_of(args, PRESETS[args.preset]), args.variants, args.similarities)
    rows = {title: checked(settings) for title, settings in rows.items()}
    for folder in (args.work, args.out.parent):
        folder.mkdir(parents=True, exist_ok=True)
    table = paper_table(rows, splits, args.work)
    args.out.write_text(table, encoding="utf-8")
    print(table, end="")
