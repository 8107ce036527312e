"""Counts, ids and candidates, for any extractor. A voice here is an axis, and a segment lasts 2 s."""

import numpy as np
import pytest

from spkplug import Analysis, Extractor, Labeling, Observations, SpeakerCount, Voiceprint
from spkplug.arrays import unit
from spkplug.identify import speakers_from
from spkplug.spans import covered

AXES = np.eye(64)


class Axes(Extractor):
    name = "axes"
    analyze = observe = None

    def voiceprint(self, analysis, spans=None):
        seconds = covered(analysis.arrays["spans"], spans)
        return Voiceprint(unit(seconds @ analysis.arrays["vectors"]), seconds.sum())

    def compare(self, first, second):
        return np.array([[25 * (a.vector @ b.vector - 0.45) for b in second] for a in first])


def identified(people, groups=None, names=None, labels=None, count=None, cast=None, seconds=2):
    """`names` maps enrolled names to people. Unless `labels` are given, the labeler makes no mistake."""
    people, names = np.array(people), names or {}
    noise = unit(np.random.default_rng(0).normal(size=(len(people), 64)))
    vectors, spans = unit(AXES[people] + 0.6 * noise), 3.0 * np.arange(len(people))[:, None] + [0, seconds]
    cast = cast or {name: Voiceprint(AXES[person], 10.0) for name, person in names.items()}
    enrolled = list(names.values())
    labels = np.array(labels or [enrolled.index(each) if each in enrolled else len(cast) for each in people])
    probabilities = np.eye(len(cast) + 2)[labels]
    seen = Observations(
        names=tuple(cast),
        spans=spans,
        probabilities=probabilities,
        decision=labels,
        evidence=probabilities[..., None],
        vectors=vectors,
        groups=people if groups is None else np.array(groups),
    )
    analysis = Analysis(spans.max(), {"spans": spans, "vectors": vectors}, count and SpeakerCount(*count))
    return speakers_from("x", analysis, cast, Axes(), seen, Labeling(labels, np.full(len(labels), 0.99)))


def ids(found):
    return [segment.speaker for segment in found.result.segments]


def test_enrolling_one_person_renumbers_nobody():
    assert ids(identified([2, 0, 1])) == ["unknown_1", "unknown_2", "unknown_3"]
    found = identified([2, 0, 1], names={"Ada": 0})
    assert ids(found) == ["unknown_1", "Ada", "unknown_3"]
    assert [each.voice for each in found.result.speakers] == ["unknown_1", "unknown_2", "unknown_3"]


def test_a_name_takes_the_scraps_of_its_cluster_but_not_another_voice_in_it():
    labels = [0] * 9 + [1]
    assert ids(identified([0] * 10, names={"Ada": 0}, labels=labels)) == ["Ada"] * 10
    found = identified([0] * 9 + [1], [0] * 10, {"Ada": 0})
    assert ids(found) == ["Ada"] * 9 + ["unknown_1"] and found.result.speakers[0].voice == "unknown_2"


def test_a_name_does_not_take_scraps_that_are_only_a_little_unlike_it():
    cast = {"Ada": Voiceprint(0.9 * AXES[0] + 0.42 * AXES[1], 10.0)}
    found = identified([0] * 40 + [1] * 9, [0] * 49, {"Ada": 0}, cast=cast)
    assert ids(found) == ["Ada"] * 40 + ["unknown_1"] * 9


def test_a_weak_match_that_leads_all_others_is_a_candidate():
    def candidates(*cosines):
        voices = [cosine * AXES[0] + np.sqrt(1 - cosine**2) * AXES[9] for cosine in cosines]
        cast = {name: Voiceprint(voice, 10.0) for name, voice in zip("ABC", voices, strict=True)}
        (speaker,) = identified([0] * 40, cast=cast).result.speakers
        assert speaker.name is None
        return [each.name for each in speaker.candidates]

    assert candidates(0.15, 0.35, 0.1) == ["B"]
    assert candidates(0.33, 0.33, 0.1) == candidates(0.15, 0.2, 0.0) == []


def test_two_voices_that_fit_equally_are_both_listed_and_neither_is_sure():
    (speaker,) = identified([0] * 5, names={"Ada": 0, "Twin": 0}).result.speakers
    assert [each.name for each in speaker.candidates] == ["Ada", "Twin"] and speaker.confidence < 0.9


@pytest.mark.parametrize("names", [{}, {"Ada": 0}, {"Ada": 0, "Ben": 1}])
@pytest.mark.parametrize(("count", "expected"), [((1, 1), 1), ((2, 2), 2), ((2, 9), 3), ((5, 6), 5)])
def test_the_count_holds_and_a_wrong_one_brings_a_notice(names, count, expected):
    found = identified([0, 1, 2] * 8, names=names, count=count)
    assert len(found.result.speakers) == len(set(ids(found))) == expected
    assert len(found.result.segments) == 24
    assert ["sounds like 3 speakers" in each for each in found.notices] == [True] * (expected != 3)


def test_the_true_count_parts_two_people_in_one_cluster():
    found = identified([0, 1] * 8, [0] * 16, count=(2, 2))
    assert len(set(ids(found)[::2])) == len(set(ids(found)[1::2])) == 1 and len(found.result.speakers) == 2
    assert not found.notices


def test_the_true_count_joins_a_person_who_was_split_and_spares_one_who_says_little():
    found = identified([0] * 12 + [1], [0] * 6 + [1] * 6 + [2], count=(2, 2))
    assert len(set(ids(found)[:12])) == 1 and ids(found)[12] != ids(found)[0] and not found.notices


def test_turns_stay_apart_where_the_count_joined_two_voices():
    turns = identified([0, 0, 1, 1, 0], count=(1, 1), seconds=3).result.turns()
    assert list(turns) == [(0, 6, "unknown_1"), (6, 12, "unknown_1"), (12, 15, "unknown_1")]


def test_too_high_a_count_does_not_halve_a_speaker():
    found = identified([0] * 20, count=(2, 2))
    assert sorted(map(ids(found).count, set(ids(found)))) == [1, 19]
    assert min(each.confidence for each in found.result.segments) < 0.5


def test_a_count_beyond_the_segments_is_a_notice():
    found = identified([0], count=(3, 3))
    assert ids(found) == ["unknown_1"] and "at least 3" in found.notices[0]
