"""Add pystruct's Python files to the build.

No release of pystruct builds on Python 3.11, so it cannot be a dependency. The `.py` files of its
official wheel still run. If they cannot be had, the build goes on and only `crf` is unavailable.
"""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

FOLDER = "plugins/spkplug_crf/_pystruct"
SHA256 = "1a19a27e02f60fdbd1441130e22f1c815a2d8da14acc74bdacab21808257e8cb"
DOWNLOAD = (
    "download pystruct==0.3.2 --no-deps --only-binary=:all: --platform win_amd64 --python-version 3.6 "
    "--implementation cp --abi cp36m --retries 1 --timeout 30 --quiet --disable-pip-version-check"
)
PARTS = ("__init__.py", "inference", "learners", "models", "utils")


class PystructHook(BuildHookInterface):  # type: ignore[type-arg]
    def dependencies(self) -> list[str]:
        return ["psutil"]

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        folder = Path(self.root, FOLDER)
        build_data["artifacts"].append(f"/{FOLDER}")
        if (folder / "__init__.py").exists():
            return
        shutil.rmtree(folder, ignore_errors=True)
        try:
            fetch(folder)
        except (OSError, ValueError) as error:
            warning = f"Building spkplug without the labeler crf: {error}"
            self.app.display_warning(warning)
            with suppress(OSError):  # Installers hide the output of a build that succeeds.
                Path("CON" if os.name == "nt" else "/dev/tty").write_text(f"\n{warning}\n", errors="replace")
            folder.mkdir(exist_ok=True)
            (folder / "MISSING").write_text(str(error), encoding="utf-8")


def is_offline() -> bool:
    """An installer does not pass its options on to a build, so they are read from its command line."""
    arguments = set()
    with suppress(Exception):  # A build without isolation may lack psutil, and a sandbox may hide processes.
        import psutil  # type: ignore[import-untyped, unused-ignore]

        for process in psutil.Process().parents()[:2]:  # On Windows, a launcher stands in between.
            arguments.update(process.cmdline())
    by_variable = os.environ.get("UV_OFFLINE", "").lower() in ("1", "true", "yes", "on")
    return by_variable or bool(arguments & {"--offline", "--no-index"})


def fetch(folder: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        command = [sys.executable, "-m", "pip", *DOWNLOAD.split(), "--dest", scratch]
        if offline := is_offline():
            command.append("--no-index")
        elif index := os.environ.get("UV_DEFAULT_INDEX") or os.environ.get("UV_INDEX_URL"):
            command += ["--index-url", index]
        pip = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if pip.returncode:
            cause = pip.stderr.strip().rpartition("\n")[2] or "pip could not download it"
            raise OSError("the installation was offline" if offline else cause)
        (wheel,) = Path(scratch).glob("*.whl")
        if hashlib.sha256(wheel.read_bytes()).hexdigest() != SHA256:
            raise ValueError(f"{wheel.name} does not have the expected checksum")
        with zipfile.ZipFile(wheel) as archive:
            wanted = [
                name for name in archive.namelist() if name.endswith(".py") and name.split("/")[1] in PARTS
            ]
            archive.extractall(scratch, wanted)
        shutil.move(Path(scratch, "pystruct"), folder)
