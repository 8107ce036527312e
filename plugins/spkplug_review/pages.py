"""The `html` format: a read-only page for each recording, and an index of several."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from urllib.parse import unquote

import attrs

from spkplug import Format, Result
from spkplug.base.component import state
from spkplug_media.folders import in_real_folder
from spkplug_review.display import relative_url
from spkplug_review.people import Recording
from spkplug_review.rendering import index_page, recording_page


@attrs.frozen(kw_only=True, slots=False)
class Html(Format):
    """A read-only page to share, with a timeline and a player. Writes the JSON too."""

    name = "html"
    suffixes = (".html",)
    companions = ("json",)

    index: Path | None = state(default=None)  # noqa: RUF009 (It is an attrs field.)

    def with_index(self, index: Path) -> "Html":
        return attrs.evolve(self, index=in_real_folder(index))

    def write(self, result: Result, destination: Path | None = None) -> str:
        # Links count their `..` from the folder that the page really lies in.
        folder = (destination.parent if destination else Path()).resolve()
        audio = relative_url(result.media.path, folder) if result.media else None
        index = relative_url(self.index, folder) if self.index else None
        return recording_page(result, Recording.of(result, result.recording, "", audio), index)

    def write_index(self, results: Mapping[Path, Result], destination: Path) -> str:
        real = cache(Path.resolve)
        folder = real(destination.parent)
        recordings = []
        for page, result in sorted(results.items(), key=lambda item: item[0].parts):
            url = relative_url(real(page.parent) / page.name, folder)
            audio = relative_url(result.media.path, folder) if result.media else None
            # With its folder, since stems may repeat.
            recordings.append(Recording.of(result, unquote(url).removesuffix(page.suffix), url, audio))
        return index_page(recordings)
