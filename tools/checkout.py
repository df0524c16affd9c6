"""This checkout and its virtualenv. Runs before anything is installed, so stdlib only."""

import fcntl
import hashlib
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
BIN = VENV / "bin"

_STAMP = VENV / "installed.txt"
_DECLARATIONS = ("setup.cfg", "requirements.txt", "test-requirements.txt")


class InstallError(Exception):
    """The virtualenv could not be made or brought up to date."""


def install(extras: Iterable[str], *, test_tools: bool = False) -> None:
    """Install the project, editable, unless that is done. Only ever adds to the virtualenv."""
    extras = sorted(extras)
    wanted = {_fingerprint(), *extras}
    arguments = ["--editable", f".[{','.join(extras)}]"]
    if test_tools:
        wanted.add("test-requirements.txt")
        arguments += ["--requirement", "test-requirements.txt"]

    VENV.mkdir(exist_ok=True)
    with _STAMP.open("a+") as stamp:
        fcntl.flock(stamp, fcntl.LOCK_EX)
        stamp.seek(0)
        installed = set(stamp.read().split())
        if wanted <= installed and (BIN / "python").exists():
            return
        print(f"Installing into {VENV}", file=sys.stderr, flush=True)
        _pip_install(arguments)
        if _fingerprint() in installed:
            wanted |= installed
        stamp.truncate(0)
        stamp.write("\n".join(sorted(wanted)) + "\n")


def _fingerprint() -> str:
    # An editable install points at one directory, so a moved checkout needs a new one.
    digest = hashlib.sha256(bytes(ROOT))
    for name in _DECLARATIONS:
        digest.update((ROOT / name).read_bytes())
    return digest.hexdigest()


def _pip_install(arguments: list[str]) -> None:
    python, uv = BIN / "python", BIN / "uv"
    usable = python.exists() and (uv.exists() or (BIN / "pip").exists())
    if not usable and not _succeeds(sys.executable, "-m", "venv", VENV):
        raise InstallError(f"could not create {VENV}")
    pip = (python, "-m", "pip", "install", "--quiet")
    if (uv.exists() or _succeeds(*pip, "uv")) and _succeeds(
        uv, "pip", "install", "--quiet", "--python", python, *arguments
    ):
        return
    # uv is many times faster, but does not read the index and proxy settings of pip.conf.
    if not _succeeds(*pip, *arguments):
        raise InstallError(f"could not install the project into {VENV}")


def _succeeds(*command: str | Path) -> bool:
    return subprocess.run(command, cwd=ROOT, stdout=sys.stderr).returncode == 0
