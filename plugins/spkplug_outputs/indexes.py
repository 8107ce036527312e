"""Find all that an output folder's index page lists: the results of this run, and those of earlier ones."""

import itertools
import os
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

import attrs

from spkplug import Format, Registry, Result, SpkplugError, read
from spkplug_media.folders import folded
from spkplug_outputs.manifest import Manifests


def has_index(format: Format) -> bool:
    return type(format).write_index is not Format.write_index


def pages_under(root: Path, format: Format, manifests: Manifests, registry: Registry) -> dict[Path, Path]:
    """Each file that spkplug wrote in this format, with the file that its result can be read from."""
    suffix = format.suffixes[0]
    readable = [registry.find("format", name).suffixes[0] for name in format.companions]
    pages = {}
    for folder, _, _ in os.walk(root):
        for page in (each for each in manifests.files_in(Path(folder)) if each.name.endswith(suffix)):
            sources = [Path(str(page).removesuffix(suffix) + each) for each in readable]
            sources += [page] if format.can_read() and manifests.written_with(page) else []
            if page.exists() and (source := next(filter(manifests.lists, sources), None)):
                pages[page] = source
    return pages


def index_path(root: Path, format: Format, taken: Collection[Path]) -> Path:
    """`index`, unless a recording has that name."""
    names = {folded(str(path)) for path in taken}
    paths = (root / f"{'_' * count}index{format.suffixes[0]}" for count in itertools.count())
    return next(path for path in paths if folded(str(path)) not in names)


def listed_results(
    pages: Mapping[Path, Path], known: Mapping[Path, Result], registry: Registry
) -> dict[Path, Result]:
    """`known`, and the other pages' results from disk. One that has gone or is damaged is left out."""
    results = dict(known)
    for page in pages.keys() - known.keys():
        with suppress(SpkplugError):
            results[page] = without_words(read(pages[page], registry=registry))
    return results


def without_words(result: Result) -> Result:
    """Small enough to keep a whole archive's results in memory."""
    return attrs.evolve(
        result, segments=tuple(attrs.evolve(each, words=(), extra={}) for each in result.segments)
    )
