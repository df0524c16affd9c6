"""Signs of life during a long import. tqdm's `disable=None` keeps them to terminals."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")

LONG_FILE_ROWS = 500
_PATIENCE_SECONDS = 0.5


def counter(rows: Iterable[T], stage: str) -> Iterable[T]:
    """Count rows whose number is not yet known, once they have taken a while."""
    return tqdm(rows, desc=stage, unit=" rows", disable=None, delay=_PATIENCE_SECONDS, leave=False)


def bar(rows: Sequence[T], stage: str) -> Iterable[T]:
    if len(rows) < LONG_FILE_ROWS:
        return rows
    return tqdm(rows, desc=stage, unit=" rows", disable=None, leave=False)


def waiting(message: str) -> AbstractContextManager[object]:
    return tqdm(desc=message, bar_format="{desc}", disable=None, leave=False)
