"""The cloud's MariaDB server."""

import getpass

from tools.loopback import layout, processes

_PORT = layout.PORTS["mariadb"]
_SOCKET = layout.RUN / "mysql.sock"


def _storage_options() -> list[str]:
    return ["--no-defaults", f"--user={getpass.getuser()}", f"--datadir={layout.STATE / 'mysql'}"]


def initialize() -> None:
    options = ["--auth-root-authentication-method=normal", "--skip-test-db"]
    processes.run("mariadb-install-db", *_storage_options(), *options)


def server() -> processes.Command:
    return processes.Command(
        [
            "mariadbd",
            *_storage_options(),
            f"--bind-address={layout.ADDRESS}",
            f"--port={_PORT}",
            f"--socket={_SOCKET}",
            "--max-connections=500",
            "--character-set-server=utf8mb3",
            "--innodb-flush-log-at-trx-commit=2",
        ]
    )


def execute(sql: str, database: str = "mysql") -> str:
    """Run statements, and return their rows as tab-separated lines."""
    options = ["--no-defaults", "--user=root", f"--socket={_SOCKET}", "--skip-column-names"]
    return processes.run("mariadb", *options, database, stdin=sql)


def url(database: str) -> str:
    return f"mysql+pymysql://root@{layout.ADDRESS}:{_PORT}/{database}"


def create_database(name: str) -> str:
    """Make a database that can hold any character, unless it exists, and return its URL."""
    execute(f"create database if not exists `{name}` character set utf8mb4")
    return f"{url(name)}?charset=utf8mb4"


def drop_database(name: str) -> None:
    # A connection left in a transaction would block the drop for ever.
    connections = execute(f"select id from information_schema.processlist where db = '{name}'")
    for connection in connections.split():
        execute(
            "delimiter //\n"
            "begin not atomic declare continue handler for 1094 begin end; "  # closed meanwhile
            f"kill {connection}; end //"
        )
    execute(f"drop database if exists `{name}`")
