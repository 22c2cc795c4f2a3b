"""Split Match², in the order of the paper's section 3. Its inputs are what encoder.py keeps of each text.

Shapes: B candidates; m and n words of the new and the archived question; s spans of the answer.
In a long question, a "word" is a run of several. Padding is zero.
"""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .encoder import unit

TINY = 1e-6
NO_MATCH = -10.0  # the logit of unrelated questions
# Training starts from the plain sum of two standardized cosines: the question encoder's, and this much of the
# bridge encoder's with the question and its answer.
BRIDGE_SHARE = 0.6


@dataclass(frozen=True)
class Shape:
    filters: int = 8
    width: int = 32
    archive: bool = False  # The bridge encoder has learned one archive, and has word vectors of it.
    patterns: bool = True  # False is the ablation
    latin_only: bool = True  # The encoders cannot read other scripts.


class Question(NamedTuple):
    """A batch of queries or of archived questions."""

    meaning: Tensor  # (B, H), from the question encoder; the rest is from the bridge encoder
    sentence: Tensor  # (B, H)
    upper: Tensor  # (B, words, D), each word in its context
    tokens: Tensor  # (B, words, 1), how many each word has
    lower: Tensor  # (B, words, D), close to the word itself
    letters: Tensor  # (B, words, L), hashed letters and letter pairs
    trigrams: Tensor  # (B, L), hashed
    latin: Tensor  # (B, 1), the share of letters that English has
    bag: Tensor | None = None  # (B, W), the sum of its tokens' vectors, in a model of one archive


class Answer(NamedTuple):
    """A batch of answers, each read after its question. All of a missing answer is zero."""

    sentence: Tensor  # (B, H), of the question and the answer together
    upper: Tensor  # (B, s, D)
    tokens: Tensor  # (B, s, 1)
    bag: Tensor | None = None


class Words(NamedTuple):
    """A question's words at unit length, and how much each counts."""

    upper: Tensor
    lower: Tensor
    letters: Tensor
    size: Tensor  # (B, words, 1), the logarithm of its tokens
    mask: Tensor  # (B, words, 1)
    weights: Tensor  # (B, words, 1), which sum to 1
    whole: Tensor  # (B, 1, D), their weighted mean


class Match(NamedTuple):
    logit: Tensor  # (B,)
    logit_without_answer: Tensor  # (B,)
    gate: Tensor  # (B,), the mean weight of the direct comparison
    query_pattern: Tensor  # (B, m, s)
    question_pattern: Tensor  # (B, n, s)
    pattern_similarity: Tensor  # (B, m, n)
    best_span: Tensor  # (B,), the index of the span that matches the query best
    by_meaning: Tensor  # (B, 2), the two logits before spelling and the difference count
    answer_fits: Tensor  # (B,), the probability that the answer belongs to its question
    correction: Tensor  # (B,), what the MLP adds to the sum of similarities
    difference: Tensor  # (B,), what the words in which the questions differ take from that sum
    spelling_logit: Tensor  # (B,), from letters alone: that the two are one text, but for typos


def cosine(x: Tensor, y: Tensor) -> Tensor:
    """Of unit vectors: (B, 1)."""
    return (x * y).flatten(1).sum(1, keepdim=True)


def best(matches: Tensor) -> Tensor:
    """Each row's best match. Padding is zero, so it cannot win a maximum that starts at zero."""
    return matches.amax(-1, keepdim=True).relu()


def weighted(values: Tensor, words: Words) -> Tensor:
    return (values * words.weights).sum(1)


def pivots(matches: Tensor, shared: Tensor) -> Tensor:
    """Finds words such as `to` in "string to date" and "date to string", around which others changed sides."""
    here, there = torch.arange(matches.shape[1]), matches.argmax(2, keepdim=True)
    before, before_there = here < here[:, None], there.mT < there
    after, after_there = here > here[:, None], there.mT > there
    return shared * best((before & after_there) * shared.mT) * best((after & before_there) * shared.mT)


class Standardize(nn.Module):
    """Shifts and scales each column to unit size, by the statistics of the first batch in training."""

    mean: Tensor
    scale: Tensor

    def __init__(self, columns: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(columns))
        self.register_buffer("scale", torch.zeros(columns))

    def forward(self, x: Tensor, present: Tensor) -> Tensor:
        if self.training and not self.scale.any() and len(seen := x.detach()[present[:, 0] > 0]) > 1:
            self.mean, self.scale = seen.mean(0), 1 / (seen.std(0) + 1e-3)
        return (x - self.mean) * self.scale * present


