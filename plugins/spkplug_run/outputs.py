"""Where results go. Only a file that is byte for byte what spkplug wrote there is replaced."""

import hashlib
import itertools
import json
import os
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import attrs

from spkplug import Components, Format, OutputError, Result, SpkplugError, UsageError
from spkplug.contracts import blaming
from spkplug.files import atomic_write
from spkplug_media.folders import folded

MANIFEST = ".spkplug-manifest"


@attrs.define
class Manifests:
    """Each folder's manifest has a JSON line of name and hash for every file written there.

    Lines are only ever added, and before the file is written, so neither a kill nor a second run
    can make a result look like somebody's own file.
    """

    _read: dict[Path, dict[str, set[str]]] = attrs.Factory(dict)

    def lists(self, path: Path) -> bool:
        return bool(self._hashes(path))

    def unchanged(self, path: Path) -> bool:
        return self.lists(path) and hashlib.sha256(path.read_bytes()).hexdigest() in self._hashes(path)

    def add(self, path: Path, content: bytes) -> None:
        if (digest := hashlib.sha256(content).hexdigest()) not in self._hashes(path):
            with (path.parent / MANIFEST).open("ab") as manifest:
                manifest.write(b"\n" + json.dumps([path.name, digest]).encode())
            self._hashes(path).add(digest)

    def _hashes(self, path: Path) -> set[str]:
        if path.parent not in self._read:
            files = self._read[path.parent] = {}
            with suppress(OSError):
                for line in (path.parent / MANIFEST).read_bytes().splitlines():
                    with suppress(ValueError, TypeError):
                        name, digest = json.loads(line)
                        files.setdefault(unicodedata.normalize("NFC", name), set()).add(digest)
        return self._read[path.parent].setdefault(unicodedata.normalize("NFC", path.name), set())


