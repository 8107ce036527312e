"""Find the label files of recordings, and the spans of each that count."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import attrs
import numpy as np

from spkplug import Floats, InputError, Registry, Result, probe, read_all, read_uem
from spkplug_media.folders import by_stem, files_under, matching

log = logging.getLogger("spkplug")


def recording_name(path: Path, root: Path) -> str:
    """Such as "season1/ep01"."""
    return path.relative_to(root).with_suffix("").as_posix()


def labels_in(
    source: Path, registry: Registry, written: bool = False, text: bool = False
) -> dict[str, Result]:
    """Who speaks when, by recording name, from one file or a folder. With `text`, who says what.

    Of several files for one recording, bare labels win. spkplug's own JSON comes next if the folder
    is one that it has `written` or the user has edited that result, and otherwise last.
    """
    if not source.is_dir():
        results = read_all(source, registry)
        if len(results) == 1 and results[0].segments and not results[0].turns():
            raise InputError(f"{source}: has no timed speaker labels. Give a file that says who speaks when.")
        return {source.stem: results[0]} if len(results) == 1 else {each.recording: each for each in results}
    ranked = sorted(
        _label_files(source, registry, text), key=lambda found: _rank(found[1], found[2], written)
    )
    best = {name: result for name, _, result in reversed(ranked)}
    # Only the JSON says where the audio is, whichever file gives the labels.
    for name, _, result in ranked:
        if result.media:
            best[name] = attrs.evolve(best[name], media=result.media, extra=result.extra)
    return dict(sorted(best.items()))


def _label_files(folder: Path, registry: Registry, text: bool) -> Iterator[tuple[str, str, Result]]:
    """The recording's name, the format's name, and the contents."""
    for path in files_under(folder):
        found = probe(path, registry=registry)
        format = registry.of_kind("format").get(found.format or "")
        if format is None or (text and format.labels_only):
            continue
        if format.labels_only:
            results = read_all(path, registry)  # It may hold several recordings. If damaged, this raises.
        elif found.result:
            results = [found.result] if _has_speakers(found.result, text) else []
        else:
            log.warning(f"{found.problem} This file is left out.")
            continue
        suffix = max(filter(path.name.lower().endswith, format.suffixes), key=len)
        for result in results:
            stem = result.recording if len(results) > 1 else path.name[: -len(suffix)]
            yield (path.parent.relative_to(folder) / stem).as_posix(), format.name, result


def _has_speakers(result: Result, text: bool) -> bool:
    if text:
        return any(segment.text and segment.speaker for segment in result.segments)
    return bool(result.turns()) or bool(result.pipeline and not result.segments)


def _rank(format: str, result: Result, written: bool) -> int:
    if format == "json":
        return 1 if written or "edits" in result.extra else 3
    return 2 if any(segment.text for segment in result.segments) else 0


def paired(names: Sequence[str], others: Sequence[str]) -> dict[str, str]:
    """Each name's partner: the one with its stem in the same folder, or in any if there is no doubt."""

    def as_file(name: str) -> Path:
        return Path(f"{name.replace(' ', '_')}.file")  # RTTM and UEM write a space as `_`.

    files = {as_file(other): other for other in others}
    index, namesakes = by_stem(files), Counter(as_file(name).name.casefold() for name in names)
    partners = {}
    for name, path in zip(names, map(as_file, names), strict=True):
        found = matching(index, path)
        beside = [each for each in found if each.parent == path.parent]
        if beside or namesakes[path.name.casefold()] == len({each.parent for each in found}) == 1:
            partners[name] = files[(beside or found)[0]]
    return partners


def scored_spans(uem: Path | str | None, names: Sequence[str]) -> Mapping[str, Floats | None]:
    """For each recording that a UEM file lists, its spans. With no file, None for every recording."""
    if uem is None:
        return dict.fromkeys(names)
    spans = read_uem(uem)
    partners = paired(names, list(spans))
    if len(names) == len(spans) == 1:
        partners = dict(zip(names, spans, strict=True))
    if not partners:
        raise InputError(f"{uem}: lists none of these recordings. Its first column must hold their stems.")
    note_left_out([name for name in names if name not in partners], f"not in {uem}")
    return {name: np.array(spans[partner]) for name, partner in partners.items()}


def note_left_out(names: Sequence[str], reason: str) -> None:
    if names:
        more = f" and {len(names) - 5} more" if len(names) > 5 else ""
        log.warning(f"Left out, {reason}: {', '.join(names[:5])}{more}.")
