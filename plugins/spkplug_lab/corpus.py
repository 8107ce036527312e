"""Load a corpus: a folder of media with same-stem labels, or of results that point to their media."""

import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypeVar

import attrs
import numpy as np

from spkplug import (
    Analysis,
    Cast,
    Components,
    Example,
    Extractor,
    Floats,
    InputError,
    Registry,
    Result,
    SpkplugError,
    UnavailableError,
    Voiceprint,
    name_key,
    probe,
)
from spkplug.contracts import checked_observations
from spkplug_align.audio_clock import on_audio_clock
from spkplug_lab.labels import labels_in, note_left_out, paired, recording_name, scored_spans
from spkplug_lab.loose_labels import training_example
from spkplug_lab.metrics import speaker_spans
from spkplug_lab.references import example_from
from spkplug_media.cache import analysis_of, analyze, get_ready
from spkplug_media.folders import files_under, is_media
from spkplug_media.recorded import audio_of
from spkplug_media.sources import Mix
from spkplug_media.sources import Source as Track
from spkplug_media.workers import Workers
from spkplug_voices.library import load_cast

log = logging.getLogger("spkplug")
T = TypeVar("T")


@attrs.frozen(eq=False)
class Source:
    """A labelled recording, not yet analysed. Only the spans `uem` count, if given.

    `recorded` is the audio track, or the microphones, that the reference was made from, if it says so.
    """

    name: str
    media: Path
    reference: Result
    uem: Floats | None = None
    recorded: Track | Mix | None = None

    def __str__(self) -> str:
        return str(self.media)


@attrs.frozen(eq=False)
class Episode:
    """`example` has only the trustworthy labels, for training. `exact` has them all, for the oracle."""

    source: Source
    analysis: Analysis
    cast: Cast
    example: Example
    exact: Example

    def __str__(self) -> str:
        return self.source.name


def separate_voices(voices: Path | str | None, corpora: Sequence[Path]) -> Path | None:
    """None if the voices are the corpus itself, whose episodes then enrol each other."""
    if voices is None or Path(voices).resolve() in {corpus.resolve() for corpus in corpora}:
        return None
    return Path(voices)


def media_in(folder: Path, voices: Path | None = None) -> dict[str, Path]:
    """By recording name."""
    if not folder.is_dir():
        raise InputError(f"{folder}: not a folder. A corpus is a folder of labelled recordings.")
    return {
        recording_name(path, folder): path
        for path in files_under(folder, [voices] if voices else [])
        if is_media(path)
    }


def has_audio(folder: Path, voices: Path | None, registry: Registry) -> bool:
    """Whether the folder holds media, or a JSON result whose media is still there."""
    results = (
        probe(path, registry=registry).result for path in files_under(folder) if path.suffix == ".json"
    )
    recorded = (Path(each.media.path).is_file() for each in results if each and each.media)
    return bool(media_in(folder, voices)) or any(recorded)


def sources_in(folder: Path, voices: Path | None, uem: Path | str | None, registry: Registry) -> list[Source]:
    media = media_in(folder, voices)
    found = with_media(labels_in(folder, registry, written=not media), media)
    if not found:
        raise InputError(
            f"{folder}: holds no media with speaker labels beside it, such as ep01.mkv and ep01.rttm, "
            "and no JSON result whose media is still there."
        )
    used = {source.media.resolve() for source in found.values()}
    note_left_out(
        [name for name, path in media.items() if path.resolve() not in used], "with no speaker labels"
    )
    sources = {source.name: source for source in found.values()}
    return [
        attrs.evolve(sources[name], uem=spans) for name, spans in scored_spans(uem, list(sources)).items()
    ]


def with_media(references: Mapping[str, Result], media: Mapping[str, Path]) -> dict[str, Source]:
    """The references that have audio: in `media` under the same stem, or where a result says that it is."""
    beside = {reference: name for name, reference in paired(list(media), list(references)).items()}
    found = {}
    for name, reference in zip(references, map(on_audio_clock, references.values()), strict=True):
        try:
            audio = audio_of(reference)
        except InputError as error:
            if name in beside:
                found[name] = Source(beside[name], media[beside[name]], reference)
            elif reference.media:
                log.warning(f"The audio of {name} is left out. {error}")
        else:
            found[name] = Source(beside.get(name, name), Path(str(audio.path)), reference, recorded=audio)
    return found


