"""Turns a text into words, and words into segments and letter n-grams. onnx/internal/words does the same in Go."""

import re
import zlib
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

T = TypeVar("T")

MAIL_PREFIXES = re.compile(r"(?ia)^\s*(?:(?:re|fwd?|aw|wg|antw)(?:\[\d+\])? ?:(?:\s+|$))*(?:[(<\[]no subject[)>\]])?")
FORWARDED = re.compile(r"(?ia)^\s*.{0,40}\b(?:fwd?|wg) ?:|forwarded message")
QUOTED_MAIL = re.compile(
    r"(?ia)\n(?:on|am|le|el) (?=.*(?:\d{4},|\d:\d\d|@)).*(?:\n\S* ?)?"
    r"(?:wrote|schrieb .+|a écrit ?|escribió):\s*(?:\n>.*)+"
    r"|\n(?:-{2,} ?original message ?-{2,}|from: .+\nsent: .+\nto: )(?s:.*)"
)
# Everything but white space, control characters, and the zero-width space and byte order mark.
FIELD = re.compile("[^\x00-\x20\x7f-\xa0\u1680\u2000-\u200b\u2028\u2029\u202f\u205f\u3000\ufeff]+")
PUNCTUATION = ".,;:!?\"'()[]"
WORD_TOKENS = 6  # Longer runs are divided, such as a path, or a sentence in a script without spaces.


class Word(NamedTuple):
    text: str
    ids: Sequence[int]


def lower(text: str) -> str:
    """Maps each character to one character, whatever its neighbours, as Go does."""
    return text.lower() if text.isascii() else "".join(character.lower()[0] for character in text)


def clean(text: str) -> list[str]:
    """Returns the runs between white space, without mail prefixes and quoted mail."""
    if not FORWARDED.search(text):  # In a forwarded mail, the quoted part is the question.
        text = QUOTED_MAIL.sub(" ", text)
    fields = []
    for line in MAIL_PREFIXES.sub("", text).split("\n"):
        own = FIELD.findall(line)
        if sum(map(str.isupper, line)) > 4 * sum(map(str.islower, line)):
            own = [own[0][0] + lower(own[0][1:]), *map(lower, own[1:])]
        fields += own
    return fields


def divide(items: Sequence[T], most: int) -> list[Sequence[T]]:
    """Returns at most that many runs of nearly equal length."""
    count = min(most, len(items))
    return [items[i * len(items) // count : (i + 1) * len(items) // count] for i in range(count)]


def read_words(text: str, tokenize: Callable[[str], Sequence[int]], limit: int) -> list[Word]:
    """Returns as many whole words as have at most `limit` tokens."""
    words: list[Word] = []
    for field in clean(text):
        ids = tokenize(f" {field}" if words else field)
        parts = min(-(-len(ids) // WORD_TOKENS), len(field))
        for letters, own in zip(divide(field, parts), divide(ids, parts), strict=True):
            if (limit := limit - len(own)) < 0:
                return words
            words.append(Word(str(letters), own))
    return words


def hashed_ngrams(words: Iterable[Word], sizes: Sequence[int], width: int) -> np.ndarray:
    """Hashes the set of the words' n-grams, with signs, so that a cosine estimates the share that two sets share."""
    spaced = [f" {lower(word.text.strip(PUNCTUATION) or word.text)} " for word in words]
    grams = {text[i : i + size] for text in spaced for size in sizes for i in range(len(text) - size + 1)} - {" "}
    hashes = np.array([zlib.crc32(gram.encode()) for gram in grams], np.int64)
    counts = np.bincount(hashes % width, weights=1 - 2 * (hashes >> 31), minlength=width)
    return counts.clip(-127, 127).astype(np.int8)


def latin_share(words: Sequence[Word]) -> float:
    """The share of the letters and digits that are ASCII. It counts bytes, as a Chinese character says more."""
    text = "".join(filter(str.isalnum, "".join(word.text for word in words)))
    return len(text.encode("ascii", "ignore")) / max(1, len(text.encode()))
