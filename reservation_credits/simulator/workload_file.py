"""The jobs to replay, from a CSV file."""

import csv
import datetime as dt
import io
import re
from collections.abc import Collection, Mapping
from pathlib import Path

from reservation_credits.domain.site_rules import HORIZON
from reservation_credits.domain.spans import minute_of
from reservation_credits.simulator.workload import MOST_JOBS, BadWorkload, Job

MOST_BYTES = 32 * 2**20

_COLUMNS = ("submitted", "flavor", "count", "duration_minutes")
_DELIMITERS = ",;\t|"
# Spreadsheets write 1440 as 1440.0 or 1,440. In a whole number, neither is in doubt.
_WHOLE = re.compile(r"(\d{1,9}|\d{1,3}(?:[,.' ]\d{3}){1,2})(?:[.,]00?)?", re.ASCII)


def read(path: Path, flavors: Collection[str]) -> list[Job]:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise ValueError(f"it is larger than {MOST_BYTES >> 20} MiB")
        return _jobs(path.read_text(encoding="utf-8-sig"), flavors)
    except UnicodeError:
        raise BadWorkload(f"Cannot read workload {path}: save it as UTF-8") from None
    except (OSError, ValueError, csv.Error) as error:
        raise BadWorkload(f"Cannot read workload {path}: {error}") from None


def _jobs(text: str, flavors: Collection[str]) -> list[Job]:
    for delimiter in _DELIMITERS:
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        rows = ([" ".join(cell.split()) for cell in row] for row in reader)
        headers = ([re.sub("[ -]", "_", cell.lower()) for cell in row] for row in rows)
        if header := next((names for names in headers if set(names) >= set(_COLUMNS)), None):
            break
    else:
        raise ValueError(f"no line names the columns {', '.join(_COLUMNS)}")
    jobs = []
    for row in rows:
        if any(row) and not row[0].startswith("#"):
            try:
                if any(row[len(header) :]):
                    raise ValueError("it has more cells than the header")
                jobs.append(_job(dict(zip(header, row, strict=False)), flavors))
            except ValueError as error:
                raise ValueError(f"line {reader.line_num}: {error}") from None
        if len(jobs) > MOST_JOBS:
            raise ValueError(f"it has more than {MOST_JOBS:,} jobs")
    if not jobs:
        raise ValueError("it has no jobs")
    return sorted(jobs, key=lambda job: job.submitted)


def _job(cells: Mapping[str, str], flavors: Collection[str]) -> Job:
    when, flavor = cells.get("submitted", ""), cells.get("flavor", "")
    try:
        submitted = dt.datetime.fromisoformat(when.replace("/", "-").upper())
        if not 1971 <= submitted.year < 3000:
            raise ValueError(when)
    except ValueError:
        raise ValueError(f"submitted is {when!r}, not a time such as 2027-04-01T09:00") from None
    if flavor not in flavors:
        raise ValueError(f"the inventory has no flavor {flavor!r}")
    count, duration = (
        _whole(cells, "count", 100_000),
        _whole(cells, "duration_minutes", HORIZON // 2),
    )
    return Job(minute_of(submitted), flavor, count, duration)


def _whole(cells: Mapping[str, str], column: str, most: int) -> int:
    cell = cells.get(column, "")
    # With a point and three zeros, it could be one or a thousand.
    match = None if re.fullmatch(r"\d{1,3}\.000", cell) else _WHOLE.fullmatch(cell)
    if not match or not 1 <= (number := int(re.sub(r"\D", "", match[1]))) <= most:
        raise ValueError(f"{column} is {cell!r}, not a plain whole number from 1 to {most:,}")
    return number
