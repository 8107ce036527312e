"""What every extractor must do."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from spkplug.arrays import SAMPLE_RATE, Floats
from spkplug.base.extractor import Extractor
from spkplug.contracts import ConformanceError, check_array, checked_observations, expect
from spkplug.model import Model
from spkplug.observations import Analysis, Cast, Observations
from spkplug.testing.expect import alike, expect_repeatable, expect_untouched, reloaded
from spkplug.testing.labelers import Decider
from spkplug.testing.synthetic import make_audio

TURNS = np.array([[0.0, 3.0], [4.0, 7.0]])


@cache
def _chunks() -> tuple[Floats, ...]:
    """Two voices, at `TURNS`."""
    return make_audio(12, 110), np.zeros(SAMPLE_RATE, np.float32), make_audio(12, 210, seed=1)


def _analysis(extractor: Extractor, chunks: Sequence[Floats]) -> Analysis:
    analysis = extractor.analyze(chunk.copy() for chunk in chunks)
    expect(isinstance(analysis, Analysis), "`analyze` must return an `Analysis`.")
    seconds = sum(map(len, chunks)) / SAMPLE_RATE
    expect(abs(analysis.duration - seconds) < 0.05, f"`duration` is {analysis.duration}, not {seconds}.")
    return analysis


def _scene(extractor: Extractor) -> tuple[Analysis, Cast]:
    analysis = _analysis(extractor, _chunks())
    cast = {}
    for name, turn in zip(("Ada", "Ben"), TURNS, strict=True):
        if (voice := extractor.voiceprint(analysis, turn[None])) is None:
            raise ConformanceError("`voiceprint` found nobody in three seconds of `make_audio`.")
        check_array("vector", voice.vector, (None,))
        expect(abs(np.linalg.norm(voice.vector) - 1) < 1e-2, "A voiceprint's `vector` must have length 1.")
        cast[name] = voice
    return analysis, cast


def _observed(
    extractor: Extractor, analysis: Analysis, cast: Cast, spans: Floats | None = None
) -> Observations:
    seen = extractor.observe(analysis, cast, spans)
    expect(isinstance(seen, Observations), "`observe` must return `Observations`.")
    expect(list(seen.names) == [name for name in cast if name in seen.names], "`names` must follow the cast.")
    checked_observations(extractor, seen)
    expect((seen.durations > 0).all(), "Each span must end after it starts.")
    expect((np.diff(seen.spans[:, 0]) >= 0).all(), "`spans` must be sorted by start.")
    expect(
        np.allclose(seen.probabilities.sum(axis=1), 1, atol=1e-3), "`probabilities` must sum to 1 in a row."
    )
    speakers = np.where(seen.decision == seen.non_speech, -1, seen.decision)
    for speaker, turns in extractor.turns(analysis, seen, speakers).items():
        expect(speaker >= 0 and speaker in speakers, "`turns` must keep to the speakers that it was given.")
        check_array("turns", turns, (None, 2))
    return seen


def typical_input(extractor: Extractor) -> None:
    analysis, cast = _scene(extractor)
    _observed(extractor, analysis, cast)
    voices = list(cast.values())
    scores = extractor.compare(voices[:1], [*voices, extractor.pool(voices)])
    check_array("compare()", scores, (1, 3))
    expect(scores[0, 0] > scores[0, 1], "`compare` must score a voice higher against itself than another.")


def empty_input(extractor: Extractor) -> None:
    """No samples, a few, and silence."""
    cast = _scene(extractor)[1]
    for chunks in [], [np.zeros(10, np.float32)], [np.zeros(SAMPLE_RATE, np.float32)]:
        analysis = _analysis(extractor, chunks)
        _observed(extractor, analysis, cast)
        expect(extractor.voiceprint(analysis) is None, "`voiceprint` must return None when nobody speaks.")


def one_segment(extractor: Extractor) -> None:
    seen = _observed(extractor, *_scene(extractor), TURNS[:1])
    expect(alike(seen.spans, TURNS[:1]), "Given `spans`, `observe` must use exactly those.")


def unseen_cast(extractor: Extractor) -> None:
    analysis, cast = _scene(extractor)
    casts: list[Cast] = [{}, {"Dee": cast["Ben"]}, cast]
    widths = {_observed(extractor, analysis, each).evidence.shape[2] for each in casts}
    expect(len(widths) == 1, "The number of `evidence` features must not depend on the cast.")


def determinism(extractor: Extractor) -> None:
    analysis, cast = _scene(extractor)
    expect_repeatable(extractor.observe, analysis, cast)
    again = extractor.analyze(iter(np.array_split(np.concatenate(_chunks()), 13)), threads=2)
    expect(alike(analysis, again), "`analyze` must give one answer, whatever the chunks and threads.")


def untouched_inputs(extractor: Extractor) -> None:
    analysis, cast = _scene(extractor)
    expect_untouched(extractor.analyze, list(_chunks()))
    expect_untouched(extractor.voiceprint, analysis, TURNS)
    expect_untouched(extractor.observe, analysis, cast)


def save_and_load(extractor: Extractor) -> None:
    """The cache can hold its analysis, and a model its options."""
    analysis, cast = _scene(extractor)
    for key, array in analysis.arrays.items():
        plain = isinstance(array, np.ndarray) and not array.dtype.hasobject
        expect(plain, f"The analysis array {key!r} must be a numpy array without Python objects.")
    loaded = reloaded(Model(Decider(), extractor)).extractor
    expect(
        loaded and alike(loaded.observe(analysis, cast), extractor.observe(analysis, cast)),
        "A new instance observes differently. Keep all that `analyze` finds in the `Analysis`.",
    )


CHECKS = (typical_input, empty_input, one_segment, unseen_cast, determinism, untouched_inputs, save_and_load)
