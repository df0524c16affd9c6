"""Install the OpenStack services, in a virtualenv of their own."""

import shutil
import sys
from pathlib import Path

from tools import checkout
from tools.loopback import layout, processes
from tools.loopback.errors import CloudError

_REQUIREMENTS = Path(__file__).with_name("requirements.txt")
_CONSTRAINTS = Path(__file__).with_name("constraints.txt")
_PYTHON = layout.VENV / "bin/python"
_DEBIAN_PACKAGES = {
    "mariadbd": "mariadb-server",
    "rabbitmq-server": "rabbitmq-server",
    "memcached": "memcached",
}


def require_servers() -> None:
    missing = [
        package
        for program, package in _DEBIAN_PACKAGES.items()
        if not shutil.which(program, path=processes.SEARCH_PATH)
    ]
    if missing:
        raise CloudError(f"first run: apt-get update && apt-get install -y {' '.join(missing)}")


def is_current() -> bool:
    return _PYTHON.exists() and _is_applied(_REQUIREMENTS) and _is_applied(_CONSTRAINTS)


def install() -> None:
    if not (_PYTHON.exists() and _is_applied(_REQUIREMENTS)):
        processes.run(sys.executable, "-m", "venv", "--clear", layout.VENV)
        processes.run(_PYTHON, "-m", "pip", "install", "uv")
    pins = ["--requirement", _REQUIREMENTS, "--constraint", _CONSTRAINTS]
    processes.run("uv", "pip", "install", "--python", _PYTHON, "--compile-bytecode", *pins)
    for applied in (_REQUIREMENTS, _CONSTRAINTS):
        shutil.copy(applied, layout.VENV)


def install_plugin() -> None:
    """Blazar loads it only when its configuration names it."""
    source = ["--no-deps", "--editable", checkout.ROOT / "blazar-plugin"]
    processes.run("uv", "pip", "install", "--python", _PYTHON, *source)


def _is_applied(pins: Path) -> bool:
    copy = layout.VENV / pins.name
    return copy.exists() and copy.read_text() == pins.read_text()
