"""Cells and rows, the same whichever kind of file they came from."""

import dataclasses
import re
import unicodedata
from datetime import datetime
from decimal import Decimal
from typing import TypeAlias

_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff]")
_WORD = re.compile(r"[^\W_]+")


@dataclasses.dataclass(frozen=True)
class Uncomputed:
    """A formula that was saved without its result."""

    def __str__(self) -> str:
        return "=..."


Cell: TypeAlias = str | Decimal | datetime | Uncomputed


@dataclasses.dataclass(frozen=True)
class Row:
    number: int
    cells: list[Cell]

    def __getitem__(self, index: int | None) -> Cell:
        return self.cells[index] if index is not None and index < len(self.cells) else ""

    @property
    def is_empty(self) -> bool:
        return all(cell == "" for cell in self.cells)


def tidy(text: str) -> str:
    """Drop what cannot be seen in a cell, so that cells which look the same are the same."""
    return " ".join(unicodedata.normalize("NFKC", _INVISIBLE.sub("", text)).split())


def words(cell: Cell) -> list[str]:
    return _WORD.findall(str(cell).casefold())


def key(cell: Cell) -> str:
    """Return a name without its letter case, spaces and punctuation."""
    return "".join(words(cell))
