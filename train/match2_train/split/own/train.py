"""From an archive to a verdict, and to a bundle if that is better than the default."""

import json
import logging
import random
from dataclasses import asdict
from pathlib import Path

import torch

from ...export.split import export_split, load_split
from ..encodings import Encodings
from ..evaluate import Scored, score
from ..examples import Texts
from ..model import Match2
from .archive import hold_back, read_sample
from .blend import Blender
from .encoders import align, chosen_encoders
from .learn import learn
from .lists import Judged, judged_lists, typical_lists
from .pairs import tokenized
from .verdict import FEWEST_CLUSTERS, Verdict, compare

FEWEST_QUERIES = 30
log = logging.getLogger(__name__)


def train_own(file: Path, default_bundle: Path, encoder_name: str | None, out: Path, work: Path, seed: int) -> str:
    """Returns the verdict, for people."""
    log.info("Holding back questions to test with")
    archive = hold_back(read_sample(file, seed))
    if not archive.documents:
        raise ValueError("the archive has no questions")
    if archive.unknown_labels:
        log.warning(
            "%d labels are left out: they name none of the %d questions in use",
            archive.unknown_labels,
            len(archive.documents),
        )
    default_encoders, default = load_split(default_bundle)
    encoders = chosen_encoders(encoder_name, default_encoders)
    default_texts = Texts(*(Encodings(default_encoders[name], work) for name in Texts._fields))
    lists = judged_lists(archive, default_texts.bridge.pooled, random.Random(seed))
    threads = tokenized(archive.training, encoders["bridge"])
    topics = len({row.cluster for row in lists})
    if len(lists) < FEWEST_QUERIES or min(topics, len(threads)) < FEWEST_CLUSTERS:
        return (
            f"Training cannot help with these {len(archive.documents)} questions: they give {len(lists)} held-back "
            f"queries about {topics} different things, too few to show a gain. It takes about 300 questions with "
            "titles, and answers or bodies, of their own; or 80 labelled duplicates of many different questions."
        )
    labels = sum(len(thread.duplicates) for thread in threads)
    device = "the GPU" if encoders["bridge"].device.type == "cuda" else "the CPU"
    log.info("Learning from %d questions and %d labelled duplicates, on %s", len(threads), labels, device)

    align(encoders["bridge"], default_encoders["bridge"], archive.documents)
    bridge = learn(encoders["bridge"], threads, work, seed)
    is_default = encoders["question"] is default_encoders["question"]
    texts = Texts(
        default_texts.question if is_default else Encodings(encoders["question"], work), Encodings(bridge, work)
    )

    log.info("Comparing with the default")
    typical = typical_lists(archive, default_texts.bridge.pooled)
    for each in (default_texts, texts):
        each.add(typical + [row.hits for row in lists])
    blender = Blender(default, default_texts, texts, typical)
    verdict = judge(lists, default, default_texts, blender)
    if verdict.better:
        log.info("Exporting the graphs")
        manifest = json.loads((default_bundle / "manifest.json").read_text(encoding="utf-8"))
        record = {"questions": len(threads), "labels": labels, "seed": seed, "heldBack": asdict(verdict)}
        settings = {"threshold": manifest["threshold"], "languages": manifest["languages"], "training": record}
        export_split(out, texts.encoders(), blender.blend([row.hits for row in lists]), settings)
    return str(verdict)


def judge(lists: list[Judged], default: Match2, default_texts: Texts, blender: Blender) -> Verdict:
    """Each half of the lists is scored with the weights that the other half chose."""
    lists = sorted(lists, key=lambda row: row.cluster)
    hits = [row.hits for row in lists]
    first, second = hits[: len(hits) // 2], hits[len(hits) // 2 :]
    logits = [
        score(blender.blend(other), blender.texts, own).logits for own, other in ((first, second), (second, first))
    ]
    theirs = score(default, default_texts, hits)
    unranked = Scored(torch.zeros_like(theirs.logits), hits)
    return compare(lists, [scored.ndcg10() for scored in (unranked, theirs, Scored(torch.cat(logits), hits))])
