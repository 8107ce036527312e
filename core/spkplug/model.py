"""Model files: one zip of JSON and `.npy` arrays. Loading one runs no code."""

import json
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from spkplug.base.component import Component
from spkplug.base.extractor import Extractor
from spkplug.base.labeler import HistoryTemplate, Labeler
from spkplug.base.resolver import NameResolver
from spkplug.errors import ModelError, UsageError
from spkplug.files import atomic_write, reading
from spkplug.registry import Registry, default_registry

FORMAT = "spkplug-model"
VERSION = 1
MAX_UNPACKED_BYTES = 1 << 30


@attrs.frozen
class Model:
    """A trained labeler with the extractor that it was trained for, or a trained resolver."""

    component: Labeler | NameResolver
    extractor: Extractor | None = None

    def save(self, path: Path | str) -> None:
        weights = self.component.weights
        arrays = {key: value for key, value in weights.items() if isinstance(value, np.ndarray)}
        header = {
            "format": FORMAT,
            "version": VERSION,
            "component": _described(self.component),
            "extractor": self.extractor and _described(self.extractor),
            "evidence": self.extractor and self.extractor.evidence_names,
            "templates": [_described(template) for template in getattr(self.component, "templates", ())],
            "values": {key: value for key, value in weights.items() if key not in arrays},
            "arrays": list(arrays),
        }
        with atomic_write(Path(path)) as file, zipfile.ZipFile(file, "w") as archive:
            archive.writestr(_member("model.json"), json.dumps(header, default=np.generic.item))
            for key, array in arrays.items():
                with archive.open(_member(f"{key}.npy"), "w") as member:
                    np.lib.format.write_array(member, array, allow_pickle=False)

    @classmethod
    def load(
        cls, path: Path | str, registry: Registry | None = None, local: Sequence[Component] = ()
    ) -> "Model":
        """`local` supplies components that the model names but that are not installed."""
        registry = registry or default_registry()

        def build(base: Any, entry: dict[str, Any]) -> Any:
            given = (each for each in local if isinstance(each, base) and each.name == entry["name"])
            return registry.create(base, next(given, entry["name"]), entry["options"])

        try:
            header, weights = _read(Path(path))
            base = {"labeler": Labeler, "resolver": NameResolver}[header["component"]["kind"]]
            component = attrs.evolve(build(base, header["component"]), weights=weights)
            if isinstance(component, NameResolver):
                return cls(component)
            templates = tuple(build(HistoryTemplate, entry) for entry in header["templates"])
            extractor = header["extractor"] and build(Extractor, header["extractor"])
            if trained_on := header.get("evidence"):  # The first release recorded no names.
                _check_evidence(path, trained_on, extractor)
            return cls(attrs.evolve(component, templates=templates), extractor)
        except UsageError as error:
            raise ModelError(f"{path}: this model needs something that is missing. {error}") from error
        except _DAMAGE as error:
            raise ModelError(f"{path}: damaged, or not a model. `spkplug train` makes one.") from error


_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    LookupError,
    MemoryError,
    RuntimeError,
    TypeError,
    ValueError,
)


def _read(path: Path) -> tuple[dict[str, Any], dict[str, Any]]:
    with reading(path, ModelError), zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise ModelError(f"{path}: unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 30} GB.")
        header = json.loads(archive.read("model.json"))
        if header["format"] != FORMAT:
            raise ValueError(header["format"])
        if header["version"] > VERSION:
            raise ModelError(
                f"{path}: made in a newer format (version {header['version']}). Upgrade spkplug."
            )
        weights = dict(header["values"])
        for key in header["arrays"]:
            with archive.open(f"{key}.npy") as member:
                weights[key] = np.lib.format.read_array(member, allow_pickle=False)
    return header, weights


def _check_evidence(path: Path | str, trained_on: list[str], extractor: Extractor) -> None:
    if trained_on != list(extractor.evidence_names):
        differing = ", ".join(sorted({*trained_on} ^ {*extractor.evidence_names})[:5]) or "their order"
        raise ModelError(
            f"{path}: trained on other features than the extractor {extractor.name} now gives "
            f"(they differ in {differing}). Train it again with `spkplug train`."
        )


def _described(component: Component) -> dict[str, Any]:
    return {"kind": component.kind, "name": component.name, "options": component.options()}


def _member(name: str) -> zipfile.ZipInfo:
    """Undated, so that the same weights give the same bytes."""
    member = zipfile.ZipInfo(name)
    member.compress_type = zipfile.ZIP_DEFLATED
    return member
