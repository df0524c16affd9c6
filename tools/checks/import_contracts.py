"""An import-linter contract that lists what is allowed, so that nothing new can slip past."""

import sys

from grimp import ImportGraph
from importlinter import Contract, ContractCheck, fields, output

_PROJECT = "reservation_credits"
_ANY_LIBRARY = "any library"


class AllowList(Contract):
    """``package`` imports only itself, the standard library and what ``may_import`` names."""

    package = fields.StringField()
    may_import = fields.ListField(subfield=fields.StringField())

    def check(self, graph: ImportGraph, verbose: bool, **kwargs: object) -> ContractCheck:
        package = str(self.package)
        violations = sorted(
            f"{importer} -> {imported}"
            for importer in {package, *graph.find_descendants(package)}
            for imported in graph.find_modules_directly_imported_by(importer)
            if not self._allows(imported)
        )
        return ContractCheck(kept=not violations, metadata={"violations": violations})

    def render_broken_contract(self, check: ContractCheck) -> None:
        for violation in check.metadata["violations"]:
            output.print_error(violation, bold=False)
        output.new_line()

    def _allows(self, module: str) -> bool:
        allowed = [self.package, *self.may_import]  # type: ignore[misc]
        top_level = module.partition(".")[0]
        return (
            top_level in sys.stdlib_module_names
            or (top_level != _PROJECT and _ANY_LIBRARY in allowed)
            or any(f"{module}.".startswith(f"{name}.") for name in allowed)
        )
