"""Where results go. Only a file that is byte for byte what spkplug wrote there is replaced."""

import os
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import attrs

from spkplug import Format, OutputError, Registry, Result, SpkplugError, UsageError, default_registry
from spkplug.contracts import blaming
from spkplug.files import atomic_write, writing
from spkplug_media.folders import as_text, folded
from spkplug_outputs.indexes import has_index, index_path, listed_results, pages_under, without_words
from spkplug_outputs.manifest import Command, Manifests, Origin

MAX_NAME_BYTES = 255  # On all common file systems.


@attrs.define
class Outputs:
    """`path` is a folder, or with `is_file` the file of the first format. None writes no files.

    Call `plan`, then `write` for each result, then `finish`. `command` is recorded for `enroll` to show.
    """

    path: Path | None
    formats: Sequence[Format]
    is_file: bool = False
    force: bool = False
    protected: Collection[Path] = ()
    command: Command = ()
    registry: Registry = attrs.field(factory=default_registry, repr=False)
    manifests: Manifests = attrs.Factory(Manifests)
    joined: list[Result] | None = None  # The results so far, where several share one file.
    _indexes: dict[str, tuple[Format, Path, dict[Path, Result]]] = attrs.Factory(dict)
    _vacated: set[Path] = attrs.Factory(set)
    _command_key: str = ""
    _stems: Counter[str] = attrs.Factory(Counter)

    def base(self, place: Path) -> Path | None:
        """A result's path without its suffix."""
        if not (self.path and self.is_file):
            return self.path and self.path / place
        suffix = self.formats[0].suffixes[0]  # It may have two parts, as .podcast.json has.
        has_it = self.path.name.lower().endswith(suffix)
        return Path(str(self.path)[: -len(suffix)]) if has_it else self.path.with_suffix("")

    def destinations(self, place: Path) -> list[tuple[Format, Path]]:
        if self.path is None:
            return []
        paths = [Path(f"{self.base(place)}{each.suffixes[0]}") for each in self.formats]
        return list(zip(self.formats, [self.path, *paths[1:]] if self.is_file else paths, strict=True))

    def plan(self, places: Mapping[Path, Path], hint: str = "") -> dict[Path, SpkplugError]:
        """Given each input's place, say why some cannot be written. `hint` says how they might be one."""
        if len(places) > 1 and self.formats and (self.is_file or not self.path):
            self._plan_one_file(len(places), hint)
            self._stems.update(as_text(path.stem) for path in places)
            return {}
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
        for format in self.formats:
            self._plan_index(format, places.values())
        return errors

    def _plan_index(self, format: Format, places: Iterable[Path]) -> None:
        if self.path and not self.is_file and has_index(format) and format.name not in self._indexes:
            pages = {*pages_under(self.path, format, self.manifests, self.registry)}
            pages |= {Path(f"{self.base(place)}{format.suffixes[0]}") for place in places}
            if len(pages) > 1:
                self.check(index := index_path(self.path, format, pages))
                self._indexes[format.name] = format, index, {}

    def _plan_one_file(self, count: int, hint: str) -> None:
        if len(self.formats) == 1 and type(self.formats[0]).write_all is not Format.write_all:
            self.joined = []
            if self.path:
                self.check(self.path)
        elif self.path:
            raise UsageError(
                f"-o {self.path} is one file, but there are {count} inputs. Give a folder.{hint}"
            )
        elif not self.formats[0].labels_only:
            raise UsageError(f"{count} results cannot share standard output. Give a folder with -o.{hint}")

    def write(
        self, place: Path, result: Result, origin: Origin | None = None, also: Iterable[Format] = ()
    ) -> None:
        """`also` has the formats that the result had in an earlier place. They replace no file."""
        if self.joined is not None:
            # In one file, s1/ep and s2/ep must not become one recording.
            is_clear = self._stems[result.recording] == 1
            self.joined.append(
                result if is_clear else attrs.evolve(result, recording=as_text(place.as_posix()))
            )
        elif self.path:
            files = {path: format for format, path in self.destinations(place)}
            for format in also:
                if not (path := Path(f"{self.base(place)}{format.suffixes[0]}")).exists():
                    self._plan_index(files.setdefault(path, format), [place])
            for path, format in files.items():
                if format.name in self._indexes:
                    _, index, listed = self._indexes[format.name]
                    self.save(path, rendered(format.with_index(index), result, path))
                    listed[path] = without_words(result)
                else:
                    self.save(path, rendered(format, result, path))
            root = self.path.parent if self.is_file else self.path
            with writing(root):
                self._command_key = self._command_key or self.manifests.add_command(root, self.command)
                self.manifests.add_group(files, result, root, self._command_key, origin)

    def remove(self, path: Path) -> None:
        """Its folder goes at the end, if nothing else is left there."""
        path.unlink()
        self._vacated.update(each for each in path.parents if self.path in each.parents)

    def finish(self) -> None:
        """Write what needs all the results: a file that they share, and the indexes."""
        if self.joined and self.path:
            self.save(self.path, self.joined_content())
        for format, index, listed in self._indexes.values():
            if listed:
                self.write_index(format, index, listed)
        for folder in sorted(self._vacated, reverse=True):
            with suppress(OSError):
                left = list(folder.iterdir())
                if all(each.name.startswith(".spkplug-") and each.is_file() for each in left):
                    for each in left:
                        each.unlink()
                    folder.rmdir()

    def joined_content(self) -> str | bytes:
        with blaming(self.formats[0]):
            return self.formats[0].write_all(self.joined or (), self.path)

    def write_index(self, format: Format, index: Path, known: Mapping[Path, Result]) -> None:
        pages = pages_under(index.parent, format, Manifests(), self.registry)
        with blaming(format):
            text = format.write_index(listed_results(pages, known, self.registry), index)
        if text is not None:
            self.save(index, text)

    def check(self, path: Path) -> None:
        """Raise unless `path` may be written."""
        if max(len(os.fsencode(part)) for part in path.parts) > MAX_NAME_BYTES:
            raise OutputError(f"{path}: this name is too long. Rename the input, or give a file with -o.")
        with writing(path):
            folder = next(parent for parent in path.absolute().parents if parent.exists())
            if not folder.is_dir() or not os.access(folder, os.W_OK) or path.is_dir():
                raise OutputError(f"{path}: cannot be written there. Choose another -o.")
            if not path.exists():
                return
            if path.resolve() in self.protected:
                raise OutputError(f"{path}: this is an input, and is never replaced. Choose another -o.")
            if not path.is_file():
                raise OutputError(f"{path}: not an ordinary file. Leave out -o to write to standard output.")
            if self.force or self.manifests.unchanged(path) or Manifests().unchanged(path):
                return
        why = "was edited after spkplug wrote it" if self.manifests.lists(path) else "is not from spkplug"
        raise OutputError(f"{path}: {why}. Choose another -o, or replace it with --force.")

    def save(self, path: Path, content: str | bytes) -> None:
        self.check(path)  # Again: someone may have edited it during a long run.
        content = content.encode(errors="replace") if isinstance(content, str) else content
        with atomic_write(path) as file:
            file.write(content)
            self.manifests.add(path, content)


def rendered(format: Format, result: Result, destination: Path | None = None) -> str | bytes:
    with blaming(format):
        if not isinstance(content := format.write(result, destination), str | bytes):
            raise TypeError(f"`write` must return text or bytes, not {type(content).__name__}")
    return content
