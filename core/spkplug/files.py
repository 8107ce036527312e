"""Write whole files or none, and say why one cannot be read."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from spkplug.errors import InputError, OutputError, SpkplugError


@contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    """A binary file that takes the place of `path` only once it is complete."""
    partial = path.with_name(f".{os.urandom(16).hex()}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("xb") as file:
            yield file
        partial.replace(path)
    except OSError as error:
        raise OutputError(f"{path}: cannot be written ({error.strerror or error}).") from error
    finally:
        with suppress(OSError):
            partial.unlink()


@contextmanager
def reading(path: Path, failure: type[SpkplugError] = InputError) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise failure(f"{path}: cannot be read ({error.strerror or error}).") from error


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("SPKPLUG_CACHE") or user_cache_path("spkplug"))
