"""Sample sheets. They are saved in different ways, and all hold the same awards."""

import csv
from datetime import date
from pathlib import Path

import openpyxl

FOLDER = Path(__file__).parent
CLEAN = FOLDER / "clean.csv"
COLUMN_PER_UNIT = FOLDER / "column-per-unit.csv"


def typed_rows(path):
    """Return a plain CSV file's rows, with the numbers and dates that a spreadsheet would see."""
    return [list(map(_typed, row)) for row in csv.reader(path.read_text("utf-8").splitlines())]


def _typed(text):
    for kind in (float, date.fromisoformat):
        try:
            return kind(text)
        except ValueError:
            continue
    return text or None


def workbook(**worksheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in worksheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book
