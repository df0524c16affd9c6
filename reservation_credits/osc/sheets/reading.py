"""Reading a file of awards from start to finish."""

import dataclasses
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from reservation_credits.osc.sheets import amounts, limits, progress
from reservation_credits.osc.sheets.awards import Award, AwardReader, Choices, has_amount
from reservation_credits.osc.sheets.cells import Row, key
from reservation_credits.osc.sheets.faults import Faults, SheetError, located, quoted
from reservation_credits.osc.sheets.header import Header, Vocabulary
from reservation_credits.osc.sheets.opening import Sheet, open_sheet
from reservation_credits.osc.sheets.units import Units

_TOTAL = re.compile(r"\b(sub)?totals?\b|^sum\b", re.IGNORECASE)


@dataclasses.dataclass(frozen=True)
class Reading:
    awards: list[Award]
    #: What was left out or inferred.
    notes: list[str]


def read_awards(path: Path, unit_names: Iterable[str], choices: Choices) -> Reading:
    """Return every award in the file, or raise `SheetError` with all that is wrong with it."""
    vocabulary = Vocabulary(Units(unit_names), choices.read_as)
    sheet = open_sheet(path, vocabulary, choices.encoding, choices.worksheet)
    header = sheet.header
    notes = [f"Columns left out: {', '.join(header.ignored())}."] if header.ignored() else []
    rows = []
    for row in progress.counter(sheet.rows(), "Reading"):
        if reason := _reason_to_skip(row, header):
            notes.append(located(row.number, None, f"left out, since {reason}."))
        else:
            rows.append(row)

    faults = Faults()
    _check_widths(sheet, rows, faults)
    if not choices.decimal_mark:
        choices = dataclasses.replace(choices, decimal_mark=_infer_mark(sheet, rows, notes))
    reader = AwardReader(header, rows, vocabulary, choices)
    awards = [award for row in progress.bar(rows, "Checking") for award in reader.read(row, faults)]
    faults.raise_any()
    if not awards:
        raise SheetError(f"There is no award below the header in row {header.row.number}.")
    if len(awards) > limits.MOST_AWARDS:
        raise SheetError(f"The sheet has over {limits.MOST_AWARDS:,} awards. Import it in parts.")
    return Reading(awards, notes)


def _reason_to_skip(row: Row, header: Header) -> str | None:
    if all(key(row[index]) == key(header.row[index]) for index in header.used):
        return "it repeats the header"
    when = [row[header.fields["start"]], row[header.fields["end"]]]
    is_dated = any(has_amount(cell) and not _TOTAL.search(str(cell)) for cell in when)
    if not is_dated and any(_TOTAL.search(str(cell)) for cell in row.cells[: _label_width(header)]):
        return "it is a total"
    # With a column for each unit, a blank means no award. In a list of awards it is an oversight.
    is_listed = None in header.amounts.values() and (is_dated or row[header.fields["unit"]] != "")
    if not is_listed and not any(has_amount(row[index]) for index in header.amounts):
        return "it has no amount"
    return None


def _label_width(header: Header) -> int:
    """A total's label is in its project's place or left of its amounts, and not in a remark."""
    return max(header.fields["project"] + 1, min(header.amounts))


def _check_widths(sheet: Sheet, rows: Sequence[Row], faults: Faults) -> None:
    """Catch a delimiter outside quotation marks, as in 1,500, which shifts the cells after it."""
    if not sheet.table.delimiter:
        return
    width = len(sheet.header.row.cells)
    is_ragged = len({len(row.cells) for row in rows}) > 1
    for row in rows:
        if any(row.cells[width:]) or (is_ragged and len(row.cells) > width):
            faults.add(
                row.number,
                None,
                f"it has {len(row.cells)} cells and the header has {width}. "
                f"Put quotation marks around a value that holds {quoted(sheet.table.delimiter)}.",
            )
    faults.raise_any()


def _infer_mark(sheet: Sheet, rows: Sequence[Row], notes: list[str]) -> str | None:
    header = sheet.header
    convention = amounts.convention(header.amount_cells(rows), None)
    doubtful = [
        (row, index)
        for row in rows
        for index in header.amounts
        if convention.is_ambiguous(row[index])
    ]
    if not doubtful or convention.is_mixed:
        return None
    mark = amounts.mark_implied((row[index] for row, index in doubtful), sheet.table.delimiter)
    if mark:
        row, index = doubtful[0]
        value = convention.candidates(row[index])[mark]
        message = f"{quoted(row[index])} is read as {value}. --decimal-mark can say otherwise."
        notes.insert(0, located(row.number, header.label(index), message))
    return mark
