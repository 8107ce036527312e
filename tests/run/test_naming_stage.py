"""The stage that decides which name wins, on people whose voices are already linked."""

import pytest

from spkplug import Candidate
from spkplug_run.records import Context, Person
from spkplug_run.stages.naming import _claims_of_one_voice


def confidences(recordings, said):
    """Of the name that only the first recording gives to a voice that is in them all."""
    members = [
        Person("A", context=Context(), content=str(at), said=(Candidate("Ada Lovelace", said),) * (not at))
        for at in range(recordings)
    ]
    return [claims[0][0].confidence for claims in _claims_of_one_voice(members)]


def test_one_doubtful_recording_does_not_name_a_regular_everywhere():
    assert confidences(8, 0.94) == pytest.approx([0.94, *[0.84] * 7], abs=0.005)


def test_one_sure_recording_does():
    assert min(confidences(200, 0.999)) == pytest.approx(0.997, abs=0.0005)


def test_a_name_crosses_a_single_link_whole():
    assert confidences(2, 0.94) == pytest.approx([0.94, 0.94])
