"""Importing a committee's awards, all or nothing."""

import contextlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from reservation_credits.domain.account import Account
from reservation_credits.domain.awards import Terms
from reservation_credits.domain.errors import BadRow, BadRows, Busy, Conflict, InvalidInput
from reservation_credits.domain.importing import Importer, Step
from reservation_credits.domain.ledger import Entry
from reservation_credits.domain.projects import Project
from reservation_credits.services import accounts
from reservation_credits.services.core import Core
from reservation_credits.services.projects import Projects
from reservation_credits.services.store import Records

_MOST_GRANTS = 600_000


@dataclass(frozen=True, slots=True)
class Row:
    number: int
    terms: Terms  # whose project may be a name


@dataclass(frozen=True, slots=True)
class Imported:
    number: int
    project: Project
    step: Step


@dataclass(frozen=True, slots=True)
class _Faults:
    rows: list[BadRow] = field(default_factory=list)

    @contextlib.contextmanager
    def noted_for(self, number: int) -> Iterator[None]:
        try:
            yield
        except InvalidInput as error:
            self.rows.append(BadRow(number, error.field, error.problem))
        except (Busy, Conflict) as error:
            self.rows.append(BadRow(number, "end", str(error).removesuffix(".")))


class GrantImport:
    def __init__(self, core: Core, projects: Projects) -> None:
        self._core = core
        self._projects = projects

    def run(
        self,
        actor: str,
        rows: Sequence[Row],
        reason: str = "",
        *,
        dry_run: bool = False,
        unreadable: Sequence[BadRow] = (),
    ) -> list[Imported]:
        """`unreadable` rows refuse the import too, but only once the others have been checked."""
        core, faults = self._core, _Faults(list(unreadable))
        with core.store.read() as records:
            units = [unit.name for unit in records.catalog.units()]
        found = self._projects.find_all(dict.fromkeys(row.terms.project_id for row in rows))
        sound = list(_sound_rows(rows, found, units, faults))
        projects = {project.id: project for _, project in sound}

        def work(records: Records) -> tuple[list[Imported], list[Account]]:
            now, attempt = core.clock.time(), _Faults(list(faults.rows))
            opened = accounts.open_accounts(records, projects, actor, now, lock=not dry_run)
            importers = {id_: Importer(each, int(now // 60)) for id_, each in opened.items()}
            done = _plan(sound, importers, attempt)
            _carry_out(records, done, importers, reason or "Imported", attempt)
            if attempt.rows:
                raise BadRows(attempt.rows)
            if not dry_run:
                accounts.record(records, opened.values())
            return done, list(opened.values())

        if dry_run:
            with core.store.read() as records:
                return work(records)[0]
        done, changed = core.store.write(work)
        self._projects.remember(projects.values())
        accounts.announce(core.notifier, changed)
        return done


def _sound_rows(
    rows: Sequence[Row],
    found: Mapping[str, Project | InvalidInput],
    units: Sequence[str],
    faults: _Faults,
) -> Iterator[tuple[Row, Project]]:
    first_rows: dict[str, int] = {}
    for row in rows:
        with faults.noted_for(row.number):
            project = found[row.terms.project_id]
            if isinstance(project, InvalidInput):
                raise InvalidInput(project.field, project.problem)
            terms = replace(row.terms, project_id=project.id)
            if terms.unit not in units:
                raise InvalidInput("unit", f"expected one of {', '.join(units)}")
            if not terms.span.minutes:
                raise InvalidInput("end", "it must be at least a minute after the start")
            if terms.key in first_rows:
                twin = first_rows[terms.key]
                raise InvalidInput("reference", f"row {twin} is the same award; give each its own")
            first_rows[terms.key] = row.number
            yield Row(row.number, terms), project


def _plan(
    rows: Sequence[tuple[Row, Project]], importers: Mapping[str, Importer], faults: _Faults
) -> list[Imported]:
    planned, grants = [], 0
    for row, project in rows:
        with faults.noted_for(row.number):
            planned.append(Imported(row.number, project, importers[project.id].plan(row.terms)))
            grants += len(planned[-1].step.grants)
        if grants > _MOST_GRANTS:
            raise InvalidInput("rows", f"they make over {_MOST_GRANTS:,} grants; import fewer")
    return planned


def _carry_out(
    records: Records,
    planned: Sequence[Imported],
    importers: Mapping[str, Importer],
    reason: str,
    faults: _Faults,
) -> None:
    narrowed = [id_ for row in planned for id_ in importers[row.project.id].narrowed(row.step)]
    charges: dict[str, list[Entry]] = defaultdict(list)
    for entry in records.ledger.entries_of_grants(narrowed):
        charges[entry.grant_id].append(entry)
    with contextlib.ExitStack() as stack:
        for importer in importers.values():
            stack.enter_context(importer.account.in_bulk())
        for row in planned:
            with faults.noted_for(row.number):
                importers[row.project.id].carry_out(row.step, charges, reason)
