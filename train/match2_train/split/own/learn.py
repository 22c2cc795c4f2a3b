"""Learns an archive's language twice over: as new word vectors, and as a change to the bridge encoder.

Word vectors pass over the whole archive many times in seconds, and learn its rare terms. The encoder knows grammar and
the world, but has time for only one pass. Each finds duplicates that the other misses.
"""

import random
from collections import Counter
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional as F

from ...progress import progress
from ...resume import fingerprint, remembered
from ..bag import Bag
from ..encoder import Encoder
from ..tuning import Batch, Tuning, contrastive_loss, tune, with_adapters
from .pairs import Tokenized, batch_of, varied_pair, whole_pair

BAG_WIDTH, BAG_TOKENS = 192, 20_000
SPARE_ROWS = 2048  # of random vectors, so that a token that the archive lacked still matches itself
BAG_BATCH, BAG_PASSES, MOST_BAG_STEPS = 512, 8, 600
BAG_LEARNING_RATE, BAG_COSINE_SCALE = 5e-3, 15

TUNING_BATCH, TUNING_TOKENS = 48, 56
NEIGHBOURS = 800
LABELLED_STEPS = 60
# Steps times the encoder's weights, which is about the time that it takes: 400 steps of MiniLM.
TUNING_BUDGET = 4.3e9


def learn(encoder: Encoder, threads: list[Tokenized], work: Path, seed: int) -> Encoder:
    """Returns the encoder with adapters and word vectors."""
    name = fingerprint((encoder.identity(), threads, seed), "split/own/learn.py", "split/own/pairs.py")
    bag = Bag(*remembered(work / f"words-{name}.pt", lambda: tuple(word_vectors(encoder, threads, seed))))
    # The lower layers stay, because the model finds typos and look-alikes with their output.
    tuning = Tuning(rank=32, learning_rate=8e-4, cosine_scale=20, frozen_layers=encoder.depth // 3)
    factors = tune(encoder, neighbour_batches(encoder, threads, bag, random.Random(seed)), tuning, work, seed)
    learned = with_adapters(encoder, factors, strength=1)
    learned.bag = bag
    return learned


def word_vectors(encoder: Encoder, threads: list[Tokenized], seed: int) -> Bag:
    """They start as the encoder's own embeddings, and count for more the fewer titles have them."""
    rng, embeddings = random.Random(seed), encoder.module.get_input_embeddings().weight.cpu()
    counts = Counter(i for t in threads for ids in (t.title, *t.details, *t.duplicates) for i in set(ids))
    tokens = [token for token, _ in counts.most_common(BAG_TOKENS)]
    rows = (len(tokens) + torch.arange(len(embeddings)) % SPARE_ROWS).int()
    rows[tokens] = torch.arange(len(tokens), dtype=torch.int32)
    special = [i for i, token in encoder.tokenizer.get_added_tokens_decoder().items() if token.special]
    rows[special] = len(tokens) + SPARE_ROWS  # of zeros

    centred = embeddings - embeddings.mean(0)
    known = centred[tokens] @ torch.linalg.eigh(centred.T @ centred).eigenvectors[:, -BAG_WIDTH:]
    spare = torch.randn(SPARE_ROWS + 1, known.shape[1], generator=torch.Generator().manual_seed(seed))
    vectors = F.normalize(torch.cat([known, spare]), dim=1).requires_grad_()
    titles = torch.bincount(rows[[i for thread in threads for i in set(thread.title)]], minlength=len(vectors))
    weights = ((len(threads) + 1) / (titles + 1)).log().clamp(max=8)[:, None] / 6
    weights[-1] = 0

    size = min(BAG_BATCH, len(threads))
    steps = min(MOST_BAG_STEPS, BAG_PASSES * sum(thread.pairs for thread in threads) // size)
    optimizer = torch.optim.Adam([vectors], fused=True)
    for step in progress(range(steps), "Learning word vectors"):
        optimizer.param_groups[0]["lr"] = BAG_LEARNING_RATE * min(1, 2 * (1 - step / steps))
        chosen = rng.sample(threads, size)
        batch = batch_of(chosen, [varied_pair(thread, rng) for thread in chosen])
        sums = F.normalize(Bag(rows, vectors * weights).sums([*batch.queries, *batch.targets]), dim=1)
        optimizer.zero_grad()
        contrastive_loss(sums[:size], sums[size:], batch.also_right, BAG_COSINE_SCALE).backward()
        optimizer.step()
    return Bag(rows, (vectors * weights).detach().half().float())


def neighbour_batches(encoder: Encoder, threads: list[Tokenized], bag: Bag, rng: random.Random) -> list[Batch]:
    """Each batch comes from the neighbourhood of one question, so that its wrong targets are hard to tell apart."""
    titles = F.normalize(bag.sums([thread.title for thread in threads]), dim=1)
    pairs = torch.tensor([thread.pairs for thread in threads])
    used, size = torch.zeros(len(threads)), min(TUNING_BATCH, len(threads))
    generator, (start, end) = torch.Generator().manual_seed(rng.getrandbits(32)), encoder.tokenizer.encode("").ids
    weights = sum(layer.weight.numel() for layer in encoder.module.modules() if isinstance(layer, torch.nn.Linear))

    labels = sum(len(thread.duplicates) for thread in threads)
    # A second pass over answers did harm, but a few labels teach nothing in the few steps that one pass takes.
    steps = int(min(TUNING_BUDGET / weights, max(1, int(pairs.sum()) / size, min(labels / 2, LABELLED_STEPS))))

    def least_used(among: Tensor, count: int) -> Tensor:
        return among[((used[among] + torch.rand(len(among), generator=generator)) / pairs[among]).argsort()[:count]]

    def framed(ids: list[int]) -> list[int]:
        return [start, *ids[:TUNING_TOKENS], end]

    batches = []
    for _ in range(steps):
        [centre] = titles[least_used(torch.arange(len(threads)), 1)]
        chosen = least_used((titles @ centre).topk(min(NEIGHBOURS, len(threads))).indices, size)
        used[chosen] += 1
        own = [threads[i] for i in chosen]
        drawn = (whole_pair(thread, rng) for thread in own)
        batches.append(batch_of(own, [(framed(query), framed(target)) for query, target in drawn]))
    return batches