class WordWeights(nn.Module):
    """Learns which words matter. It starts from the length of their vectors, which is greatest for telling words."""

    def __init__(self, upper: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(upper, 16), nn.ReLU(), last := nn.Linear(16, 1, bias=False))
        nn.init.zeros_(last.weight)

    def forward(self, text: Question) -> Words:
        lengths = text.upper.float().norm(dim=2, keepdim=True)
        upper = text.upper.float() / (lengths + TINY)
        weights = lengths * text.tokens * (4 * self.layers(upper)).sigmoid()
        whole = unit(weights.mT @ upper)
        weights = weights / (weights.sum(1, keepdim=True) + TINY)
        size, mask = text.tokens.clamp(min=1).log(), text.tokens.clamp(max=1)
        return Words(upper, unit(text.lower), unit(text.letters), size, mask, weights, whole)


class WordDifference(nn.Module):
    """How much the words in which two questions differ matter: a typo or a synonym does not, an opposite does."""

    def __init__(self, shape: Shape, vectors: int) -> None:
        super().__init__()
        self.convolution = nn.Conv2d(4, shape.filters, 3, padding=1)
        self.from_matches = nn.Linear(shape.filters + 6, shape.width)
        self.from_new_words = nn.Sequential(nn.Dropout(0.2), nn.Linear(vectors, shape.width, bias=False))
        self.mlp = nn.Sequential(nn.Linear(2 * shape.width + 6, shape.width), nn.ReLU(), nn.Linear(shape.width, 1))

    def forward(self, x: Words, y: Words, matches: Tensor, shared: list[Tensor], numbers: list[Tensor]) -> Tensor:
        """`matches` is (B, 3, m, n), and `shared` says how far each word of either question is in the other."""
        both = (x.mask * y.mask.mT)[:, None]
        # A misspelt word has the letters of its match, but more tokens.
        sizes = (x.size - y.size.mT).abs()[:, None] * both
        maps = torch.cat([matches, self.convolution(torch.cat([matches, sizes], 1)).relu() * both], 1).relu()
        sides, left_over = [], []
        for words, own_maps, same in zip((x, y), (maps, maps.mT), shared, strict=True):
            turned = pivots(own_maps[:, 1], same)
            new = (1 - same + turned) * torch.cat([words.lower, words.upper], 2)
            own = torch.cat([words.size, words.weights], 2).expand(same.shape[0], -1, -1)
            each = self.from_matches(torch.cat([own_maps.amax(3).mT, 3 * turned, own], 2)) + self.from_new_words(new)
            sides.append((each.relu() * words.mask).amax(1))
            left_over.append(F.normalize(weighted(new, words), dim=1, eps=0.05))
        # A few different words decide only between questions that are otherwise the same.
        overlap = (weighted(shared[0], x) * weighted(shared[1], y)).detach()
        signs = [torch.minimum(*sides), torch.maximum(*sides), 3 * cosine(*left_over), 3 * overlap, *numbers]
        return (8 * overlap.square() * F.softplus(self.mlp(torch.cat(signs, 1))))[:, 0]


