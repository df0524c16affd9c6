"""Write and change files in oslo.config's format."""

import configparser
from collections.abc import Iterable, Mapping
from pathlib import Path

from tools.loopback.errors import CloudError

Sections = Mapping[str, Mapping[str, object]]


def write(path: Path, sections: Sections) -> None:
    """Replace the file. A list becomes one line for each value."""
    lines = []
    for section, options in sections.items():
        lines.append(f"[{section}]")
        for option, value in options.items():
            lines += [f"{option} = {v}" for v in (value if isinstance(value, list) else [value])]
        lines.append("")
    path.write_text("\n".join(lines))


def update(path: Path, changes: Sections) -> bool:
    """Set options in a file that repeats none, and return whether that changed anything."""
    parser = configparser.RawConfigParser(default_section="")  # [DEFAULT] is not inherited
    parser.optionxform = str  # type: ignore[assignment,method-assign]
    parser.read_string(path.read_text())
    before = {section: dict(parser[section]) for section in parser.sections()}
    parser.read_dict(changes)
    after = {section: dict(parser[section]) for section in parser.sections()}
    write(path, after)
    return after != before


def parse_settings(settings: Iterable[str]) -> Sections:
    """Group settings of the form ``section.option=value``."""
    sections: dict[str, dict[str, str]] = {}
    for setting in settings:
        key, equals, value = setting.partition("=")
        section, _, option = key.rpartition(".")
        if not (section and option and equals):
            raise CloudError(f"{setting!r} is not of the form section.option=value")
        sections.setdefault(section, {})[option] = value
    return sections
