"""The app's pages: the shared templates, and what their controls show."""

from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import attrs

from spkplug import Format, Segment
from spkplug.cli.terminal import summary_of
from spkplug_align.audio_clock import on_audio_clock
from spkplug_edits.history import edits_of, state_of
from spkplug_edits.search import Found, find
from spkplug_edits.teaching import doubtful_lines
from spkplug_outputs.manifest import Manifests
from spkplug_review.archive import Archive
from spkplug_review.people import Recording
from spkplug_review.rendering import index_page, recording_page, render
from spkplug_review.requests import LONGEST_NAME, LONGEST_TEXT, line_key
from spkplug_review.talk import Talker

MOST_PEOPLE = 100  # In each list of the index, until the user asks for all.
MOST_FOUND = 500  # Lines on the search page.
VIDEO_SUFFIXES = (".m4v", ".mkv", ".mov", ".mp4", ".ogv", ".webm")  # Those that a browser may show.


@attrs.define
class Views:
    archive: Archive
    # Speakers keep their colours and keys while edits change their talk times.
    _orders: dict[str, list[str]] = attrs.Factory(dict)

    def recording(self, key: str, followed: Collection[int] = ()) -> str:
        """`followed` are the lines that followed the edit that was just made."""
        revision = self.archive.revision([key])
        result = self.archive.result(key)
        recording = self.archive.recording(key, result, self._orders.get(key, ()))
        self._orders[key] = [talker.speaker.id for talker in recording.talkers]
        command = Manifests().command_of(self.archive.paths[key]) or ()
        doubtful = doubtful_lines(result, self.archive.registry, command)
        marks = dict.fromkeys(doubtful, "doubtful") | dict.fromkeys(followed, "fresh")
        steps = edits_of(result)
        has_picture = result.media and Path(result.media.path).suffix.lower() in VIDEO_SUFFIXES
        controls = self._controls(talker.label for talker in recording.talkers if talker.speaker.name) | {
            "revision": revision,
            "undo": steps[-1].summary if steps else None,
            "followed": followed,
            "doubtful": doubtful,
            "lines": [(line_key(n, s), marks.get(n) or state_of(s)) for n, s in enumerate(result.segments)],
            "picture_url": f"{key}.video" if has_picture else None,
            "export": [(each.name, summary_of(each), f"{key}/{each.name}") for each in self.formats()],
        }
        return recording_page(result, recording, "./" if self.archive.has_index else None, **controls)

    def index(self, undo: str | None, show_all: bool) -> str:
        revision = self.archive.revision(self.archive.paths)
        recordings = self.archive.recordings()
        most = None if show_all else MOST_PEOPLE
        return index_page(
            recordings, **self._controls() | {"revision": revision, "undo": undo, "most_people": most}
        )

    def search(self, name: str, text: str) -> str:
        found = self.found(name, text, words=False)
        query = urlencode({"name": name, "text": text})
        choices = [("wav", "The audio of these lines, joined.")] if any(e.result.media for e in found) else []
        choices += [(each.name, summary_of(each)) for each in self.formats()] if found else []
        export = [(format, summary, f"find/{format}?{query}") for format, summary in choices]
        shown, room = [], MOST_FOUND
        for each in found:
            if room > 0:
                shown.append(self._hits(each, room))
                room -= len(each.lines)
        total = sum(len(each.lines) for each in found)
        values = {"name": name, "text": text, "total": total, "recordings": len(found), "most": MOST_FOUND}
        return render("find.html", self._controls() | {"export": export}, shown=shown, **values)

    def found(self, name: str, text: str, words: bool) -> list[Found]:
        paths = [path for path in self.archive.paths.values() if path.exists()]
        return find(name, paths, text or None, words=words) if name or text else []

    def formats(self) -> Sequence[type[Format]]:
        return [
            each for _, each in sorted(self.archive.registry.of_kind("format").items()) if each.can_write()
        ]

    def _hits(self, found: Found, room: int) -> tuple[Recording, list[tuple[int, Segment, Talker | None]]]:
        recording = self.archive.overview(self.archive.key_of(found.path))
        by_id: dict[str | None, Talker] = {talker.speaker.id: talker for talker in recording.talkers}
        lines = zip(found.lines[:room], on_audio_clock(found.result).segments, strict=False)
        return recording, [(number, segment, by_id.get(segment.speaker)) for number, segment in lines]

    def _controls(self, names: Iterable[str] = ()) -> dict[str, Any]:
        return {
            "names": sorted({*names, *self.archive.known_names()}),
            "enrolled": set(self.archive.library_names()),
            "has_voices": self.archive.voices is not None,
            "longest_name": LONGEST_NAME,
            "longest_text": LONGEST_TEXT,
            **dict.fromkeys(("revision", "undo", "followed", "export"), ""),
        }
