"""Every setting of a run: the paper's variants, and its values for its two data sets (section 4.3)."""

from dataclasses import dataclass, replace
from typing import Literal

from ..hub import CROSS_ENCODER, Pretrained

SIMILARITIES = ("dot", "cos", "l1", "l2", "jss")


@dataclass(frozen=True)
class Variant:
    title: str
    # What the first BERT reads beside the new question: the archived question, or that followed by its answer.
    pair: Literal["question", "concatenated"] | None
    # What is taken from the second: both questions' patterns over the answer, or the new one's pooled feature.
    bridge: Literal["patterns", "pooled"] | None = None
    merge: Literal["gate", "attention"] | None = None
    head: Literal["mlp", "linear"] = "mlp"


VARIANTS = {
    "match2": Variant("Match²", "question", "patterns", "gate"),
    "match2-q": Variant("Match²_Q", "question"),
    "match2-a": Variant("Match²_A", None, "patterns"),
    "match2-attn": Variant("Match²_attn", "question", "patterns", "attention"),
    "bert": Variant("Bert", "question", head="linear"),
    "bert-concat": Variant("Bert_concat", "concatenated", head="linear"),
    "bert-attn": Variant("Bert_attn", "question", "pooled", "attention", head="linear"),
}


@dataclass(frozen=True)
class Settings:
    """The defaults are the paper's."""

    question_tokens: int
    answer_tokens: int
    batch: int
    encoder: Pretrained = Pretrained("google-bert/bert-base-uncased", "main")  # noqa: RUF009
    variant: str = "match2"
    similarity: str = "dot"
    main_ratio: float = 0.6  # r
    learning_rate: float = 5e-5
    new_learning_rate: float = 5e-5  # for the layers that are not pretrained
    betas: tuple[float, float] = (0.9, 0.999)
    epsilon: float = 1e-6
    deviation: float = 0.2  # of the new layers' first weights

    # The paper gives none of these.
    steps: int = 50_000
    check_every: int = 2_500  # steps between the development checks that pick the model; 0 keeps the last
    irrelevant_share: float = 0.2  # of the instances, which get a sampled answer
    top_answers: int = 20  # K
    bert_dropout: float = 0.1
    train_embeddings: bool = True
    decay: bool = False  # of the learning rates, linearly to zero
    seed: int = 0


# A few thousand triples cannot teach a MiniLM to read pairs, so this starts from one that already does.
# RAdam takes about a fifth of its nominal step during a run this short, hence the high rates.
CPU = Settings(
    question_tokens=32,
    answer_tokens=48,
    batch=24,
    encoder=CROSS_ENCODER,
    learning_rate=4e-4,
    new_learning_rate=4e-3,
    deviation=0.02,
    steps=220,
    check_every=0,
    irrelevant_share=0.1,
    bert_dropout=0.0,
    train_embeddings=False,
    decay=True,
)

PRESETS = {
    "cqadupstack": Settings(question_tokens=24, answer_tokens=256, batch=32),
    "quoraqp-a": Settings(question_tokens=32, answer_tokens=100, batch=48),
    "cpu": CPU,
}

# A cross-encoder is Bert_concat with a classifier that is already trained.
FINE_TUNING = replace(CPU, variant="bert-concat", answer_tokens=64, new_learning_rate=CPU.learning_rate)


def keep_rate(step: int) -> float:
    return max(0.5, float(0.933 ** (step / 5000)))