class DirectSimilarity(nn.Module):
    """Section 3.2: compares the two questions."""

    SIMILARITIES = 6

    def __init__(self, shape: Shape, vectors: int) -> None:
        super().__init__()
        self.standardize, self.difference = Standardize(self.SIMILARITIES), WordDifference(shape, vectors)
        self.compress = nn.Linear(self.SIMILARITIES + 2, shape.width)
        # The slopes and shifts of two logits: from the shared trigrams, and from the worst word's letters.
        self.spelling = nn.Parameter(torch.tensor([[2.0, 2.0], [-5.0, -11.0]]))

    def forward(self, u: Question, a: Question, x: Words, y: Words) -> tuple[Tensor, ...]:
        """Returns the standardized similarities, the difference, the spelling logit, and the vector for the gate."""
        upper, lower, letters = x.upper @ y.upper.mT, x.lower @ y.lower.mT, x.letters @ y.letters.mT  # (B, m, n)
        matches, same_word = torch.stack([upper, lower, letters], 1), torch.maximum(lower, letters)
        shared = [best(same_word).square(), best(same_word.mT).square()]
        whole = (u.meaning, a.meaning), (u.sentence, a.sentence), (u.trigrams, a.trigrams), (x.whole, y.whole)
        similarities = [*(cosine(unit(p), unit(q)) for p, q in whole), weighted(shared[0], x), weighted(shared[1], y)]
        standard = self.standardize(torch.cat(similarities, 1), torch.ones_like(similarities[0]))
        lengths = [words.mask.sum(1).log1p().expand_as(similarities[0]) for words in (x, y)]
        difference = self.difference(x, y, matches, shared, [*lengths, standard[:, :2] / 2])
        # Two texts are one but for typos if they share most trigrams, and each word has most of another's letters.
        worst = [(best(m) + 1 - words.mask).amin(1) for m, words in ((letters, x), (letters.mT, y))]
        signs = torch.cat([standard[:, 2:3], 10 * torch.minimum(*worst)], 1)
        spelling = (signs * self.spelling[0] + self.spelling[1]).amin(1)
        return standard, difference, spelling, self.compress(torch.cat([standard / 2, *lengths], 1)).tanh()


class MatchingOverMatching(nn.Module):
    """Section 3.3: each question's pattern over the answer's spans, and the similarity of the two patterns."""

    SIMILARITIES = 6

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.patterns = shape.patterns
        self.standardize, self.standardize_signs = Standardize(self.SIMILARITIES), Standardize(4)
        self.compress = nn.Linear(self.SIMILARITIES + 4, shape.width)
        self.fits = nn.Sequential(nn.Linear(4, 8), nn.Tanh(), nn.Linear(8, 1), nn.Sigmoid())

    def forward(self, u: Question, a: Question, answer: Answer, x: Words, y: Words) -> tuple[Tensor, ...]:
        spans, mask = unit(answer.upper), answer.tokens.clamp(max=1).mT  # (B, s, D), (B, 1, s)
        count, answered = mask.sum(2, keepdim=True), mask.amax(2)

        def pattern(rows: Tensor) -> tuple[Tensor, Tensor]:
            """The rows' cosines with the spans, and those centred at unit length, whose products are correlations."""
            cosines = rows @ spans.mT
            centred = (cosines - cosines.sum(2, keepdim=True) / count.clamp(min=1)) * mask
            return cosines, F.normalize(centred, dim=2, eps=0.05)

        # Matching patterns (3.3.1), of each word and of each whole question
        (pu, shape_u), (pa, shape_a) = pattern(x.upper), pattern(y.upper)
        (whole_u, whole_shape_u), (whole_a, whole_shape_a) = pattern(x.whole), pattern(y.whole)

        # Pattern similarity (3.3.2)
        similarity = shape_u @ shape_a.mT  # (B, m, n)
        compared = [cosine(whole_shape_u, whole_shape_a), weighted(best(similarity), x)]
        compared = [value * self.patterns for value in compared]

        # The question against its answer (3.5). It does not depend on the query.
        thread = unit(answer.sentence)
        related = [cosine(unit(a.sentence), thread), best(whole_a)[:, 0], weighted(best(pa), y), y.mask.sum(1).log1p()]
        signs = self.standardize_signs(torch.cat(related, 1), answered)

        # Compression (3.3.3)
        with_answer = [cosine(unit(u.sentence), thread), best(whole_u)[:, 0], weighted(best(pu), x), related[0]]
        standard = self.standardize(torch.cat(with_answer + compared, 1), answered)
        vector = self.compress(torch.cat([standard, signs], 1) / 2).tanh()
        # The plain mean of the query's tokens finds the right span more often than the learned weights do.
        best_span = (unit(u.tokens.mT @ u.upper.float()) @ spans.mT + 2 * mask)[:, 0].argmax(1)
        return standard, vector, answered * self.fits(signs), pu, pa, similarity, best_span


