"""A user's corrections are true history: with those lines fixed, the labeler decides the rest again."""

from collections.abc import Sequence
from pathlib import Path

import attrs
import numpy as np

from spkplug import (
    UNDECIDED,
    Analysis,
    Components,
    Extractor,
    Labeler,
    Registry,
    Result,
    SpkplugError,
    UnavailableError,
)
from spkplug_edits.applying import edited
from spkplug_edits.history import SET_BY_USER, state_of
from spkplug_edits.records import Move
from spkplug_edits.units import Units
from spkplug_media import cache


def taught(
    result: Result, move: Move, registry: Registry, command: Sequence[str | Path] = ()
) -> tuple[Move, list[str]]:
    """The move with the lines that follow it, or else with a notice of why none can."""
    after = edited(result, move)
    try:
        extractor, labeler, analysis = _stored(result, registry)
    except SpkplugError as error:
        return move, [f"Only this line changed. {error}"]
    turns = after.turns()
    spans = {s.id: np.array([t[:2] for t in turns if t[2] == s.id]).reshape(-1, 2) for s in after.speakers}
    cast = {id: voice for id in spans if (voice := extractor.voiceprint(analysis, spans[id]))}
    seen = extractor.observe(analysis, cast)
    units = Units.of(after, seen.spans, seen.vectors)
    speakers = np.array([*map(units.ids.index, seen.names), UNDECIDED, UNDECIDED])
    candidates = np.array([seen.names.index(id) if id in seen.names else UNDECIDED for id in units.ids], int)
    fixed = np.full(len(seen), UNDECIDED)
    fixed[units.numbers[units.fixed]] = candidates[units.labels[units.fixed]]
    labeling = labeler.label_given(seen, fixed)
    labels, confidences = speakers[labeling.labels[units.numbers]], labeling.confidences[units.numbers]
    labels = np.where((labels != UNDECIDED) & (confidences > 0.6) & ~units.fixed, labels, units.labels)
    return attrs.evolve(move, followers=units.followers(after, labels, confidences)), []


def doubtful_lines(
    result: Result, registry: Registry | None = None, command: Sequence[str | Path] = ()
) -> list[int]:
    """Indices of the lines to check, those whose answer would settle most first."""
    doubts = {
        index: (1 - line.confidence) * ((line.end or 0) - (line.start or 0))
        for index, line in enumerate(result.segments)
        if line.confidence is not None and line.confidence < 0.9 and state_of(line) not in SET_BY_USER
    }
    return sorted(doubts, key=lambda index: -doubts[index])


def _stored(result: Result, registry: Registry) -> tuple[Extractor, Labeler, Analysis]:
    if not result.media or not Path(result.media.path).exists():
        raise UnavailableError("Its audio is not there, so no other line can follow.")
    components = Components(
        extractor=result.pipeline.get("extractor"), labeler=result.pipeline.get("labeler"), registry=registry
    )
    extractor = components.create_extractor()
    if not (analysis := cache.stored_analysis(result, extractor)):
        raise UnavailableError(
            "The cache no longer has its analysis. Run spkplug on it again, and later moves will teach."
        )
    return extractor, components.create_labeler(extractor), analysis
