"""The match2-train command."""

import argparse
import logging
from dataclasses import replace
from pathlib import Path

from .export.cross_encoder import PAIR_TOKENS, export_cross_encoder
from .export.weights import Weights
from .hub import Pretrained
from .joint.commands import add_commands


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError("it must be a whole number of 1 or more")
    return int(text)


def run_default(args: argparse.Namespace) -> None:
    # PyTorch takes seconds to load, which --help and a mistyped flag should not wait for.
    from .split.default_model import export_baselines, train_default
    from .split.variants import VARIANTS

    seeds = range(args.seed, args.seed + args.seeds)
    if args.model not in VARIANTS:
        raise ValueError(f"there is no recipe for {args.model!r}; --model takes {', '.join(VARIANTS)}")
    variant = VARIANTS[args.model]
    shape = replace(variant.shape, patterns=not args.without_patterns)
    train_default(args.data, args.out, args.work, seeds, replace(variant, shape=shape))
    if args.baselines:
        export_baselines(args.data, args.baselines, args.work)


def run_archive(args: argparse.Namespace) -> None:
    from .split.own.train import train_own

    print(train_own(args.file, args.default, args.encoder, args.out, args.work, args.seed))


def run_cross_encoder(args: argparse.Namespace) -> None:
    export_cross_encoder(Weights(Pretrained.pinned(args.repository, args.revision)), args.out, args.tokens)


def parser() -> argparse.ArgumentParser:
    root = argparse.ArgumentParser("match2-train", description="Make bundles for match2 to serve.")
    commands = root.add_subparsers(required=True)

    default = commands.add_parser("default", help="train a built-in model from the public question sets")
    default.add_argument("data", type=Path, help="the folder of question sets that docs/training.md describes")
    default.add_argument("--out", type=Path, required=True, help="the bundle's folder")
    default.add_argument("--model", default="match2", help="match2, match2-multilingual or match2-large")
    default.add_argument(
        "--work", type=Path, default=Path(".build/train"), help="where a run keeps what it resumes from"
    )
    default.add_argument(
        "--seeds", type=positive, default=3, help="models to train; the best on development lists is kept"
    )
    default.add_argument("--seed", type=int, default=0, help="the first of them")
    default.add_argument("--without-patterns", action="store_true", help="leave out the pattern similarity tensor")
    default.add_argument("--baselines", type=Path, help="a folder for the bundles cosine and cosine-answer")
    default.set_defaults(run=run_default)

    own = commands.add_parser("archive", help="train on your own archive; `match2 train` runs this for you")
    own.add_argument("file", type=Path, help="JSON Lines, as `match2 import --dry-run` prints them")
    own.add_argument("--default", type=Path, required=True, help="the default model's bundle, to start from and beat")
    own.add_argument("--out", type=Path, required=True, help="the bundle's folder, written only if it is better")
    own.add_argument("--work", type=Path, required=True, help="where a run keeps what it resumes from")
    own.add_argument("--encoder", help="a BERT or ModernBERT on the Hugging Face hub, as NAME or NAME@REVISION")
    own.add_argument("--seed", type=int, default=0)
    own.set_defaults(run=run_archive)

    cross = commands.add_parser("cross-encoder", help="turn a BERT cross-encoder from the hub into a bundle")
    cross.add_argument("repository", help="such as cross-encoder/ms-marco-MiniLM-L6-v2")
    cross.add_argument("--out", type=Path, required=True, help="the bundle's folder, such as $MATCH2_HOME/models/NAME")
    cross.add_argument("--revision", default="main", help="a branch, tag or commit; the bundle pins its commit")
    cross.add_argument(
        "--tokens", type=positive, default=PAIR_TOKENS, help="where query and candidate together are cut"
    )
    cross.set_defaults(run=run_cross_encoder)

    add_commands(commands)
    return root


def main(arguments: list[str] | None = None) -> None:
    args = parser().parse_args(arguments)
    log = logging.getLogger(__package__)
    log.handlers = [logging.StreamHandler()]
    log.setLevel(logging.INFO)
    try:
        args.run(args)
    except (OSError, ValueError) as error:
        raise SystemExit(f"match2-train: {error}") from error
    except KeyboardInterrupt:
        raise SystemExit(130) from None
    if args.run is not run_archive:  # whose folder match2 train goes on to move
        log.info("wrote %s", args.out)
