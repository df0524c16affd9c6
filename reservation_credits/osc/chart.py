"""Free capacity over time, drawn as text."""

import dataclasses
import itertools
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

from reservation_credits.osc import text
from reservation_credits.osc.grid import ROUND_MINUTES, Grid

_GUTTER = 14
_FEWEST_COLUMNS = 20
_MOST_COLUMNS = 400
_TICK_SPACING = 7

Label = tuple[int, str]


@dataclasses.dataclass(frozen=True)
class Series:
    """How much of one thing is free in each step of a grid."""

    group: str
    name: str
    total: float
    free: Sequence[float]


@dataclasses.dataclass(frozen=True)
class Glyphs:
    none: str
    some: str
    all: str
    rule: str
    tick: str

    def bar(self, free: float, total: float) -> str:
        if free <= 0:
            return self.none
        if free >= total:
            return self.all
        return self.some[
            min(max(round(free / total * (len(self.some) + 1)), 1), len(self.some)) - 1
        ]


BLOCKS = Glyphs(none="x", some="▁▂▃▄▅▆▇", all="█", rule="─", tick="┬")
ASCII = Glyphs(none="x", some="_.:=", all="#", rule="-", tick="+")


def glyphs_for(encoding: str | None) -> Glyphs:
    try:
        BLOCKS.some.encode(encoding or "utf-8")
    except UnicodeEncodeError:
        return ASCII
    return BLOCKS


class Chart:
    def __init__(self, start: datetime, end: datetime, width: int, glyphs: Glyphs = BLOCKS) -> None:
        room = min(max(width - _GUTTER, _FEWEST_COLUMNS), _MOST_COLUMNS)
        self.grid = Grid.fitting(start, end, room)
        self._glyphs = glyphs
        self._step_width = room // len(self.grid)
        self._columns = self._step_width * len(self.grid)
        self._width = _GUTTER + room

    def draw(self, all_series: Iterable[Series]) -> list[str]:
        title = f"Free from {text.time(self.grid.start)} to {text.time(self.grid.end)}"
        lines = textwrap.wrap(title, self._width)
        for group, members in itertools.groupby(all_series, lambda series: series.group):
            lines += ["", *self._axis(group)]
            for series in members:
                lines += self._bars(series)
        return [line.rstrip() for line in (*lines, "", *self._legend())]

    def _axis(self, group: str) -> Iterator[str]:
        days, hours = self._day_labels(), self._hour_labels()
        yield from _beside(group, self._write(days))
        if hours:
            yield from _beside("", self._write(hours))
        ticks = {column for column, _ in hours or days}
        glyphs = self._glyphs
        yield from _beside(
            "", "".join(glyphs.tick if n in ticks else glyphs.rule for n in range(self._columns))
        )

    def _step_starts(self) -> list[tuple[int, datetime]]:
        return [(n * self._step_width, start) for n, (start, _) in enumerate(self.grid.steps())]

    def _day_labels(self) -> list[Label]:
        days = (self.grid.end - self.grid.start).days
        form = "{0:%a} {0.day}" if days <= 14 else "{0.day} {0:%b}" if days <= 366 else "{0:%b'%y}"
        labels: list[Label] = []
        for column, start in self._step_starts():
            is_clear = not labels or column - labels[-1][0] >= _TICK_SPACING
            if start.hour == start.minute == 0 and is_clear:
                labels.append((column, form.format(start)))
        if not labels or labels[0][0] >= _TICK_SPACING:
            labels.insert(0, (0, form.format(self.grid.start)))
        return labels

    def _hour_labels(self) -> list[Label]:
        step = self.grid.step_minutes
        for every in ROUND_MINUTES:
            if every % step == 0 and every // step * self._step_width >= _TICK_SPACING:
                return [
                    (column, f"{start:%H:%M}")
                    for column, start in self._step_starts()
                    if (start.hour * 60 + start.minute) % every == 0
                ]
        return []

    def _bars(self, series: Series) -> Iterator[str]:
        bars = (self._glyphs.bar(free, series.total) * self._step_width for free in series.free)
        yield from _beside(f"  {series.name}", "".join(bars))
        changes = [
            (n * self._step_width, str(text.rounded(free)))
            for n, free in enumerate(series.free)
            if n == 0 or free != series.free[n - 1]
        ]
        yield from _beside(f"  of {text.rounded(series.total)}", self._write(changes))

    def _write(self, labels: Sequence[Label]) -> str:
        """Write each label at its column, unless it would run into the next or off the edge."""
        line = ""
        edge = (self._width - _GUTTER + 1, "")
        for (column, label), (limit, _) in itertools.pairwise([*labels, edge]):
            if column + len(label) < limit:
                line = line.ljust(column) + label
        return line

    def _legend(self) -> list[str]:
        glyphs = self._glyphs
        key = f"{glyphs.none} none free   {glyphs.some} few to most   {glyphs.all} all free"
        step = text.duration(self.grid.step_minutes)
        note = f"Each step is {step}, and shows what can be booked for the whole of it."
        return textwrap.wrap(key, self._width) + textwrap.wrap(note, self._width)


def _beside(label: str, content: str) -> Iterator[str]:
    """Put a label in the gutter, or on a line of its own if it might not fit there."""
    label = text.printable(label)
    if len(label) >= _GUTTER or not label.isascii():
        yield label
        label = ""
    yield label.ljust(_GUTTER) + content
