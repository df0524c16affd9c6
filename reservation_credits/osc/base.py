"""What the commands have in common: the client, its errors, and records as output."""

import abc
import argparse
import functools
from collections.abc import Iterable, Iterator, Sequence
from importlib.metadata import EntryPoint
from typing import Any, ClassVar, TextIO

import stevedore
from cliff.formatters.base import Formatter, SingleFormatter
from cliff.formatters.commaseparated import CSVLister
from osc_lib.command import command
from osc_lib.exceptions import CommandError

from reservation_credits.client import Client, errors
from reservation_credits.client.models import Model
from reservation_credits.osc import plugin, text
from reservation_credits.osc.cells import cell


def heading(field: str) -> str:
    """Return the column heading, for which `-c` also takes the field's own name."""
    return " ".join({"id": "ID", "ids": "IDs"}.get(word, word.title()) for word in field.split("_"))


def add_formatter(
    plugins: stevedore.ExtensionManager[Any], name: str, formatter: Formatter
) -> None:
    """Offer a format on one command. An entry point would add it to all of `openstack`."""
    kind = type(formatter)
    entry_point = EntryPoint(name, f"{kind.__module__}:{kind.__name__}", plugins.namespace)
    plugins.extensions.append(stevedore.extension.Extension(name, entry_point, kind, formatter))


class Command(command.Command):
    #: Decimal places of amounts in tables.
    places: ClassVar[int] = text.AMOUNT_PLACES

    @functools.cached_property
    def client(self) -> Client:
        return plugin.make_client(self.app.client_manager)

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        """Add the command's own arguments, if it has any."""

    def get_parser(self, prog_name: str) -> argparse.ArgumentParser:
        parser = super().get_parser(prog_name)
        self.add_arguments(parser)
        return parser

    def run(self, parsed_args: argparse.Namespace) -> int:
        try:
            return super().run(parsed_args)
        except errors.Error as error:
            raise CommandError(explain(error)) from error


def explain(error: errors.Error) -> str:
    message = text.printable(str(error))
    if isinstance(error, errors.Unreachable) and error.pending_id:
        return (
            f"{message}\nThe request may have arrived. "
            f"Repeat it with --id {error.pending_id} so that it cannot count twice."
        )
    if isinstance(error, errors.ApiError) and error.status >= 500 and error.request_id:
        return f"{message} (HTTP {error.status}, {text.printable(error.request_id)})"
    return message


class _CsvRecord(CSVLister, SingleFormatter):
    def emit_one(
        self,
        column_names: Sequence[str],
        data: Sequence[Any],
        stdout: TextIO,
        parsed_args: argparse.Namespace,
    ) -> None:
        self.emit_list(column_names, [data], stdout, parsed_args)


class ShowOne(Command, command.ShowOne):
    """Shows one record under the API's field names."""

    @abc.abstractmethod
    def record(self, args: argparse.Namespace) -> Model:
        """Do the command's work, and return what to show."""

    def _load_formatter_plugins(self) -> stevedore.ExtensionManager[SingleFormatter]:
        plugins = super()._load_formatter_plugins()
        add_formatter(plugins, "csv", _CsvRecord())
        return plugins

    def take_action(self, parsed_args: argparse.Namespace) -> tuple[Sequence[str], Sequence[Any]]:
        record = self.record(parsed_args)
        fields = record.__struct_fields__
        return fields, [
            cell(
                name, getattr(record, name), parsed_args.formatter, places=self.places, detail=True
            )
            for name in fields
        ]


class Lister(Command, command.Lister):
    """Lists records. Only tables are abridged: other formats, and `-c`, have every field."""

    model: ClassVar[type[Model]]
    #: The fields that a table shows only with --long.
    long_fields: ClassVar[Sequence[str]] = ()

    @abc.abstractmethod
    def records(self, args: argparse.Namespace) -> Iterable[Model]:
        """Do the command's work, and return what to list."""

    def fields(self, args: argparse.Namespace) -> Sequence[str]:
        return self.model.__struct_fields__

    def brief_fields(self, args: argparse.Namespace) -> Sequence[str]:
        # Rows of several projects cannot be told apart without their project.
        needed = ("project_id",) if getattr(args, "all_projects", False) else ()
        return [
            name for name in self.fields(args) if name in needed or name not in self.long_fields
        ]

    def heading(self, field: str) -> str:
        return heading(field)

    def get_parser(self, prog_name: str) -> argparse.ArgumentParser:
        parser = super().get_parser(prog_name)
        if self.long_fields:
            parser.add_argument("--long", action="store_true", help="List additional fields")
        return parser

    def take_action(self, parsed_args: argparse.Namespace) -> tuple[Sequence[str], Iterable[Any]]:
        args = parsed_args
        if args.formatter == "table" and self.long_fields and not (args.long or args.columns):
            args.columns = [self.heading(name) for name in self.brief_fields(args)]
        fields = self.fields(args)
        # Fetched before anything is printed, so that an error never leaves half a CSV file.
        rows = [
            [
                cell(name, getattr(record, name), args.formatter, places=self.places)
                for name in fields
            ]
            for record in self.records(args)
        ]
        return [self.heading(name) for name in fields], rows


class Remover(Lister):
    """Removes several things, carrying on past failures, and lists what became of them."""

    _failed = False

    @abc.abstractmethod
    def remove(self, target: str, args: argparse.Namespace) -> Model:
        """Remove one of `args.targets`."""

    def records(self, args: argparse.Namespace) -> Iterator[Model]:
        for target in args.targets:
            try:
                yield self.remove(target, args)
            except errors.Error as error:
                self.log.error("%s: %s", text.printable(target), explain(error))
                self._failed = True

    def run(self, parsed_args: argparse.Namespace) -> int:
        return super().run(parsed_args) or int(self._failed)
