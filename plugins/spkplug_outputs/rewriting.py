"""Bring a stored result's files up to date after an edit."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from spkplug import Format, Registry, Result, SpkplugError
from spkplug.files import atomic_write
from spkplug_outputs.indexes import has_index, index_path, pages_under
from spkplug_outputs.manifest import Manifests
from spkplug_outputs.outputs import Outputs, rendered


def rewrite(path: Path, result: Result, registry: Registry, index: bool = True) -> list[str]:
    """Replace the result at `path` and the files written with it. Returns notices of those left alone."""
    outputs = Outputs(None, (), registry=registry)
    manifests, notices = outputs.manifests, list[str]()
    content = str(rendered(registry.create(Format, "json"), result, path)).encode(errors="replace")
    # A result that the user changed by hand stays theirs, so that a later run does not replace it.
    is_ours = not path.exists() or not manifests.lists(path) or manifests.unchanged(path)
    with atomic_write(path) as file:
        file.write(content)
        if is_ours:
            manifests.add(path, content)
    for sibling, format in _siblings(path, manifests, registry):
        try:
            if listing := _index_of(sibling, format, manifests):
                format = format.with_index(listing)
            outputs.save(sibling, rendered(format, result, sibling))
        except SpkplugError as error:
            notices.append(_left_alone(sibling, error, manifests))
    return notices + (rewrite_index(path, registry) if index else [])


def rewrite_index(path: Path, registry: Registry, known: Mapping[Path, Result] | None = None) -> list[str]:
    """Rewrite the index that lists this result, if there is one. `known` has results by their JSON's path."""
    outputs, notices = Outputs(None, (), registry=registry), []
    for sibling, format in _siblings(path, outputs.manifests, registry):
        if index := _index_of(sibling, format, outputs.manifests):
            pages = pages_under(index.parent, format, outputs.manifests, registry) if known else {}
            loaded = {page: known[source] for page, source in pages.items() if known and source in known}
            try:
                outputs.write_index(format, index, loaded)
            except SpkplugError as error:
                notices.append(_left_alone(index, error, outputs.manifests))
    return notices


def _siblings(path: Path, manifests: Manifests, registry: Registry) -> Iterator[tuple[Path, Format]]:
    return (each for each in written_together(path, manifests, registry) if each[0] != path)


def written_together(path: Path, manifests: Manifests, registry: Registry) -> Iterator[tuple[Path, Format]]:
    """The files of one result. In a manifest from version 0.1, which has no groups, they share a stem."""
    installed = registry.of_kind("format")
    if (files := manifests.written_with(path)) is None:
        writers = reversed([each for each in installed.values() if each.can_write()])
        files = {path.with_name(path.stem + each.suffixes[0]): (each.name, {}) for each in writers}
    for sibling, (name, options) in files.items():
        if name in installed and manifests.lists(sibling) and sibling.exists():
            yield sibling, registry.create(Format, name, options)


def _index_of(page: Path, format: Format, manifests: Manifests) -> Path | None:
    if not has_index(format):
        return None
    root = manifests.root_of(page)
    results = [
        each for each in manifests.files_in(root) if each.stem.endswith("index") and each.suffix == ".json"
    ]
    index = index_path(root, format, [each.with_suffix(format.suffixes[0]) for each in results])
    return index if manifests.lists(index) and index.exists() else None


def _left_alone(path: Path, error: SpkplugError, manifests: Manifests) -> str:
    cause = error if manifests.unchanged(path) else "it was changed after spkplug wrote it."
    return f"{path} was not updated: {cause}"
