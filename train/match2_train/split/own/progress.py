"""Shows how far the encoding is in a log too, where no bar can be drawn."""

import logging
import sys
from collections.abc import Iterable

from ..encodings import TEXTS_PER_FILE, Encodings

log = logging.getLogger(__name__)


def encode(encodings: Encodings, texts: Iterable[str], name: str) -> None:
    if sys.stderr.isatty():
        encodings.add(texts)
        return
    wanted = sorted(set(texts))
    for start in range(0, len(wanted), TEXTS_PER_FILE):
        if start:
            log.info("Encoded %d of %d %s", start, len(wanted), name)
        encodings.add(wanted[start : start + TEXTS_PER_FILE])
