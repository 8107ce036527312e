"""The shipped background models: one file of plain arrays, which examples/recipes/train_gmm.py makes."""

from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from spkplug import Array
from spkplug_gmm.calibration import Calibration
from spkplug_gmm.detection import Detector
from spkplug_gmm.identification import Identifier
from spkplug_gmm.resegmentation import Resegmenter
from spkplug_gmm.timbre import GenderModels
from spkplug_gmm.vectors import VoiceSpace

SHIPPED = Path(__file__).parent / "background.npz"
# Larger arrays are saved in half precision.
LARGE = 100_000


@attrs.frozen(eq=False)
class Models:
    detector: Detector
    identifier: Identifier
    resegmenter: Resegmenter
    space: VoiceSpace
    genders: GenderModels
    calibration: Calibration

    def save(self, path: Path) -> None:
        arrays: dict[str, Any] = dict(_flattened(self, ""))
        np.savez_compressed(path, **arrays)

    @classmethod
    def load(cls, path: Path) -> "Models":
        with np.load(path, allow_pickle=False) as arrays:
            models: Models = _built(cls, arrays, "")
        return models


@cache
def shipped() -> Models:
    return Models.load(SHIPPED)


def _flattened(record: Any, path: str) -> Iterator[tuple[str, Array]]:
    if attrs.has(type(record)):
        for name, value in attrs.asdict(record, recurse=False).items():
            yield from _flattened(value, f"{path}.{name}")
    else:
        yield path[1:], record.astype(np.float16 if record.size > LARGE else np.float32)


def _built(kind: Any, arrays: Mapping[str, Array], path: str) -> Any:
    if attrs.has(kind):
        return kind(*(_built(field.type, arrays, f"{path}.{field.name}") for field in attrs.fields(kind)))
    return arrays[path[1:]].astype(np.float32)