class ArchiveSimilarity(nn.Module):
    """What a model of one archive adds: the cosines of its tuned encoder, and of its word vectors."""

    weights: Tensor
    rescale: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.standardize, self.standardize_answers = Standardize(2), Standardize(2)
        self.register_buffer("weights", torch.zeros(2))
        self.register_buffer("rescale", torch.tensor([1.0, 0.0]))  # a slope and a shift, back to the default's scale

    def forward(
        self, by_meaning: Tensor, u: Question, a: Question, answer: Answer, fits: Tensor, difference: Tensor
    ) -> Tensor:
        def cosines(other: Question | Answer) -> Tensor:
            assert u.bag is not None
            assert other.bag is not None
            return torch.cat([cosine(unit(u.sentence), unit(other.sentence)), cosine(unit(u.bag), unit(other.bag))], 1)

        direct = self.standardize(cosines(a), torch.ones_like(fits))
        bridged = self.standardize_answers(cosines(answer), answer.tokens.clamp(max=1).amax(1))
        added: Tensor = torch.stack([direct + fits * (bridged - direct) / 2, direct], 1) @ self.weights
        # These cosines reward shared words, so they must not lift a look-alike, which shares all but one.
        added = added * (-difference[:, None]).exp()
        return self.rescale[0] * (by_meaning + added) + self.rescale[1]


class Match2(nn.Module):
    calibration: Tensor

    def __init__(self, shape: Shape, widths: tuple[int, ...]) -> None:
        """`widths` are those of the bridge encoder's lower and upper vectors."""
        super().__init__()
        self.shape, width = shape, shape.width
        self.archive = ArchiveSimilarity() if shape.archive else None
        self.words = WordWeights(widths[1])
        self.direct, self.bridge = DirectSimilarity(shape, sum(widths)), MatchingOverMatching(shape)
        self.reset, self.update, self.candidate = (nn.Linear(2 * width, width, bias=False) for _ in range(3))
        self.mlp = nn.Sequential(nn.Linear(width, width), nn.ReLU(), last := nn.Linear(width, 1, bias=False))
        nn.init.zeros_(last.weight)
        # Changes to the plain sum's weights: of the direct similarities, and of all when there is an answer.
        self.direct_weights = nn.Parameter(torch.zeros(DirectSimilarity.SIMILARITIES))
        self.bridge_weights = nn.Parameter(torch.zeros(MatchingOverMatching.SIMILARITIES))
        self.bias = nn.Parameter(torch.tensor(-2.5))
        self.register_buffer("calibration", torch.tensor([1.0, 0.0]))  # the logit's slope and shift

    def forward(self, u: Question, a: Question, answer: Answer) -> Match:
        """Compares new questions u (one, or one for each candidate) with archived questions a."""
        x, y = self.words(u), self.words(a)
        direct, difference, spelling, v_q = self.direct(u, a, x, y)
        bridge, v_a, fits, pu, pa, similarity, best_span = self.bridge(u, a, answer, x, y)

        # The gate (3.4). The less an answer fits its question, the less it counts. With none, z is 1.
        both = torch.cat([v_a, v_q], 1)
        r = self.reset(both).sigmoid()
        z = 1 - fits * (1 - self.update(both).sigmoid())
        v = z * v_q + (1 - z) * self.candidate(torch.cat([v_a, r * v_q], 1)).tanh()

        # The score: a weighted sum of the similarities, and the MLP's correction
        of_questions = direct[:, 0] + BRIDGE_SHARE * direct[:, 1] + direct @ self.direct_weights + self.bias
        of_answer = BRIDGE_SHARE * (bridge[:, 0] - direct[:, 1]) + bridge @ self.bridge_weights
        correction = self.mlp(v)[:, 0]
        by_meaning = of_questions[:, None] + torch.stack([fits[:, 0] * of_answer + correction, self.mlp(v_q)[:, 0]], 1)
        if self.archive:
            by_meaning = self.archive(by_meaning, u, a, answer, fits, difference)

        meaning = by_meaning
        if self.shape.latin_only:
            # An encoder gives similar vectors to all text that it cannot read, which says nothing of their meaning.
            meaning = NO_MATCH + torch.maximum(u.latin, a.latin).square() * (by_meaning - NO_MATCH)

        # Questions match by meaning or by spelling, unless they differ in a word that matters.
        spelt = spelling.detach()[:, None]  # It has a loss of its own.
        logits = meaning + spelt.sigmoid() * (spelt - meaning).relu() - difference[:, None]
        logit, without_answer = (self.calibration[0] * logits + self.calibration[1]).unbind(1)
        for_training = by_meaning, fits[:, 0], correction, difference, spelling
        return Match(logit, without_answer, z.mean(1), pu, pa, similarity, best_span, *for_training)
