import attrs
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spkplug import Result, Segment, Speaker
from spkplug.spans import covered, merge_spans, true_runs
from spkplug.testing import make_example
from spkplug_lab.references import example_from
from spkplug_media.filterbank import log_mel

SPANS = st.lists(st.tuples(st.integers(0, 40), st.integers(1, 9)), max_size=8).map(
    lambda pairs: np.cumsum(np.reshape(pairs, (-1, 2)), axis=1).astype(int)
)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(SPANS, SPANS)
def test_span_arithmetic_agrees_with_counting_seconds(spans, others):
    seconds = np.zeros(50, bool)
    for start, end in others:
        seconds[start:end] = True
    assert merge_spans(others).tolist() == true_runs(seconds).tolist()
    assert covered(spans, others) == pytest.approx([seconds[start:end].sum() for start, end in spans])


def costs(spans, turns, **options):
    """Columns: Ada, Ben, Cy, someone else, not speech."""
    seen = attrs.evolve(make_example(len(spans)).observations, spans=np.array(spans, float))
    speakers = tuple(Speaker(id) for id in {turn[2] for turn in turns})
    return example_from(
        seen, Result("scene", tuple(Segment(*turn) for turn in turns), speakers), **options
    ).costs.tolist()


def test_costs_are_seconds_of_error():
    assert costs([[0, 4], [5, 6], [7, 8]], [(0, 3, "ada"), (5, 6, "Zed")]) == [
        [1, 4, 4, 4, 3],
        [1, 1, 1, 0, 1],
        [1, 1, 1, 1, 0],
    ]


def test_of_two_voices_at_once_each_segment_takes_its_own():
    both = costs([[0, 4], [1, 2]], [(0, 4, "Ada"), (1, 2, "Ben")])
    assert np.argmin(both, axis=1).tolist() == [0, 1] and both[1][0] == 1


def test_a_false_second_voice_is_not_speech():
    assert np.argmin(costs([[0, 4], [1, 2]], [(0, 4, "Ada")]), axis=1).tolist() == [0, 4]


def test_silence_outside_the_labelled_part_says_nothing():
    assert costs([[0, 1], [5, 6]], [(2, 3, "Ada")], labelled=np.array([[0, 4.0]])) == [
        [1, 1, 1, 1, 0],
        [0] * 5,
    ]


def test_a_tone_peaks_in_its_mel_band():
    features = log_mel(np.sin(2 * np.pi * 1000 * np.arange(16000) / 16000).astype(np.float32))
    assert features.shape == (98, 80) and (features.argmax(axis=1) == 27).all()
