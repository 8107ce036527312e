"""What a moved line teaches about the other lines, and which lines are worth asking about."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import attrs
import numpy as np

from spkplug import (
    Components,
    Floats,
    Media,
    Registry,
    Result,
    SpkplugError,
    UnavailableError,
    default_registry,
)
from spkplug.contracts import blaming
from spkplug_edits.applying import edited
from spkplug_edits.draft import Draft
from spkplug_edits.history import SET_BY_USER, state_of
from spkplug_edits.reassigning import reassigned
from spkplug_edits.records import Move
from spkplug_edits.units import Units
from spkplug_media.cache import stored_analysis

Command = Sequence[str | Path]

# A line is doubtful with this many seconds expected wrong, or else under this confidence.
WORTH_CHECKING, UNSURE = 0.25, 0.7

_embeddings: dict[tuple[Media, str], tuple[Floats, Floats]] = {}  # Of the last recording, for the app.


def taught(
    result: Result, move: Move, registry: Registry | None = None, command: Command = ()
) -> tuple[Move, list[str]]:
    """The move with the lines that follow it, or else with a notice of why none can.

    `command` is the `run` that made the result, whose options the cached analysis depends on.
    """
    after = edited(result, move)
    try:
        units = _units(after, registry, command)
    except SpkplugError as error:
        return move, [f"Only this line changed. {error}"]
    if not len(units.labels):
        return move, []
    was, now = (
        [each.segments[index].speaker for index in Draft(each).find(move.line)] for each in (result, after)
    )
    moved = units.fixed & np.isin(units.lines, Draft(after).find(move.line))
    source = next((units.ids.index(id) for id in was if id in units.ids and id not in now), None)
    return attrs.evolve(move, followers=units.followers(after, *reassigned(units, moved, source))), []


def doubtful_lines(result: Result, registry: Registry | None = None, command: Command = ()) -> list[int]:
    """Indices of the lines to check, by the seconds that are expected to be wrong in each.

    A long line comes early even at a fair confidence, because it also teaches most about the others.
    Given a `registry`, this calls `get_ready` too, since whoever asks is about to move lines.
    """
    if registry:
        get_ready(result, registry, command)
    stakes = {}
    for index, line in enumerate(result.segments):
        if line.confidence is not None and state_of(line) not in SET_BY_USER:
            seconds = (1 - line.confidence) * ((line.end or 0) - (line.start or 0))
            if seconds >= WORTH_CHECKING or line.confidence < UNSURE:
                stakes[index] = seconds
    return sorted(stakes, key=lambda index: -stakes[index])


def get_ready(result: Result, registry: Registry | None = None, command: Command = ()) -> None:
    """Load the recording's embeddings now, so that the first move is as quick as the next."""
    with suppress(SpkplugError):
        _units(result, registry, command)


def _units(result: Result, registry: Registry | None, command: Command) -> Units:
    """Raises `UnavailableError` rather than analyse the audio, which an edit cannot wait for."""
    if result.pipeline.get("channels") == "separate":
        raise UnavailableError("The speakers come from separate channels, which the other lines keep to.")
    if not result.media or not Path(result.media.path).exists():
        raise UnavailableError("Other lines can follow only where the audio is at hand.")
    assignments = (str(value).partition("=") for flag, value in pairwise(command) if flag == "--set")
    options = {key: value for key, _, value in assignments if key.startswith("extractor.")}
    extractor = Components(
        extractor=result.pipeline.get("extractor"), options=options, registry=registry or default_registry()
    ).create_extractor()
    key = result.media, repr(extractor)
    if (known := _embeddings.get(key)) is None:
        if not (analysis := stored_analysis(result, extractor)):
            raise UnavailableError(
                "The cache lacks the analysis. Run spkplug again, and later moves will teach."
            )
        with blaming(extractor):
            seen = extractor.observe(analysis, {})
        kept = seen.durations > 0
        _embeddings.clear()
        known = _embeddings[key] = seen.spans[kept], seen.vectors[kept].astype(np.float32)
    return Units.of(result, *known)
