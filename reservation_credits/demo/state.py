"""The directory that holds a demo's configuration, database, inventory and logs."""

import subprocess
from pathlib import Path

from reservation_credits.demo import DemoError, programs

SAMPLE_INVENTORY = Path(__file__).with_name("inventory.yaml")

_CONFIG = """\
# Written afresh each time that the demo starts.
[DEFAULT]
sites = demo

[site:demo]
driver = standalone
inventory_file = {inventory}

[database]
connection = sqlite:///{database}

[api]
auth_strategy = demo
host = {host}
port = {port}
workers = 2
"""


class State:
    def __init__(self, directory: Path) -> None:
        self.directory = directory.resolve()
        if "$" in str(self.directory):
            raise DemoError(f"oslo.config cannot read a file in {self.directory}: it has a $.")
        self.config_file = self.directory / "reservation-credits.conf"
        self._stored_inventory = self.directory / "stored-inventory.yaml"

    @property
    def is_new(self) -> bool:
        # The inventory is stored last, so a start that failed does not count.
        return not self._stored_inventory.exists()

    def log_file(self, program: str) -> Path:
        return self.directory / f"{program}.log"

    def prepare(self, port: int, inventory: Path | None) -> None:
        """Bring the database up to date, and load `inventory`, or else the one loaded last."""
        source = inventory or (SAMPLE_INVENTORY if self.is_new else self._stored_inventory)
        try:
            content = source.read_bytes()
            self.directory.mkdir(parents=True, exist_ok=True)
            # Loaded from where it is, so that a bad file is named and replaces nothing.
            self._write_config(port, source.resolve())
            self._manage("db", "sync")
            self._manage("site", "sync")
            self._stored_inventory.write_bytes(content)
            self._write_config(port, self._stored_inventory)
        except OSError as error:
            raise DemoError(f"Cannot use {error.filename}: {error.strerror}.") from error

    def _write_config(self, port: int, inventory: Path) -> None:
        self.config_file.write_text(
            _CONFIG.format(
                # oslo.config reads `$name` as the value of another option.
                inventory=str(inventory).replace("$", "$$"),
                database=self.directory / "reservation-credits.sqlite",
                host=programs.HOST,
                port=port,
            )
        )

    def _manage(self, *words: str) -> None:
        manage = programs.path_to("reservation-credits-manage")
        result = subprocess.run(
            [manage, "--config-file", self.config_file, *words],
            env=programs.environment(),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        with self.log_file(manage.name).open("a") as log:
            log.write(result.stdout)
        if result.returncode:
            raise DemoError(last_line(result.stdout) or f"`{' '.join(words)}` failed.")


def last_line(output: str) -> str:
    return output.strip().rpartition("\n")[2].strip()
