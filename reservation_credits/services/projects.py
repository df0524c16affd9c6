"""Projects by name. The service looks them up, since an allocator may not ask Keystone."""

from collections.abc import Collection

from reservation_credits.domain.errors import InvalidInput
from reservation_credits.domain.projects import Project
from reservation_credits.services.cloud import Directory
from reservation_credits.services.core import Core


class Projects:
    def __init__(self, core: Core, directory: Directory) -> None:
        self._core = core
        self._directory = directory

    def id_of(self, name_or_id: str) -> str:
        """A project that has had credit stays known by its id after Keystone has deleted it."""
        if self.names([name_or_id]):
            return name_or_id
        project = self._directory.find(name_or_id)
        self.remember([project])
        return project.id

    def find_all(self, names_or_ids: Collection[str]) -> dict[str, Project | InvalidInput]:
        """Each project, or why it cannot be found."""
        names = self.names(None)
        known = {id_: Project(id_, names[id_]) for id_ in names_or_ids if id_ in names}
        others = [each for each in names_or_ids if each not in known]
        return {**known, **(self._directory.find_all(others, names) if others else {})}

    def names(self, project_ids: Collection[str] | None) -> dict[str, str]:
        """The names of some projects, or of all that are known here."""
        with self._core.store.read() as records:
            return records.catalog.project_names(project_ids)

    def follow_renames(self) -> None:
        if known := self.names(None):
            current = self._directory.names()
            self.remember([Project(id_, current[id_]) for id_ in known.keys() & current.keys()])

    def remember(self, projects: Collection[Project]) -> None:
        known = self.names([project.id for project in projects])
        if changed := [project for project in projects if known.get(project.id) != project.name]:
            self._core.store.write(lambda records: records.catalog.remember_projects(changed))
