"""The installed programs that the demo runs, and their environment."""

import os
import sysconfig
from pathlib import Path

from reservation_credits.demo import DemoError

HOST = "127.0.0.1"
BIN_DIRECTORY = Path(sysconfig.get_path("scripts"))


def path_to(name: str) -> Path:
    path = BIN_DIRECTORY / name
    if not path.exists():
        raise DemoError(f"{path} is missing. Install reservation-credits[cli].")
    return path


def openstack_variables() -> list[str]:
    return sorted(name for name in os.environ if name.startswith("OS_"))


def environment() -> dict[str, str]:
    """Return the caller's environment, less what could lead to a real cloud or to a proxy."""
    unwanted = openstack_variables()
    kept = {name: value for name, value in os.environ.items() if name not in unwanted}
    return kept | {"no_proxy": HOST}
