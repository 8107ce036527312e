"""Write whole files or none, and say why one cannot be read."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from spkplug.errors import InputError, OutputError, SpkplugError


@contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    """A binary file that replaces `path` once it is complete, keeping its permissions and any link."""
    target = Path(os.path.realpath(path))
    partial = target.with_name(f".{os.urandom(16).hex()}.partial")
    try:
        with writing(path):
            target.parent.mkdir(parents=True, exist_ok=True)
            with partial.open("xb") as file:
                if target.exists():
                    with suppress(OSError, AttributeError):  # Only some users and systems may set the owner.
                        os.chown(partial, -1, target.stat().st_gid)
                        os.chown(partial, target.stat().st_uid, -1)
                    with suppress(PermissionError):  # Some file systems have no modes.
                        partial.chmod(target.stat().st_mode & 0o777)
                yield file
            partial.replace(target)
    finally:
        with suppress(OSError):
            partial.unlink()


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OutputError(f"{path}: cannot be written ({error.strerror or error}).") from error


@contextmanager
def reading(path: Path, failure: type[SpkplugError] = InputError) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise failure(f"{path}: cannot be read ({error.strerror or error}).") from error


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("SPKPLUG_CACHE") or user_cache_path("spkplug"))
