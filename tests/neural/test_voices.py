"""From embeddings to named turns with the shipped models. The embeddings are synthetic."""

import attrs
import numpy as np
import pytest

from spkplug import Analysis, Model, Voiceprint
from spkplug.arrays import unit
from spkplug.identify import identify
from spkplug_neural import NeuralExtractor, merging
from spkplug_neural.overlap import unmixed
from spkplug_neural.segmentation import COLUMNS, FRAME_SECONDS, SPEECH
from spkplug_neural.segments import reliability, segments_of
from spkplug_searn import EasyFirst

EXTRACTOR = NeuralExtractor()
SCORERS = EXTRACTOR.fitted
VOICED = unit(SCORERS.layers["voiced"][0][:-1, 0])
# Random directions are neither voices nor noises, so lean them the way that voices lie.
VOICES = SCORERS.compensated(unit(np.random.default_rng(0).normal(size=(600, len(VOICED)))) + 0.3 * VOICED)


def analysed(who, voices=VOICES):
    """Turns of 2 s, with a second between them."""
    count, trust = len(who), reliability(np.array(2.0))
    noise = unit(np.random.default_rng(1).normal(size=(count, len(VOICED))))
    starts = 180 * np.arange(count) + 30
    activity = np.zeros((180 * count + 30, COLUMNS), np.uint8)
    for start, person in zip(starts, who, strict=True):
        activity[start : start + 120, [person % 3, SPEECH]] = 255
    arrays = {
        "activity": activity,
        "subsegments": np.column_stack([starts, starts + 120, np.array(who) % 3]),
        "embeddings": unit(trust * voices[who] + np.sqrt(1 - trust**2) * noise).astype(np.float16),
        "clips": np.tile(np.float32([2, 1, 0]), (count, 1)),
    }
    return Analysis(len(activity) * FRAME_SECONDS, arrays)


def cast_of(people):
    blur = unit(np.random.default_rng(2).normal(size=VOICES.shape))
    return {
        f"P{each}": Voiceprint(unit(VOICES[each] + 0.5 * blur[each]).astype("f"), 10.0) for each in people
    }


def result_of(who, cast):
    labeler = Model.load(EasyFirst.shipped_model("neural")).component
    return identify("scene", analysed(who), cast, EXTRACTOR, labeler).result


def speakers_of(who, cast):
    return [turn[2] for turn in result_of(who, cast).turns()]


def pair(cosine):
    return np.array(
        [
            VOICES[0],
            cosine * VOICES[0]
            + np.sqrt(1 - cosine**2) * unit(VOICES[1] - VOICES[0] * (VOICES[0] @ VOICES[1])),
        ]
    )


@pytest.mark.parametrize("absent", [[], [7, 8], range(100, 600)])
def test_strangers_are_told_apart_and_the_absent_get_nothing(absent):
    expected = ["P0", "unknown_2", "P1", "unknown_4"] * 8
    assert speakers_of([0, 2, 1, 3] * 8, cast_of([0, 1, *absent])) == expected


def test_without_a_cast_everyone_is_a_stranger():
    assert speakers_of([5, 6, 7] * 6, {}) == ["unknown_1", "unknown_2", "unknown_3"] * 6


@pytest.mark.parametrize(("threshold", "speakers"), [(0.5, 2), (0.001, 1)])
def test_two_similar_voices_are_two_speakers_unless_the_threshold_is_low(threshold, speakers):
    seen = NeuralExtractor(clustering_threshold=threshold).observe(analysed([0, 1] * 12, pair(0.6)), {})
    assert len(set(seen.groups)) == speakers and len(set(seen.groups[::2])) == 1


def test_a_cluster_that_is_close_to_a_larger_one_is_less_sure():
    close, far = (EXTRACTOR.observe(analysed([0, 0, 1] * 8, pair(each)), {}) for each in (0.6, 0.1))
    assert close.group_confidences[2::3].mean() < far.group_confidences[2::3].mean() - 0.02


