"""The results that earlier runs left in the output folder. A recording keeps one, and it keeps its words."""

import itertools
import os
from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import nullcontext, suppress
from functools import cached_property
from pathlib import Path

import attrs

from spkplug import Format, InputError, OutputError
from spkplug.files import writing
from spkplug_edits.history import edits_of
from spkplug_edits.rerun import StoredEdits, same_recording
from spkplug_edits.store import locked
from spkplug_edits.stored import is_result, load, speakers_in
from spkplug_media.folders import files_under, folded, real_path
from spkplug_media.store import content_hash
from spkplug_outputs.manifest import Manifests, Origin
from spkplug_outputs.outputs import Outputs
from spkplug_outputs.rewriting import written_together


@attrs.frozen(slots=False)
class EarlierResults:
    """Those that a run into this same folder placed. A file that the user named with -o is not one."""

    outputs: Outputs
    cache: bool

    def places_of(self, source: Path) -> list[Path]:
        """Where the results of this very file are."""
        return list(dict.fromkeys(place for _, place, _ in self._index.get(source, ())))

    def files_of(self, origin: Origin, own: Path, taken: Collection[str]) -> dict[Path, Format]:
        """The files of this recording's results, outside the folded places that are `taken`.

        `own` is its JSON in its present place.
        """
        manifests, files = self.outputs.manifests, dict[Path, Format]()
        for path, place, earlier in (*self._index.get(origin.path, ()), *self._index.get(origin.content, ())):
            if folded(str(place)) in taken or path in files or self._is_copy(earlier, origin):
                continue
            if self.is_a_copy_s(path, origin, own):
                continue
            has_moved = any(self._holds(each, origin) for each in (own, own.with_suffix(path.suffix)))
            if has_moved and path.exists() and not is_result(path) and not manifests.unchanged(path):
                continue  # The move left it behind, and it is the user's now.
            for each, format in written_together(path, manifests, self.outputs.registry):
                if manifests.origin_of(each) in (None, earlier):
                    files[each] = format
        return files

    def is_a_copy_s(self, path: Path, origin: Origin, own: Path) -> bool:
        """Whether it is from another path, with edits of the same audio that the result `own` lacks."""
        earlier, stored = recorded_origin(path, self.outputs.manifests), path.with_suffix(".json")
        if not earlier or earlier.path == origin.path or not (is_result(own) and self._holds(own, origin)):
            return False
        return bool(_steps(stored) - _steps(own)) and same_recording(load(stored), load(own))

    def _holds(self, path: Path, origin: Origin) -> bool:
        """Whether it is this recording's result. After a renumbering it is another's."""
        held = recorded_origin(path, self.outputs.manifests)
        return path.exists() and (not held or held.content == origin.content)

    def _is_copy(self, earlier: Origin, origin: Origin) -> bool:
        with suppress(InputError):
            return earlier.path != origin.path and content_hash(earlier.path, self.cache).startswith(
                origin.content
            )
        return False

    @cached_property
    def _index(self) -> dict[Path | str, list[tuple[Path, Path, Origin]]]:
        """Each file with its place and origin, under both the origin's path and its content."""
        root, manifests, index = self.outputs.path, self.outputs.manifests, defaultdict(list)
        if not root or self.outputs.is_file or not root.is_dir():
            return {}
        for path in filter(manifests.lists, files_under(root)):
            if manifests.written_with(path) and manifests.root_of(path) != Path(os.path.normpath(root)):
                continue
            origin = recorded_origin(path, manifests)
            if origin and folded(path.stem) in map(folded, (origin.path.stem, origin.path.name)):
                entry = path, path.relative_to(root).with_suffix(""), origin
                for key in origin:
                    index[key].append(entry)
        return index


def recorded_origin(path: Path, manifests: Manifests) -> Origin | None:
    """Where a manifest does not say, a JSON result names its media."""
    if (origin := manifests.origin_of(path)) or not is_result(path):
        return origin
    with suppress(InputError):
        if media := speakers_in(path).media:
            return Origin.of(media.path, media.hash)
    return None


def check_no_words_are_lost(replaced: Iterable[Path], manifests: Manifests) -> None:
    """Raise if a result without words may not take the place of these files."""
    for path in (path for path in replaced if path.exists()):
        with suppress(InputError):
            if manifests.has_recognised_words(path) or (
                is_result(path) and speakers_in(path).pipeline.get("words") == "recognised"
            ):
                raise OutputError(
                    f"{path} has recognised words and this run has none, so nothing was replaced. "
                    "Add --transcribe (or the --transcript) again, or drop the words with --force."
                )


def retire(files: Iterable[Path], successor: Path, outputs: Outputs, edits: StoredEdits) -> list[str]:
    """Remove a result's old files, but for the user's work. `successor` is its new JSON."""
    notices = []
    for path in (path for path in files if real_path(path) not in outputs.protected):
        with locked(path) if (counts := is_result(path)) else nullcontext(), writing(path):
            lacking = _steps(path) - _steps(successor) if counts else set()
            if lacking and is_result(successor) and not same_recording(load(path), load(successor)):
                notices += edits.set_aside(path)
                lacking = set()
            if outputs.manifests.unchanged(path) and not lacking:
                outputs.remove(path)
            elif counts:  # Under its own suffix, `find` and `review` would take it for another recording.
                names = (path.with_name(path.name + ".old" * count) for count in itertools.count(1))
                kept = path.rename(next(each for each in names if not each.exists()))
                notices.append(
                    f"{path} has changes of yours that the new result lacks. It is kept as {kept}."
                )
            else:
                notices.append(f"{path} was changed after spkplug wrote it, so it stays where it is.")
    return notices


def _steps(path: Path) -> set[str]:
    return {step.id for step in edits_of(load(path))} if is_result(path) else set()
