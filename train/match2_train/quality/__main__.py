"""Rewrites the golden file of quality figures, so that a change in quality shows in a diff."""

import argparse
import json
import logging
from collections import defaultdict
from functools import partial
from itertools import groupby
from pathlib import Path
from statistics import mean

from ..resume import fingerprint, remembered
from ..split.variants import VARIANTS
from .extra_models import LEARNED, WITHOUT_PATTERNS, install, learn_archives, model_for
from .service import Service, serving
from .suites import NOISE, PAPER_CASES, RANDOM_ORDER, Suite
from .wordings import SHARES

SEARCH = "search"  # the order in which the candidates come
# Each run is a model, a suite and a condition.
RUNS = [
    *(("match2", suite, "plain") for suite in ("titles", "forums", "tickets", "pairs", "paper", *SHARES)),
    *(("match2", suite, "no answers") for suite in ("titles", "forums")),
    ("match2", "titles", "shuffled answers"),
    *(("match2", "forums", noise) for noise in NOISE),
    *((SEARCH, suite, "plain") for suite in ("titles", "forums", "tickets", "languages")),
    *(("match2-multilingual", "languages", condition) for condition in ("plain", "typos")),
    *((model, suite, "plain") for model in (WITHOUT_PATTERNS, "cosine-answer") for suite in ("titles", "forums")),
    ("learned", "forums", "plain"),
    ("learned-multilingual", "languages", "plain"),
    *((model, "titles", "plain") for model in ("cross-encoder", "match2-v1", "match2-large")),
]
log = logging.getLogger(__name__)

Figures = dict[str, dict[str, float]]  # by measure, and then by set


def scores_of(service: Service, model: str, suite: Suite, work: Path) -> dict[str, list[float]]:
    """Keeps each set's scores under the model's id, so that a run resumes, and a changed model is scored again."""
    lists = suite.lists
    if model == SEARCH:
        return {name: [-i for row in rows for i in range(len(row.labels))] for name, rows in lists.items()}

    def score(name: str) -> list[float]:
        log.info("scoring %s with %s", name, model)
        wordings = suite.wordings.get(name)
        return [score for row in lists[name] for score in service.scores(model_for(model, name), row, wordings)]

    def path(name: str) -> Path:
        key = service.model(model_for(model, name))["id"], lists[name], suite.wordings.get(name)
        return work / f"{fingerprint(key)}.pt"

    return {name: remembered(path(name), partial(score, name)) for name in lists}


def measure(service: Service, data: Path, work: Path, model: str, suite_name: str, condition: str) -> Figures:
    if suite_name == "paper":
        return {"score": {name: round(service.scores(model, row)[0], 2) for name, row in PAPER_CASES.items()}}
    suite, figures = Suite(data, suite_name, condition), defaultdict[str, dict[str, float]](dict)
    for name, scores in scores_of(service, model, suite, work).items():
        if model == SEARCH:
            measured = {"rank": suite.figures(name, scores, 0)["rank"]}
        else:
            measured = suite.figures(name, scores, service.model(model_for(model, name))["threshold"])
        if (model, suite_name, condition) == RUNS[0]:
            measured |= suite.calibration(name, scores)
        for measure_name, value in measured.items():
            figures[measure_name][name] = value
    return {name: with_means(sets) for name, sets in figures.items()}


def with_means(sets: dict[str, float]) -> dict[str, float]:
    means = {"mean": mean(sets.values())}
    if searched := RANDOM_ORDER in sets and [value for name, value in sets.items() if name != RANDOM_ORDER]:
        means["mean of searched sets"] = mean(searched)
    return {name: round(value, 1) for name, value in (means | sets).items()}


def main() -> None:
    parser = argparse.ArgumentParser("make quality", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of question sets that docs/training.md describes")
    parser.add_argument("--model", action="append", help="measure only this model, or the bundle in this ./folder")
    parser.add_argument("--golden", type=Path, default=Path("docs/quality.json"))
    parser.add_argument("--match2", type=Path, default=Path("bin/match2"), help="the program that serves")
    parser.add_argument("--work", type=Path, default=Path(".build"), help="where a run keeps what it resumes from")
    args = parser.parse_args()
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    runs = RUNS
    if args.model:
        runs = [run for m in args.model for run in [r for r in RUNS if r[0] == m] or [(m, "titles", "plain")]]
    golden = json.loads(args.golden.read_text(encoding="utf-8")) if args.golden.exists() else {}
    work = args.work / "quality"
    # One service for each model, whose cache then serves all of its runs.
    for model, own_runs in groupby(runs, key=lambda run: run[0]):
        if model in LEARNED:
            learn_archives(model, args.match2, work / "home", args.data)
        served = install(model, work / "home", args.data, args.work / "train")
        with serving(args.match2, work / "home", served if served in VARIANTS else None) as service:
            for _, suite, condition in own_runs:
                figures = measure(service, args.data, work, served, suite, condition)
                golden[name := f"{served}, {suite}, {condition}"] = figures
                print(name, {figure: sets.get("mean", sets) for figure, sets in figures.items()}, flush=True)
                args.golden.write_text(json.dumps(dict(sorted(golden.items())), indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    try:
        main()
    except (OSError, ValueError) as error:
        raise SystemExit(f"make quality: {error}") from error
