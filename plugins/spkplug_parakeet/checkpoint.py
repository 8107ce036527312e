"""Read a safetensors file one tensor at a time."""

import json
from pathlib import Path

import numpy as np

from spkplug import Floats

LONGEST_HEADER = 10**7


class Checkpoint:
    """The safetensors library maps the whole file, which would count as 2.5 GB of the process's memory."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with path.open("rb") as file:
            length = int.from_bytes(file.read(8), "little")
            self._index = json.loads(file.read(min(length, LONGEST_HEADER)))
            self._start = file.tell()

    def __contains__(self, name: str) -> bool:
        return name in self._index

    def __getitem__(self, name: str) -> Floats:
        first, last = self._index[name]["data_offsets"]
        values = np.fromfile(self._path, "<f4", (last - first) // 4, offset=self._start + first)
        return values.reshape(self._index[name]["shape"])
