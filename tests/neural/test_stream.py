"""The analysis, with stand-in networks for which a voice is a constant sample value."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spkplug import SAMPLE_RATE
from spkplug.spans import covered
from spkplug_neural.analysis import analysis_of
from spkplug_neural.networks import DIMENSIONS, Networks
from spkplug_neural.refining import HOP, KINDS, RECEPTIVE_FIELD, KindTracker, posteriors
from spkplug_neural.segmentation import WINDOW_SAMPLES, windows
from spkplug_neural.segments import segments_at, segments_of
from spkplug_neural.subsegments import LONGEST_FRAMES, split_at_dips


def segmenter(batch):
    """As the real one does, it gives channels to voices in no fixed order. Voice 4 is two at once."""

    def classes(samples):
        middles = samples[RECEPTIVE_FIELD // 2 :: HOP][: (len(samples) - RECEPTIVE_FIELD) // HOP + 1]
        channels = np.r_[0, 1 + np.random.default_rng(int(samples.sum())).permutation(3), 4]
        return np.eye(7, dtype=np.float32)[channels[np.rint(middles * 10).astype(int)]]

    return [classes(samples) for samples in batch], np.zeros((len(batch), 1))


class Refiner:
    """Hears one kind of recording, and lowers the odds of speech by `doubt`."""

    def __init__(self, kind="conversation", doubt=0):
        self.kinds, self.doubt = np.where(np.array(KINDS) == kind, 0, -9.0), doubt

    def outputs(self, inputs, states):
        return np.zeros((*inputs.shape[:2], len(KINDS), 3)) + np.array([self.doubt, 0, 0]), self.kinds[None]


def lengths(clips):
    """Embeds a clip as the axis of its length."""
    return np.eye(DIMENSIONS)[[len(clip) // 10 for clip in clips]]


NETWORKS = Networks(segmenter, Refiner(), lengths)


def recording(turns):
    return np.concatenate(
        [np.full(int(seconds * SAMPLE_RATE), who / 10, np.float32) for who, seconds in turns]
    )


@settings(max_examples=12, derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(st.integers(0, 3), st.floats(0.5, 14)), min_size=1, max_size=14), st.integers(1, 40)
)
def test_segments_cover_the_speech_once_whatever_the_chunks_and_threads(turns, chunks):
    samples = recording(turns)
    analysis = analysis_of(NETWORKS, np.array_split(samples, chunks), threads=2)
    again = analysis_of(NETWORKS, [samples], threads=1)
    assert all(np.array_equal(analysis.arrays[key], again.arrays[key]) for key in analysis.arrays)

    segments = segments_of(analysis)
    starts, ends = segments.spans.T
    assert analysis.duration == len(samples) / SAMPLE_RATE
    assert (
        (starts < ends).all() and (starts[1:] >= ends[:-1] - 1e-9).all() and (ends <= analysis.duration).all()
    )
    assert (np.diff(analysis.arrays["subsegments"][:, :2]) <= LONGEST_FRAMES).all()
    edges = np.r_[0, np.cumsum([seconds for _, seconds in turns])]
    expected = [seconds * (who > 0) for who, seconds in turns]
    assert covered(np.column_stack([edges[:-1], edges[1:]]), segments.spans) == pytest.approx(
        expected, abs=0.15
    )


def test_one_voice_keeps_its_channel_across_windows():
    segments = segments_of(analysis_of(NETWORKS, [recording([(1, 50), (2, 4), (1, 40)])], threads=1))
    second = (segments.spans.mean(axis=1) > 50) & (segments.spans.mean(axis=1) < 54)
    assert len(segments.same) > 50 and not np.diff(second[segments.same]).any()
    assert len(segments.different) and np.diff(second[segments.different]).all()


@pytest.mark.parametrize("size", [WINDOW_SAMPLES, WINDOW_SAMPLES + HOP, 300_000, 305_800, 1_000_001])
def test_windows_are_whole_and_reach_the_end(size):
    samples = np.arange(size, dtype=np.float32)
    found = list(windows(np.array_split(samples, 7)))
    assert all(len(each.samples) == WINDOW_SAMPLES and each.samples[0] == each.first * HOP for each in found)
    assert size - found[-1].samples[-1] <= HOP


@pytest.mark.parametrize("seconds", [0, 0.01, 0.5, 25])
def test_silence_has_no_segments(seconds):
    assert not len(segments_of(analysis_of(NETWORKS, [recording([(0, seconds)])], threads=1)))


def test_given_spans_are_the_segments_even_over_silence():
    spans = np.array([[0.0, 2.0], [3.0, 8.0]])
    segments = segments_at(analysis_of(NETWORKS, [recording([(0, 3), (1, 5)])], threads=1), spans)
    assert segments.spans.tolist() == spans.tolist()
    assert np.linalg.norm(segments.vectors, axis=1) == pytest.approx([1, 1], abs=1e-3)
    assert segments.seconds[0] < 0.1 and segments.seconds[1] > 3


def test_each_subsegment_gets_its_own_vector_although_clips_are_batched_out_of_order():
    turns = [turn for seconds in np.tile([0.6, 1.9, 1.2, 0.9], 20) for turn in [(1, seconds), (0, 0.5)]]
    arrays = analysis_of(NETWORKS, [recording(turns)], threads=2).arrays
    assert len(arrays["subsegments"]) == 80
    assert arrays["vectors"].argmax(axis=1) / 10 == pytest.approx(arrays["heard"][:, 0], abs=0.02)


def heard_as(refiner, speech):
    classes = np.tile(np.float32([1 - speech, speech, 0, 0, 0, 0, 0]), (589, 1))
    return posteriors(refiner, classes, np.zeros(1), np.ones(WINDOW_SAMPLES, np.float32))


@pytest.mark.parametrize(
    ("kind", "speech", "expected"), [("conversation", 0.7, 0.7), ("show", 0.7, 0.16), ("cut", 0.999, 0.94)]
)
def test_the_refiner_has_a_bounded_say_and_none_in_a_conversation(kind, speech, expected):
    assert KindTracker().fusion(heard_as(Refiner(kind, doubt=50), speech))[:, 0] == pytest.approx(
        expected, abs=0.01
    )


def test_the_kind_outlasts_one_odd_window_and_follows_a_lasting_change():
    tracker = KindTracker()
    kinds = ["conversation"] * 20 + ["show"] * 40
    speech = [tracker.fusion(heard_as(Refiner(kind, doubt=50), 0.7))[0, 0] for kind in kinds]
    assert speech[20] > 0.69 and speech[-1] < 0.2


@pytest.mark.parametrize(("who", "expected"), [(2, 4), (4, 5)])
def test_only_overlap_gets_a_second_look(who, expected):
    seen = []

    def counting(batch):
        seen.extend(batch)
        return segmenter(batch)

    arrays = analysis_of(
        Networks(counting, Refiner(), lengths), [recording([(1, 7), (who, 1), (1, 29)])], 1
    ).arrays
    assert len(seen) == expected
    assert len(arrays["subwindows"]) == arrays["clips"][arrays["clips"] > 1].sum()
    assert bool(len(arrays["subwindows"])) == (who == 4)


@pytest.mark.parametrize(("place", "depth", "cuts"), [(50, 0.4, [50]), (50, 0.1, []), (5, 0.4, [])])
def test_speech_is_cut_where_the_segmenter_falters(place, depth, cuts):
    certainty = np.ones(100)
    certainty[place] -= depth
    assert [start for start, _ in split_at_dips(0, 100, certainty)] == [0, *cuts]
