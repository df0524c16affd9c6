"""A PostgreSQL server for the tests that run on every database. The cloud works without it."""

import os
import shutil
import tempfile
from pathlib import Path

from tools.loopback import layout, processes
from tools.loopback.errors import CloudError

_PORT = layout.PORTS["postgresql"]
_DATA = layout.STATE / "postgresql"


def _programs() -> list[Path]:
    """Debian's directory of programs for each installed version, oldest first."""
    servers = Path("/usr/lib/postgresql").glob("*/bin/postgres")
    return sorted((s.parent for s in servers), key=lambda path: float(path.parent.name))


def is_installed() -> bool:
    return bool(_programs())


def _owner() -> str | None:
    return "postgres" if os.geteuid() == 0 else None  # it refuses to run as root


def _on_data(program: str, *options: object) -> processes.Command:
    data = _DATA.resolve()
    arguments = [_programs()[-1] / program, "-D", data, *options]
    return processes.Command(arguments, directory=data, user=_owner())


def initialize() -> None:
    """Make the data directory, unless it exists."""
    if (_DATA / "PG_VERSION").exists():
        return
    remove_data()
    if owner := _owner():
        # Other users cannot enter root's home, where the cloud lives by default.
        outside = tempfile.mkdtemp(prefix="loopback-cloud-postgresql-", dir="/var/tmp")
        shutil.chown(outside, owner, owner)
        _DATA.symlink_to(outside)
    else:
        _DATA.mkdir(mode=0o700)
    options = ["--username=postgres", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync"]
    _on_data("initdb", *options).run()


def remove_data() -> None:
    shutil.rmtree(_DATA.resolve(), ignore_errors=True)
    _DATA.unlink(missing_ok=True)


def server() -> processes.Command:
    # After a kill, the id in the old lock file may be a zombie's, which PostgreSQL takes for alive.
    (_DATA / "postmaster.pid").unlink(missing_ok=True)
    settings = ["--unix_socket_directories=", "--max_connections=300", "--fsync=off"]
    return _on_data("postgres", "-h", layout.ADDRESS, "-p", _PORT, *settings)


def _client(program: str, *options: str) -> str:
    connection = [f"--host={layout.ADDRESS}", f"--port={_PORT}", "--username=postgres"]
    return processes.run(_programs()[-1] / program, *connection, *options)


def accepts_connections() -> bool:
    try:
        _client("pg_isready")
    except CloudError:
        return False
    return True


def create_database(name: str) -> str:
    """Make a database and return its URL."""
    _client("createdb", name)
    return f"postgresql+psycopg2://postgres@{layout.ADDRESS}:{_PORT}/{name}"


def drop_database(name: str) -> None:
    _client("dropdb", "--if-exists", "--force", name)