@attrs.define
class Outputs:
    """`path` is a folder, or with `is_file` the file of the first format. None writes no files."""

    path: Path | None
    formats: Sequence[Format]
    is_file: bool = False
    force: bool = False
    protected: Collection[Path] = ()
    manifests: Manifests = attrs.Factory(Manifests)
    _indexed: dict[str, tuple[Path, dict[Path, Result]]] = attrs.Factory(dict)

    @classmethod
    def choose(cls, path: Path | None, asked: Sequence[str | Format], components: Components) -> "Outputs":
        registry = components.registry
        classes = [registry.find("format", each) if isinstance(each, str) else type(each) for each in asked]
        if unwritable := [each.name for each in classes if not each.can_write()]:
            raise UsageError(f"The format {unwritable[0]} can be read but not written.")
        known = _by_name(path, registry.of_kind("format").values()) if path and not path.is_dir() else []
        if known and len(set(classes)) > 1:
            raise UsageError(f"-o {path} is one file. For several formats, give a folder.")
        if known and classes and path and path.suffix.lower() not in (".txt", ".json", *classes[0].suffixes):
            raise UsageError(f"-o {path} and --format {classes[0].name} disagree. Drop one of them.")
        if path and not asked:
            writers = [each for each in known if each.can_write()]
            if known and not writers:
                raise UsageError(f"-o {path}: that format cannot be written. See `spkplug list`.")
            classes = writers[:1] or [registry.find("format", "json")]
        if not path and len(set(classes)) > 1:
            raise UsageError("Several formats cannot share standard output. Give a folder with -o.")
        names = [each.name for each in classes] + [
            name for each in classes if path for name in each.companions
        ]
        instances = {each.name: each for each in asked if not isinstance(each, str)}
        formats = components.create_each(Format, [instances.get(name, name) for name in dict.fromkeys(names)])
        return cls(path, formats, is_file=bool(known))

    def destinations(self, place: Path) -> list[tuple[Format, Path]]:
        if self.path is None:
            return []
        base = self.path.with_suffix("") if self.is_file else self.path / place
        paths = [Path(f"{base}{each.suffixes[0]}") for each in self.formats]
        return list(zip(self.formats, [self.path, *paths[1:]] if self.is_file else paths, strict=True))

    def refusals(self, places: Mapping[Path, Path]) -> dict[Path, SpkplugError]:
        """Given each input's place, why some cannot be written. This also plans the indexes."""
        if len(places) > 1 and self.is_file:
            raise UsageError(
                f"-o {self.path} is one file, but there are {len(places)} inputs. Give a folder."
            )
        if len(places) > 1 and not self.path and not all(each.labels_only for each in self.formats):
            raise UsageError(f"{len(places)} results cannot share standard output. Give a folder with -o.")
        owners: dict[str, Path] = {}
        errors: dict[Path, SpkplugError] = {}
        for source, place in places.items():
            try:
                for _, path in self.destinations(place):
                    if owner := owners.get(folded(str(path))):
                        raise OutputError(f"{path}: wanted for both {owner} and {source}. Choose another -o.")
                    owners[folded(str(path))] = source
                    self.check(path)
            except OutputError as error:
                errors[source] = error
        for each in self.formats if self.path and len(places) > 1 else ():
            if self.path and type(each).write_index is not Format.write_index:
                paths = (self.path / f"{'_' * n}index{each.suffixes[0]}" for n in itertools.count())
                self.check(index := next(path for path in paths if folded(str(path)) not in owners))
                self._indexed[each.name] = index, {}
        return errors

    def write(self, place: Path, result: Result, voices: Path | None) -> None:
        for each, path in self.destinations(place):
            # A page's `enroll` command needs the folder, but results do not give away local paths.
            extra = {"voices": str(voices.absolute())} if voices and each.companions else {}
            shown = attrs.evolve(result, extra={**result.extra, **extra})
            self.save(path, rendered(each, shown, path))
            if each.name in self._indexed:
                brief = tuple(attrs.evolve(segment, words=(), extra={}) for segment in result.segments)
                self._indexed[each.name][1][path] = attrs.evolve(shown, segments=brief)

    def write_indexes(self) -> None:
        for each in (each for each in self.formats if each.name in self._indexed):
            path, results = self._indexed[each.name]
            if results and (text := each.write_index(results, path)) is not None:
                self.save(path, text)

    def check(self, path: Path) -> None:
        """Raise unless `path` may be written."""
        folder = next(parent for parent in path.absolute().parents if parent.exists())
        if not folder.is_dir() or not os.access(folder, os.W_OK) or path.is_dir():
            raise OutputError(f"{path}: cannot be written there. Choose another -o.")
        if not path.exists():
            return
        if path.resolve() in self.protected:
            raise OutputError(f"{path}: this is an input, and is never replaced. Choose another -o.")
        if not path.is_file():
            raise OutputError(f"{path}: not an ordinary file. Leave out -o to write to standard output.")
        if not (self.force or self.manifests.unchanged(path) or Manifests().unchanged(path)):
            why = "was edited after spkplug wrote it" if self.manifests.lists(path) else "is not from spkplug"
            raise OutputError(f"{path}: {why}. Choose another -o, or replace it with --force.")

    def save(self, path: Path, content: str | bytes) -> None:
        self.check(path)  # Again: someone may have edited it during a long run.
        content = content.encode(errors="replace") if isinstance(content, str) else content
        with atomic_write(path) as file:
            file.write(content)
            self.manifests.add(path, content)


def rendered(format: Format, result: Result, destination: Path | None = None) -> str:
    with blaming(format):
        if not isinstance(text := format.write(result, destination), str):
            raise TypeError(f"`write` must return text, not {type(text).__name__}")
    return text


def _by_name(path: Path, formats: Iterable[type[Format]]) -> list[type[Format]]:
    """The formats that a file's name may mean, the likeliest first: ep.podcast.json is not plain JSON."""
    name = path.name.lower()
    fitting = [each for each in formats if name.endswith(each.suffixes)]
    return sorted(fitting, key=lambda each: -len(each.suffixes[0]) * name.endswith(each.suffixes[0]))
