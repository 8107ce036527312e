"""Each output folder's record of what spkplug wrote there, with what, and by which command."""

import hashlib
import json
import os
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import attrs

from spkplug import Format, Result
from spkplug_media.folders import in_real_folder

MANIFEST = ".spkplug-manifest"
Command = Sequence[str | Path]


class Origin(NamedTuple):
    """The input that a result was made from, and the start of its content's hash."""

    path: Path
    content: str

    @classmethod
    def of(cls, path: Path | str, hash: str) -> "Origin":
        return cls(in_real_folder(Path(path)), hash[:16])


@attrs.define
class _Manifest:
    hashes: dict[str, set[str]] = attrs.Factory(lambda: defaultdict(set))
    groups: dict[str, dict[str, Any]] = attrs.Factory(dict)
    commands: dict[str, list[Any]] = attrs.Factory(dict)

    def take(self, line: Any) -> None:
        match line:
            case [str(name), str(digest)]:
                self.hashes[_composed(name)].add(digest)
            case {"files": dict(files), "of": str(), "root": int(), "command": str()}:
                self.groups.update(dict.fromkeys(map(_composed, files), line))
            case {"command": str(digest), "words": list(words)}:
                self.commands[digest] = words


@attrs.define
class Manifests:
    """A manifest has one JSON value a line: a file's name and hash, a group of files, or a command.

    Lines are only ever added, and before the file is written, so neither a kill nor a second run
    can make a result look like somebody's own file. Paths in it are relative to its folder.
    """

    _read: dict[Path, _Manifest] = attrs.Factory(dict)

    def lists(self, path: Path) -> bool:
        return bool(self._of(path.parent).hashes.get(_composed(path.name)))

    def unchanged(self, path: Path) -> bool:
        return self.lists(path) and self._has(path, path.read_bytes())

    def add(self, path: Path, content: bytes) -> None:
        if not self._has(path, content):
            self._append(path.parent, [path.name, _digest(content)])

    def files_in(self, folder: Path) -> list[Path]:
        return [folder / name for name in self._of(folder).hashes]

    def add_command(self, root: Path, command: Command) -> str:
        """Record a command in its output folder, and return the key for `add_group`."""
        words = [{"path": _relative(each, root)} if isinstance(each, Path) else each for each in command]
        if (digest := _digest(json.dumps(words).encode())[:16]) not in self._of(root).commands:
            self._append(root, {"command": digest, "words": words})
        return digest

    def add_group(
        self, files: Mapping[Path, Format], result: Result, root: Path, command: str, origin: Origin | None
    ) -> None:
        """Record that these files of one folder hold one result."""
        first, recording = next(iter(files)), result.media.hash[:16] if result.media else result.recording
        earlier = [self._group(path) for path in (*files, first.with_suffix(".json"))]
        formats = {k: v for each in earlier if each.get("of") == recording for k, v in each["files"].items()}
        formats |= {path.name: [each.name, each.options()] for path, each in files.items()}
        depth = len(first.parent.relative_to(root).parts)
        line = {"files": formats, "of": recording, "root": depth, "command": command}
        line |= {"from": [_relative(origin.path, first.parent), origin.content]} if origin else {}
        kept = (name for name in formats if first.with_name(name) not in files)
        worded = [name for name in kept if self.has_recognised_words(first.with_name(name))]
        if result.pipeline.get("words") == "recognised" and any(each.text for each in result.segments):
            worded += [path.name for path, each in files.items() if not each.labels_only]
        line |= {"recognised": sorted(worded)} if worded else {}
        if (line := json.loads(json.dumps(line, default=str))) != self._group(first):
            self._append(first.parent, line)

    def written_with(self, path: Path) -> dict[Path, tuple[str, dict[str, Any]]] | None:
        """The format and options of each file that holds this one's result. None if that is not recorded."""
        files = self._group(path).get("files")
        return files and {path.with_name(Path(name).name): tuple(each) for name, each in files.items()}

    def has_recognised_words(self, path: Path) -> bool:
        return _composed(path.name) in map(_composed, self._group(path).get("recognised", ()))

    def origin_of(self, path: Path) -> Origin | None:
        match self._group(path).get("from"):
            case [str(source), str(content)]:
                return Origin(Path(os.path.normpath(path.parent.resolve() / source)), content)
        return None

    def root_of(self, path: Path) -> Path:
        """The output folder of the run that wrote it."""
        return Path(os.path.normpath(path.parent.joinpath(*[".."] * self._group(path).get("root", 0))))

    def command_of(self, path: Path) -> list[str | Path] | None:
        """The arguments of the `spkplug` command that wrote it, as typed from the working folder."""
        root = self.root_of(path)
        words = self._of(root).commands.get(self._group(path).get("command", ""))
        return [
            _nearby(root.resolve() / each["path"]) if isinstance(each, dict) else each for each in words or ()
        ] or None

    def _group(self, path: Path) -> dict[str, Any]:
        return self._of(path.parent).groups.get(_composed(path.name), {})

    def _has(self, path: Path, content: bytes) -> bool:
        return _digest(content) in self._of(path.parent).hashes.get(_composed(path.name), ())

    def _append(self, folder: Path, line: Any) -> None:
        with (folder / MANIFEST).open("ab") as manifest:
            manifest.write(b"\n" + json.dumps(line).encode())
        self._of(folder).take(line)

    def _of(self, folder: Path) -> _Manifest:
        if folder not in self._read:
            self._read[folder] = _Manifest()
            with suppress(OSError):
                for line in (folder / MANIFEST).read_bytes().splitlines():
                    with suppress(ValueError):
                        self._read[folder].take(json.loads(line))
        return self._read[folder]


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", name)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _relative(path: Path, start: Path) -> str:
    try:
        return Path(os.path.relpath(in_real_folder(path), start.resolve())).as_posix()
    except ValueError:  # On another Windows drive.
        return str(path.absolute())


def _nearby(path: Path) -> Path:
    """Relative if it lies under the working folder."""
    path = Path(os.path.normpath(path))
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
