"""Who speaks when in one analysed recording, by voice alone."""

import attrs
import numpy as np

from spkplug.arrays import sigmoid
from spkplug.base.extractor import Extractor
from spkplug.base.labeler import Labeler
from spkplug.observations import Analysis, Cast, Labeling, Observations, Voiceprint
from spkplug.result import Candidate, Evidence, Result, Segment, Speaker


@attrs.frozen
class Identified:
    """Turns and speakers, not yet gated by confidence.

    An enrolled speaker's id is their name, and their one candidate says how sure that is. Strangers are
    `unknown_1`, `unknown_2`, ... in order of appearance. `voiceprints` goes by id.
    """

    result: Result
    voiceprints: dict[str, Voiceprint]


def identify(
    recording: str, analysis: Analysis, cast: Cast, extractor: Extractor, labeler: Labeler
) -> Identified:
    observations = extractor.observe(analysis, cast)
    return speakers_from(recording, analysis, cast, extractor, observations, labeler.label(observations))


def speakers_from(
    recording: str,
    analysis: Analysis,
    cast: Cast,
    extractor: Extractor,
    observations: Observations,
    labeling: Labeling,
) -> Identified:
    other = observations.other
    who = np.where(labeling.labels == other, other + observations.groups, labeling.labels)
    who[labeling.labels == observations.non_speech] = -1
    speakers, segments, voiceprints = [], [], {}
    strangers = 0
    for number, spans in sorted(
        extractor.turns(analysis, observations, who).items(), key=lambda item: item[1][0, 0]
    ):
        voice = extractor.voiceprint(analysis, spans)
        if number < other and voice:
            name = observations.names[number]
            confidence = float(sigmoid(extractor.compare([voice], [cast[name]])[0, 0]))
            evidence = (Evidence(score=float(voice.vector @ cast[name].vector)),)
            speaker = Speaker(
                name, name, confidence, "voice", None, evidence, (Candidate(name, confidence, evidence),)
            )
        else:
            strangers += 1
            speaker = Speaker(f"unknown_{strangers}")
        speakers.append(speaker)
        if voice:
            voiceprints[speaker.id] = voice
        sure = float(labeling.confidences[who == number].mean())
        segments += [Segment(start, end, speaker.id, confidence=sure) for start, end in spans.tolist()]
    segments.sort(key=lambda segment: segment.start or 0)
    return Identified(Result(recording, tuple(segments), tuple(speakers), analysis.duration), voiceprints)
