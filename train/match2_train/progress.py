"""Progress bars, with an estimate of the time left."""

import sys
from collections.abc import Iterable, Sequence
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")


def progress(steps: Sequence[T], title: str, done: int = 0) -> Iterable[T]:
    """Yields the steps after the first `done`. A log file gets the bar twice a minute."""
    interval = 0.5 if sys.stderr.isatty() else 30
    layout = "{desc}: {percentage:3.0f}%|{bar:20}| {elapsed} so far, {remaining} left"
    return tqdm(
        steps[done:], title, len(steps), initial=done, mininterval=interval, maxinterval=60, delay=2, bar_format=layout
    )
