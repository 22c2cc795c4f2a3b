"""The built-in Match² models. They share one recipe, and differ in their encoders."""

from dataclasses import dataclass, field, replace
from typing import Any

from ..hub import LARGE_ENCODER, MULTILINGUAL_ENCODER, QUESTION_ENCODER, SENTENCE_ENCODER, Pretrained
from .encoder import BRIDGE_CONFIG, Config
from .fit import Recipe
from .model import Shape


@dataclass(frozen=True)
class Variant:
    manifest: dict[str, Any]
    question: Pretrained = QUESTION_ENCODER
    bridge: Pretrained = SENTENCE_ENCODER
    bridge_config: Config = BRIDGE_CONFIG
    shape: Shape = field(default_factory=Shape)
    recipe: Recipe = field(default_factory=Recipe)
    foreign_sets: tuple[str, ...] = ()  # in other languages; they help choose and calibrate, and train nothing
    # Where encoding is slow, the top layers get only so many characters of each set's questions.
    characters: int | None = None


VARIANTS = {
    "match2": Variant({"languages": ["en"]}),
    "match2-large": Variant({"languages": ["en"], "onRequest": True}, question=LARGE_ENCODER, characters=40_000),
    "match2-multilingual": Variant(
        {"languages": ["*"], "onRequest": True},
        question=MULTILINGUAL_ENCODER,
        bridge=MULTILINGUAL_ENCODER,
        bridge_config=replace(BRIDGE_CONFIG, first_token=True, layers=(0, 12)),
        shape=Shape(latin_only=False),
        # Look-alikes are learned in English alone, and in other languages a synonym passes for one.
        recipe=Recipe(duplicate_weight=20, difference_restraint=2),
        foreign_sets=("de-deepset-covid", "pt-aia-bde"),
        characters=40_000,
    ),
}
