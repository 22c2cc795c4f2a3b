"""Trains and scores. A run that is stopped goes on from its last checkpoint, and ends with the same weights."""

import logging
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import mean
from typing import Any

import torch
from torch import Tensor
from tqdm import tqdm

from ..resume import save
from ..split.encoder import best_device
from .model import Match2, Tokens, multitask_loss
from .presets import VARIANTS, Settings, keep_rate
from .sampling import Groups, Instance, batches
from .triples import Triple

CHECKPOINT_SECONDS = 300
log = logging.getLogger(__name__)


class Cutter:
    """Tokenizes and cuts texts as the server does."""

    def __init__(self, settings: Settings) -> None:
        self.settings, self.tokenizer = settings, settings.encoder.tokenizer()

    def __call__(self, triple: Triple) -> Tokens:
        query, question, answer = (self.tokenizer.encode(text, add_special_tokens=False).ids for text in triple[:3])
        unknown, limit = self.tokenizer.encode("[UNK]", add_special_tokens=False).ids, self.settings.question_tokens
        query, question = query or unknown, question or unknown
        if not answer and not VARIANTS[self.settings.variant].pair:
            answer = question  # Match²_A has nothing else to go on
        return Tokens(query[:limit], question[:limit], answer[: self.settings.answer_tokens])


def new_model(settings: Settings) -> Match2:
    torch.manual_seed(settings.seed)
    return Match2(settings).to(best_device())


@torch.no_grad()
def score(model: Match2, triples: Sequence[Triple]) -> Tensor:
    """Returns the logits of y^q."""
    cut, size = Cutter(model.settings), model.settings.batch
    model.eval()
    starts = tqdm(range(0, len(triples), size), "scoring", leave=False, disable=None)
    return torch.cat([model([cut(triple) for triple in triples[i : i + size]]).duplicate.cpu() for i in starts])


def optimizer_of(model: Match2) -> torch.optim.Optimizer:
    settings = model.settings
    rates = [settings.learning_rate, settings.new_learning_rate]
    groups: list[dict[str, Any]] = [{"params": [], "lr": rate, "peak": rate} for rate in rates]
    for name, parameter in model.named_parameters():
        if "word_embeddings" in name and not settings.train_embeddings:
            parameter.requires_grad = False
        else:
            groups[not name.startswith(("bert.", "bridge."))]["params"].append(parameter)
    return torch.optim.RAdam(groups, betas=settings.betas, eps=settings.epsilon)


def train_step(model: Match2, optimizer: torch.optim.Optimizer, cut: Cutter, batch: list[Instance], step: int) -> float:
    settings = model.settings
    torch.manual_seed(hash((settings.seed, step)))  # so that a resumed run drops the same units
    for group in optimizer.param_groups:
        group["lr"] = group["peak"] * (1 - settings.decay * step / settings.steps)
    logits = model.train()([cut(instance.triple) for instance in batch], keep_rate(step))
    targets = logits.duplicate.new_tensor([(i.triple.label, i.answers_query, i.answers_question, i.r) for i in batch]).T
    loss = multitask_loss(logits, targets[:3], targets[3])
    if not loss.isfinite():
        raise ValueError(f"the loss is not a number at step {step + 1}; try a lower --learning-rate")
    optimizer.zero_grad()
    loss.backward()
    torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
    optimizer.step()
    return loss.item()


def fit(model: Match2, training: dict[str, Groups], development: list[Triple], checkpoint: Path) -> dict[str, Any]:
    """Leaves the model at its best development accuracy, or without checks at its last step. Returns what it took."""
    settings, optimizer, cut = model.settings, optimizer_of(model), Cutter(model.settings)
    run: dict[str, Any] = {"steps": 0, "keptStep": 0, "accuracy": -1.0, "cpuSeconds": 0.0}
    best = model.state_dict()
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location="cpu")
        run, best = saved["run"], saved["best"] or best
        log.info("resuming after step %d of %d", run["steps"], settings.steps)
        if run["steps"] < settings.steps:
            model.load_state_dict(saved["model"])
            optimizer.load_state_dict(saved["optimizer"])
    start, losses, saved_at = run["steps"], [], time.monotonic()
    steps = tqdm(batches(training, settings, start), settings.variant, settings.steps, initial=start, disable=None)
    for step, batch in enumerate(steps, start + 1):
        began, last = time.process_time(), step == settings.steps
        losses.append(train_step(model, optimizer, cut, batch, step - 1))
        run |= {"steps": step, "cpuSeconds": run["cpuSeconds"] + time.process_time() - began}
        if last or step % max(1, settings.steps // 10) == 0:
            log.info("step %d of %d: loss %.3f", step, settings.steps, mean(losses))
            losses.clear()
        if settings.check_every and (last or step % settings.check_every == 0):
            accepted = (score(model, development) >= 0).tolist()
            accuracy = mean(guess == triple.label for guess, triple in zip(accepted, development, strict=True))
            log.info("step %d: development accuracy %.2f", step, 100 * accuracy)
            if accuracy > run["accuracy"]:
                run |= {"accuracy": accuracy, "keptStep": step}
                best = {name: tensor.to("cpu", copy=True) for name, tensor in model.state_dict().items()}
        elif last:
            run["keptStep"], best = step, model.state_dict()
        if last or time.monotonic() - saved_at >= CHECKPOINT_SECONDS:
            unfinished = {} if last else {"model": model.state_dict(), "optimizer": optimizer.state_dict()}
            save({"run": run, "best": best if run["keptStep"] else None, **unfinished}, checkpoint)
            saved_at = time.monotonic()
    model.load_state_dict(best)
    model.eval()
    return {
        "examples": settings.steps * settings.batch,
        "keptStep": run["keptStep"],
        "cpuSeconds": round(run["cpuSeconds"]),
    }