def ready_extractor(components: Components) -> Extractor:
    """The one chosen; if none was and the default lacks its models, the fallback."""
    try:
        (extractor := components.create_extractor()).prepare()
    except UnavailableError as reason:
        (extractor := components.fallback(reason).create_extractor()).prepare()
    return extractor


def results_of(outcomes: Sequence[T | SpkplugError]) -> list[T]:
    """What `Workers.map` gave, if nothing failed."""
    results = []
    for outcome in outcomes:
        if isinstance(outcome, SpkplugError):
            raise outcome
        results.append(outcome)
    return results


def analyses_of(sources: Sequence[Source], extractor: Extractor, workers: Workers) -> list[Analysis]:
    def analysed(source: Source, threads: int) -> tuple[Analysis, Sequence[str]]:
        if isinstance(source.recorded, Mix):
            return analysis_of(source.reference, extractor), ()
        found = analyze(source.media, extractor, source.recorded.track if source.recorded else None, threads)
        return found.analysis, found.notices

    heavy = get_ready([source.media for source in sources], extractor)
    done = results_of(workers.map(analysed, sources, "Analysing", heavy))
    for source, (_, notices) in zip(sources, done, strict=True):
        for notice in notices:
            log.warning(f"{source}: {notice}")
    return [analysis for analysis, _ in done]


def load_episodes(
    sources: Sequence[Source],
    voices: Path | None,
    extractor: Extractor,
    registry: Registry,
    workers: Workers,
    perfect_segmentation: bool = False,
    enrolling: int | None = None,
) -> list[Episode]:
    """Without `voices`, each episode's cast comes from the others among the first `enrolling`."""
    enrolled = load_cast(voices, extractor, registry) if voices else None
    analyses = analyses_of(sources, extractor, workers)
    if enrolled is None:
        casts = _casts_from_each_other(sources, analyses, extractor, enrolling or len(sources))
    else:
        casts = [enrolled] * len(sources)
    people = {key for source in sources for key in speaker_spans(source.reference)}
    if not any(name_key(name) in people for cast in casts for name in cast):
        cause = f"is enrolled in {voices}" if voices else "speaks in two recordings, and there is no --voices"
        raise InputError(f"Nobody named in the labels {cause}. Label speakers by the names of their voices.")
    episodes = []
    for source, analysis, cast in zip(sources, analyses, casts, strict=True):
        spans = _true_segments(source.reference, analysis) if perfect_segmentation else None
        observations = checked_observations(extractor, extractor.observe(analysis, cast, spans))
        exact = example_from(observations, source.reference)
        example = training_example(observations, source.reference, source.uem)
        episodes.append(Episode(source, analysis, cast, example, exact))
    return episodes


def _true_segments(reference: Result, analysis: Analysis) -> Floats:
    spans = np.array(sorted(turn[:2] for turn in reference.turns())).reshape(-1, 2).clip(0, analysis.duration)
    return spans[spans[:, 1] > spans[:, 0]]


def _casts_from_each_other(
    sources: Sequence[Source], analyses: Sequence[Analysis], extractor: Extractor, enrolling: int
) -> list[Cast]:
    """An episode never enrols its own speakers: that would be far easier than any real use."""
    voiceprints: dict[str, list[tuple[int, Voiceprint]]] = defaultdict(list)
    spelling: dict[str, str] = {}
    for number, (source, analysis) in enumerate(zip(sources[:enrolling], analyses, strict=False)):
        named = {name_key(each.name): each.name for each in source.reference.speakers if each.name}
        spelling = named | spelling
        for key, spans in speaker_spans(source.reference).items():
            if key in named and (voice := extractor.voiceprint(analysis, spans)):
                voiceprints[key].append((number, voice))
    regulars = {spelling[key]: found for key, found in sorted(voiceprints.items()) if len(found) > 1}
    return [
        {
            name: extractor.pool([voice for at, voice in found if at != number])
            for name, found in regulars.items()
        }
        for number in range(len(sources))
    ]
