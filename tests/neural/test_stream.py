"""The analysis, with stand-in networks for which a voice is a constant sample value."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spkplug import SAMPLE_RATE
from spkplug.spans import covered
from spkplug_neural.analysis import analysis_of
from spkplug_neural.scorers import Scorers
from spkplug_neural.segmentation import HOP, RECEPTIVE_FIELD, WINDOW_SAMPLES, windows
from spkplug_neural.segments import segments_at, segments_of
from spkplug_neural.subsegments import LONGEST_FRAMES, dithered, split_at_dips

UNFITTED = Scorers()


def segmenter(batch):
    """As the real one does, it gives channels to voices in no fixed order. Voice 4 is two at once."""

    def classes(samples):
        middles = samples[RECEPTIVE_FIELD // 2 :: HOP][: (len(samples) - RECEPTIVE_FIELD) // HOP + 1]
        channels = np.r_[0, 1 + np.random.default_rng(int(samples.sum())).permutation(3), 4]
        return np.eye(7, dtype=np.float32)[channels[np.rint(middles * 10).astype(int)]]

    return np.array([classes(samples) for samples in batch])


def lengths(clips):
    """Embeds a clip as the axis of its length."""
    return np.eye(32)[[len(clip) // 1600 for clip in clips]]


def analysed(audio, threads=1, segmenter=segmenter, thresholds=(0.5, 0.25)):
    return analysis_of(audio, segmenter, lengths, thresholds, threads)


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
    analysis = analysed(np.array_split(samples, chunks), threads=2)
    again = analysed([samples], threads=1)
    assert all(np.array_equal(analysis.arrays[key], again.arrays[key]) for key in analysis.arrays)

    segments = segments_of(analysis, UNFITTED)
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
    segments = segments_of(analysed([recording([(1, 50), (2, 4), (1, 40)])], threads=1), UNFITTED)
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
    assert not len(segments_of(analysed([recording([(0, seconds)])], threads=1), UNFITTED))


def test_given_spans_are_the_segments_even_over_silence():
    spans = np.array([[0.0, 2.0], [3.0, 8.0]])
    segments = segments_at(
        segments_of(analysed([recording([(0, 3), (1, 5)])], threads=1), UNFITTED), spans, UNFITTED
    )
    assert segments.spans.tolist() == spans.tolist()
    assert np.linalg.norm(segments.vectors, axis=1) == pytest.approx([1, 1], abs=1e-3)
    assert segments.seconds[0] < 0.1 and segments.seconds[1] > 3


def test_each_subsegment_gets_its_own_vector_although_clips_are_batched_out_of_order():
    turns = [turn for seconds in np.tile([0.6, 1.9, 1.2, 0.9], 20) for turn in [(1, seconds), (0, 0.5)]]
    arrays = analysed([recording(turns)], threads=2).arrays
    assert len(arrays["subsegments"]) == 80
    assert arrays["embeddings"].argmax(axis=1) / 10 == pytest.approx(arrays["clips"][:, 0], abs=0.02)


@pytest.mark.parametrize(("who", "expected"), [(2, 4), (4, 5)])
def test_only_overlap_gets_an_extra_window(who, expected):
    seen = []

    def counting(batch):
        seen.extend(batch)
        return segmenter(batch)

    analysed([recording([(1, 7), (who, 1), (1, 29)])], segmenter=counting)
    assert len(seen) == expected


@pytest.mark.parametrize(("thresholds", "speakers"), [((0.5, 0.25), 2), ((0.5, 0.4), 1), ((0.8, 0.25), 0)])
def test_the_thresholds_decide_how_many_speak(thresholds, speakers):
    def unsure(batch):
        return np.tile(np.float32([0.3, 0.4, 0, 0, 0.3, 0, 0]), (len(batch), 589, 1))

    analysis = analysed([recording([(1, 10)])], segmenter=unsure, thresholds=thresholds)
    assert len(set(analysis.arrays["subsegments"][:, 2])) == speakers


@pytest.mark.parametrize("level", [1e-4, 0.3])
@pytest.mark.parametrize(("highest", "narrow"), [(3400, True), (4000, True), (7000, False)])
def test_narrow_band_audio_is_told_at_any_level(level, highest, narrow):
    spectrum = np.fft.rfft(np.random.default_rng(0).normal(size=SAMPLE_RATE))
    clip = (level * np.fft.irfft(spectrum[:highest], SAMPLE_RATE)).astype(np.float32)
    changed, found = dithered(clip)
    assert found == narrow != np.array_equal(changed, clip)


@pytest.mark.parametrize(("place", "depth", "cuts"), [(50, 0.4, [50]), (50, 0.1, []), (5, 0.4, [])])
def test_speech_is_cut_where_the_activity_dips(place, depth, cuts):
    certainty = np.ones(100)
    certainty[place] -= depth
    assert [start for start, _ in split_at_dips(0, 100, certainty)] == [0, *cuts]
