"""Numbers, with either decimal mark and any thousands separator."""

import re
from collections.abc import Iterable
from decimal import Decimal

from reservation_credits.osc.sheets.cells import Cell
from reservation_credits.osc.sheets.conventions import Convention


def _number(mark: str, separator: str) -> re.Pattern[str]:
    # Groups of two before the last are the Indian way: 12,34,567.
    grouped = (
        rf"[1-9]\d{{0,2}}(?P<by>[{separator} '\u2019_])(?:(?:\d{{3}}(?P=by))*|(?:\d\d,)+)\d{{3}}"
    )
    return re.compile(
        rf"\+?(?=[{mark}]?\d)(?P<whole>{grouped}|\d*)"
        rf"(?:[{mark}](?P<fraction>\d*))?(?P<exponent>[eE][-+]?\d\d?)?",
        re.ASCII,
    )


_BY_MARK = {"point": _number(".", ","), "comma": _number(",", ".")}
_ROUND_THOUSANDS = {
    ",": ("point", re.compile(r"\d+,\d\d0")),
    ";": ("comma", re.compile(r"\d+\.\d\d0")),
}


def convention(cells: Iterable[Cell], decimal_mark: str | None) -> Convention[Decimal]:
    return Convention(
        cells,
        _readings,
        option="--decimal-mark",
        chosen=decimal_mark,
        expected="an amount, such as 500 or 1,250.5",
    )


def mark_implied(doubtful: Iterable[Cell], delimiter: str | None) -> str | None:
    """Return the decimal mark on which the delimiter and every doubtful amount agree.

    Either hint is weak alone. But commas part the cells where a point marks decimals, and
    nobody writes twelve hours as 12,000.
    """
    if delimiter not in _ROUND_THOUSANDS:
        return None
    mark, round_thousands = _ROUND_THOUSANDS[delimiter]
    return mark if all(round_thousands.fullmatch(str(cell)) for cell in doubtful) else None


def _readings(cell: Cell) -> dict[str, Decimal]:
    if isinstance(cell, Decimal):
        return dict.fromkeys(_BY_MARK, cell) if cell.is_finite() and cell >= 0 else {}
    return {
        mark: Decimal(
            f"0{re.sub('[^0-9]', '', match['whole'])}.{match['fraction'] or ''}"
            f"{match['exponent'] or ''}"
        )
        for mark, number in _BY_MARK.items()
        if (match := number.fullmatch(str(cell)))
    }
