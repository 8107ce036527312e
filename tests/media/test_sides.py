from types import SimpleNamespace

import attrs
import numpy as np
import pytest

from spkplug import Result, Segment, Speaker, Voiceprint
from spkplug.identify import Identified
from spkplug_media.sides import people_on_side

BY_VECTOR = SimpleNamespace(
    compare=lambda first, second: np.array([[8 * a.vector @ b.vector - 4 for b in second] for a in first])
)


@pytest.mark.parametrize(
    ("clusters", "people"),
    [
        ([], 1),
        ([(0, 1)], 1),
        ([(0, 40), (0, 10)], 1),
        ([(0, 40), (1, 2)], 1),
        ([(0, 40), (1, 5)], 2),
        ([(1, 5), (0, 40), (1, 9), (0, 4), (2, 1)], 2),
    ],
)
def test_split_and_stray_clusters_are_not_people(clusters, people):
    """Each cluster is (voice, seconds)."""
    voices = {str(n): Voiceprint(np.eye(3)[voice], seconds) for n, (voice, seconds) in enumerate(clusters)}
    segments = tuple(Segment(start=0, end=voice.seconds, speaker=id) for id, voice in voices.items())
    result = Result(recording="call", segments=segments, speakers=tuple(map(Speaker, voices)))
    side = Identified(result, voices)
    assert people_on_side(side, BY_VECTOR) == people
    named = attrs.evolve(result, speakers=tuple(Speaker(id, id, 0.95, "voice") for id in voices))
    assert people_on_side(Identified(named, voices), BY_VECTOR) == max(len(clusters), 1)
