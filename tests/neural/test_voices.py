"""From embeddings to named turns with the shipped models. The embeddings are synthetic."""

import attrs
import numpy as np
import pytest

from spkplug import Analysis, Model, Voiceprint
from spkplug.arrays import unit
from spkplug.identify import identify
from spkplug_neural import NeuralExtractor, clustering, scoring
from spkplug_neural.networks import DIMENSIONS
from spkplug_neural.overlap import unmixed
from spkplug_neural.segments import reliability, segments_of
from spkplug_searn import EasyFirst

EXTRACTOR = NeuralExtractor()
RNG = np.random.default_rng(0)
# Random directions are neither voices nor noises, so lean them the way that voices lie.
VOICES = unit(unit(RNG.normal(size=(600, DIMENSIONS))) + 0.3 * unit(scoring.layers("voiced")[0][:-1, 0]))


def heard(who):
    """Turns of 2 s, with a second between them."""
    count, trust = len(who), reliability(np.array(2.0))
    noise = unit(np.random.default_rng(1).normal(size=(count, DIMENSIONS)))
    starts = 180 * np.arange(count) + 30
    activity = np.zeros((180 * count + 30, 6), np.uint8)
    for start, person in zip(starts, who, strict=True):
        activity[start : start + 120, [person % 3, 3]] = 255
    arrays = {
        "activity": activity,
        "subsegments": np.column_stack([starts, starts + 120, np.array(who) % 3]),
        "vectors": unit(trust * VOICES[who] + np.sqrt(1 - trust**2) * noise).astype(np.float16),
        "heard": np.tile(np.float32([2, 1]), (count, 1)),
        "clips": np.ones(count, int),
        "subwindows": np.zeros((0, DIMENSIONS)),
    }
    return Analysis(len(activity) * 270 / 16000, arrays)


def cast_of(people):
    blur = unit(np.random.default_rng(2).normal(size=VOICES.shape))
    return {
        f"P{each}": Voiceprint(unit(VOICES[each] + 0.5 * blur[each]).astype("f"), 10.0) for each in people
    }


def speakers_of(who, cast):
    labeler = Model.load(EasyFirst.shipped_model("neural")).component
    return [turn[2] for turn in identify("scene", heard(who), cast, EXTRACTOR, labeler).result.turns()]


@pytest.mark.parametrize("absent", [[], [7, 8], range(100, 600)])
def test_strangers_are_told_apart_and_the_absent_get_nothing(absent):
    expected = ["P0", "unknown_1", "P1", "unknown_2"] * 8
    assert speakers_of([0, 2, 1, 3] * 8, cast_of([0, 1, *absent])) == expected


def test_without_a_cast_everyone_is_a_stranger():
    assert speakers_of([5, 6, 7] * 6, {}) == ["unknown_1", "unknown_2", "unknown_3"] * 6


def test_a_long_recording_is_grouped_in_blocks_without_splitting_people(monkeypatch):
    monkeypatch.setattr(clustering, "MERGE_BLOCK", 100)
    who = np.random.default_rng(3).integers(20, size=700)
    groups = clustering.cluster_embeddings(segments_of(heard(who))).best
    assert len(set(zip(who, groups, strict=True))) == 20 == groups.max() + 1


def test_a_voice_under_another_is_heard():
    segments = segments_of(heard([0, 1] * 6 + [0, 0]))
    segments.vectors[-1] = unit(VOICES[0] + 0.6 * VOICES[1])
    segments.spans[-1], segments.alone[-1], segments.seconds[-1] = segments.spans[-2], 0, 0.5
    mixed = attrs.evolve(segments, different=np.array([[12, 13]]))
    assert (VOICES[:2] @ mixed.vectors[-1]).argmax() == 0
    assert (VOICES[:2] @ unmixed(mixed).vectors[-1]).argmax() == 1


def test_a_second_voice_in_an_enrolment_clip_is_left_out():
    voice = EXTRACTOR.voiceprint(heard([0, 0, 1, 0, 1, 0, 0]))
    assert 9 < voice.seconds <= 10 and voice.vector @ VOICES[1] < 0.25


def test_a_match_needs_similarity_and_is_symmetric():
    cast = list(cast_of([0, 1]).values())
    spoken = [EXTRACTOR.voiceprint(heard([0] * 10))]
    scores = EXTRACTOR.compare(spoken, cast)
    assert scores[0, 0] > 5 > -2 > scores[0, 1]
    assert pytest.approx(scores, abs=1e-4) == EXTRACTOR.compare(cast, spoken).T


def test_laughter_in_an_enrolment_clip_counts_for_little():
    analysis = heard([0, 0, 0, 0])
    vectors = analysis.arrays["vectors"]
    laughter = unit(0.5 * VOICES[0] - unit(scoring.layers("voiced")[0][:-1, 0]))
    vectors[2:] = laughter
    voice = EXTRACTOR.voiceprint(analysis)
    assert voice.seconds < 4.5 and voice.vector @ unit(vectors[:2].sum(axis=0).astype("f")) > 0.95


def test_the_subwindows_in_which_the_lower_voice_shows_count_most():
    segments = segments_of(heard([0, 1, 2] * 6 + [0, 0]))
    # Where the clearer voice prevails, it happens to resemble a third person.
    subwindows = np.array([*[unit(VOICES[0] + 0.6 * VOICES[2])] * 4, VOICES[1]])
    segments.vectors[-1] = unit(subwindows.sum(axis=0))
    segments.spans[-1], segments.alone[-1], segments.seconds[-1] = segments.spans[-2], 0, 0.5
    whole = attrs.evolve(segments, different=np.array([[18, 19]]))
    windowed = attrs.evolve(whole, subwindows=subwindows, windowed=np.full(5, 19))
    assert [(VOICES[:3] @ unmixed(each).vectors[-1]).argmax() for each in (whole, windowed)] == [2, 1]