def test_a_long_recording_is_clustered_in_blocks_without_splitting_people(monkeypatch):
    monkeypatch.setattr(merging, "BLOCK", 100)
    who = np.random.default_rng(3).integers(20, size=700)
    groups = EXTRACTOR.observe(analysed(who), {}).groups
    assert len(set(zip(who, groups, strict=True))) == 20 == groups.max() + 1


def test_laughter_and_scraps_found_no_speaker():
    analysis = analysed([0, 1] * 8 + [2, 2, 2, 3])
    analysis.arrays["embeddings"][-4:-1] = -VOICED
    analysis.arrays["activity"][180 * 16 : 180 * 19, SPEECH] //= 2
    analysis.arrays["clips"][-1, 0] = 0.4
    assert set(EXTRACTOR.observe(analysis, {}).groups) == {0, 1}


def test_a_speaker_under_another_is_found():
    segments = segments_of(analysed([0, 1] * 6 + [0, 0]), SCORERS)
    segments.vectors[-1] = unit(VOICES[0] + 0.6 * VOICES[1])
    segments.spans[-1], segments.alone[-1], segments.seconds[-1] = segments.spans[-2], 0, 0.5
    mixed = attrs.evolve(segments, different=np.array([[12, 13]]))
    assert (VOICES[:2] @ mixed.vectors[-1]).argmax() == 0
    assert (VOICES[:2] @ unmixed(mixed, SCORERS, 0.5).vectors[-1]).argmax() == 1


@pytest.mark.parametrize(
    ("speakers", "min_pause", "turns"), [([0, 0], 0.1, 2), ([0, 0], 2, 1), ([0, 1, 0], 9, 2)]
)
def test_a_pause_is_closed_if_it_is_short_and_nobody_else_speaks(speakers, min_pause, turns):
    extractor, analysis = NeuralExtractor(min_pause=min_pause), analysed(speakers)
    assert len(extractor.turns(analysis, extractor.observe(analysis, {}), np.array(speakers))[0]) == turns


def test_a_second_voice_in_an_enrolment_clip_is_left_out():
    voice = EXTRACTOR.voiceprint(analysed([0, 0, 1, 0, 1, 0, 0]))
    assert 9 < voice.seconds <= 10 and voice.vector @ VOICES[1] < 0.25


def test_a_match_needs_similarity_and_is_symmetric():
    cast = list(cast_of([0, 1]).values())
    spoken = [EXTRACTOR.voiceprint(analysed([0] * 10))]
    scores = EXTRACTOR.compare(spoken, cast)
    assert scores[0, 0] > 5 > -2 > scores[0, 1]
    assert pytest.approx(scores, abs=1e-4) == EXTRACTOR.compare(cast, spoken).T


def test_one_cosine_says_less_between_two_calls():
    def score(narrow):
        first, second = ([Voiceprint(each, 20.0, np.array([narrow]))] for each in pair(0.6))
        return EXTRACTOR.compare(first, second)[0, 0]

    assert score(20.0) < score(0.0) - 1


def test_a_name_needs_a_margin_and_a_wider_one_on_a_call():
    def margin(narrow):
        analysis = analysed([0] * 8, pair(0.5))
        analysis.arrays["clips"][:, 2] = narrow
        cast = {"Ada": Voiceprint(pair(0.5)[1].astype("f"), 10.0)}
        seen = [each.observe(analysis, cast) for each in (NeuralExtractor(name_margin=0), EXTRACTOR)]
        column = EXTRACTOR.evidence_names.index("name.cluster-odds")
        plain, cautious = (4 * np.arctanh(each.evidence[0, 0, column]) for each in seen)
        return plain - cautious

    assert [margin(0), margin(1)] == pytest.approx([0.5, 2], abs=0.01)


def test_laughter_in_an_enrolment_clip_counts_for_little():
    analysis = analysed([0, 0, 0, 0])
    vectors = analysis.arrays["embeddings"]
    vectors[2:] = unit(0.5 * VOICES[0] - VOICED)
    voice = EXTRACTOR.voiceprint(analysis)
    assert voice.seconds < 4.5 and voice.vector @ unit(vectors[:2].sum(axis=0).astype("f")) > 0.95
