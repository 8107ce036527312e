import warnings

import numpy as np
import pytest

from spkplug import Result, Segment, Speaker
from spkplug_lab.metrics import Errors, identification_errors


def result(*turns):
    speakers = tuple(Speaker(name) for name in dict.fromkeys(turn[2] for turn in turns))
    return Result("scene", tuple(Segment(*turn) for turn in turns), speakers)


def random_result(random, people):
    turns = []
    for person in people:
        times = np.cumsum(random.uniform(0.1, 6, 20)).round(2).reshape(-1, 2)
        turns += [(start, end, person) for start, end in times.tolist()]
    return result(*turns)


def parts(errors):
    return errors.speech, errors.miss, errors.false_alarm, errors.confusion


def test_each_kind_of_error():
    reference = result((0, 10, "Ada"), (8, 12, "Ben"))
    hypothesis = result((1, 11, "Ada"), (11, 15, "Ben"))
    errors = identification_errors(reference, hypothesis)
    assert parts(errors) == (14, 3, 3, 1)
    assert errors.ier == 50


@pytest.mark.parametrize("collar", [0, 0.5])
@pytest.mark.parametrize("uem", [None, [[3, 20], [30, 45.5]]])
def test_agrees_with_one_plain_call_of_pyannote(collar, uem):
    from pyannote.core import Segment, Timeline
    from pyannote.metrics.diarization import DiarizationErrorRate, JaccardErrorRate
    from pyannote.metrics.identification import IdentificationErrorRate

    random = np.random.default_rng(0)
    reference, hypothesis = random_result(random, "abcde"), random_result(random, "abcdf")
    metric = IdentificationErrorRate(collar=collar)
    with warnings.catch_warnings(action="ignore"):
        timeline = uem and Timeline([Segment(*span) for span in uem])
        metric(reference.to_annotation(), hypothesis.to_annotation(), uem=timeline)
        der, jer = (
            100 * kind(collar=collar)(reference.to_annotation(), hypothesis.to_annotation(), uem=timeline)
            for kind in (DiarizationErrorRate, JaccardErrorRate)
        )
    errors = identification_errors(reference, hypothesis, uem=uem and np.array(uem), collar=collar)
    expected = [metric[part] for part in ("total", "missed detection", "false alarm", "confusion")]
    assert list(parts(errors)) == pytest.approx(expected)
    assert [errors.rates()["der"], errors.rates()["jer"]] == pytest.approx([der, jer])


def test_strangers_are_one_label_but_two_at_once_count_twice():
    reference = result((0, 4, "guest_1"), (2, 4, "guest_2"), (4, 6, "Ada"))
    hypothesis = result((0, 6, "unknown_7"))
    assert parts(identification_errors(reference, hypothesis, known=["Ada"])) == (8, 2, 0, 2)


def test_names_match_across_case_underscores_and_unicode_form():
    reference, hypothesis = result((0, 1, "Zoë O'Neill")), result((0, 1, "zoe\u0308_o'neill"))
    assert identification_errors(reference, hypothesis, known=["ZOË O'NEILL"]).ier == 0


def test_splitting_or_repeating_a_turn_changes_nothing():
    whole, split = result((0, 10, "Ada")), result((0, 5, "Ada"), (5, 10, "Ada"), (6, 7, "Ada"))
    assert identification_errors(split, whole, collar=1) == Errors(speech=9, speakers=1)


def test_empty_sides():
    def rates(*sides):
        return [identification_errors(*sides).rates()[key] for key in ("ier", "der", "jer", "miss")]

    assert rates(result(), result()) == [0, 0, 0, 0]
    assert rates(result(), result((0, 1, "Ada"))) == [100, 100, 100, 0]
    assert rates(result((0, 1, "Ada")), result()) == [100, 100, 100, 100]


def test_diarization_error_tells_strangers_apart_although_identification_error_does_not():
    reference, hypothesis = result((0, 6, "guest_1"), (6, 8, "guest_2")), result((0, 8, "unknown_1"))
    rates = identification_errors(reference, hypothesis, known=["Ada"]).rates()
    assert (rates["ier"], rates["der"], rates["jer"]) == (0, 25, (25 + 100) / 2)
