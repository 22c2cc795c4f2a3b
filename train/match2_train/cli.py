"""The match2-train command."""

import argparse
import logging
from pathlib import Path

from .default_model import train_default
from .export_cross_encoder import PAIR_TOKENS, export_cross_encoder
from .hub import Pretrained


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError("it must be a whole number of 1 or more")
    return int(text)


def parser() -> argparse.ArgumentParser:
    root = argparse.ArgumentParser("match2-train", description="Make bundles for match2 to serve.")
    commands = root.add_subparsers(required=True)

    default = commands.add_parser("default", help="train the default model from the public question sets")
    default.add_argument("data", type=Path, help="the folder of question sets that docs/training.md describes")
    default.add_argument("--out", type=Path, required=True, help="the bundle's folder")
    default.add_argument(
        "--work", type=Path, default=Path(".build/train"), help="where a run keeps what it resumes from"
    )
    default.add_argument(
        "--seeds", type=positive, default=3, help="models to train; the best on development lists is kept"
    )
    default.set_defaults(run=lambda args: train_default(args.data, args.out, args.work, args.seeds))

    cross = commands.add_parser("cross-encoder", help="turn a BERT cross-encoder from the hub into a bundle")
    cross.add_argument("repository", help="such as cross-encoder/ms-marco-MiniLM-L6-v2")
    cross.add_argument("--out", type=Path, required=True, help="the bundle's folder, such as $MATCH2_HOME/models/NAME")
    cross.add_argument("--revision", default="main", help="a branch, tag or commit; the bundle pins its commit")
    cross.add_argument(
        "--tokens", type=positive, default=PAIR_TOKENS, help="where query and candidate together are cut"
    )
    cross.set_defaults(
        run=lambda args: export_cross_encoder(Pretrained.pinned(args.repository, args.revision), args.out, args.tokens)
    )
    return root


def main(arguments: list[str] | None = None) -> None:
    args = parser().parse_args(arguments)
    log = logging.getLogger(__package__)
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    try:
        args.run(args)
    except (OSError, ValueError) as error:
        raise SystemExit(f"match2-train: {error}") from error
    log.info("wrote %s", args.out)
