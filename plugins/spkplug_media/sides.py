"""Count the people on one side of a call, or at one microphone, which most often holds only one."""

from collections import defaultdict

import numpy as np

from spkplug import Extractor, Seconds
from spkplug.identify import Identified

# A cluster with less speech than this is a cough, a laugh or some bleed, and not another person.
_LEAST_SPEECH: Seconds = 3.0
# The log-likelihood ratio under which two clusters are two people: prior odds of 7 to 1 favour one person.
_ANOTHER_PERSON = -2.0
# Two enrolled voices that are each recognised with this confidence are two people, however alike.
_SURE_NAME = 0.9


def people_on_side(side: Identified, extractor: Extractor) -> int:
    """How many of the speakers found in one source are really different people; at least one."""
    seconds: dict[str, Seconds] = defaultdict(float)
    for start, end, id in side.result.turns():
        seconds[id] += end - start
    ids = sorted((id for id in side.voiceprints if seconds[id] >= _LEAST_SPEECH), key=lambda id: -seconds[id])
    enrolled = sum(bool(each.name) and (each.confidence or 0) >= _SURE_NAME for each in side.result.speakers)
    if len(voices := [side.voiceprints[id] for id in ids]) < 2:
        return max(enrolled, 1)
    like_a_larger_one = np.tril(extractor.compare(voices, voices) > _ANOTHER_PERSON, -1).any(axis=1)
    return max(enrolled, int((~like_a_larger_one).sum()))
