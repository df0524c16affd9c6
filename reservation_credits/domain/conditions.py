"""Conditions on a host's properties, in Blazar's syntax: ["and", [">=", "$vcpus", "64"], ...]."""

import json
import operator
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

OPERATORS: dict[str, Callable[[Any, Any], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


@dataclass(frozen=True, slots=True)
class Condition:
    name: str
    operator: str
    value: str

    def holds_for(self, properties: Mapping[str, str | int | float]) -> bool:
        """Numbers compare as numbers and text as text, as they do in Blazar."""
        if self.name not in properties:
            return False
        actual = properties[self.name]
        if isinstance(actual, str):
            return OPERATORS[self.operator](actual, self.value)
        try:
            return OPERATORS[self.operator](actual, float(self.value))
        except ValueError:
            return False


def parse(expression: object) -> tuple[Condition, ...]:
    """Read an expression or its JSON text. Raises ValueError if it is neither."""
    if isinstance(expression, str):
        expression = json.loads(expression or "[]")
    match expression:
        case None | []:
            return ()
        case ["and", *terms]:
            return tuple(_comparison(term) for term in terms)
    return (_comparison(expression),)


def _comparison(term: object) -> Condition:
    match term:
        case [str(sign), str(name), str() | int() | float() as value] if (
            (sign in OPERATORS or sign == "=") and name.startswith("$") and value != ""
        ):
            return Condition(name[1:], "==" if sign == "=" else sign, str(value))
    raise ValueError('expected comparisons such as [">=", "$vcpus", "64"]')


def expression(conditions: Iterable[Condition]) -> list[Any]:
    terms = [[c.operator, f"${c.name}", c.value] for c in conditions]
    return ["and", *terms] if terms else []
