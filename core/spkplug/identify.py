"""Who speaks when in one analysed recording, by voice alone."""

import attrs
import numpy as np

from spkplug.arrays import Floats, Ints, softmax
from spkplug.base.extractor import Extractor
from spkplug.base.labeler import Labeler
from spkplug.contracts import blaming, checked_labeling, checked_observations
from spkplug.observations import Analysis, Cast, Labeling, Observations, Voiceprint
from spkplug.result import Candidate, Evidence, Result, Segment, Speaker

# A name less likely than this is not worth listing.
WORTH_LISTING = 0.05


@attrs.frozen
class Identified:
    """Turns and speakers, not yet gated by confidence.

    An enrolled speaker's id is their name, and their one candidate says how sure that is. Strangers are
    `unknown_1`, `unknown_2`, ... in order of appearance. `voiceprints` goes by id.
    """

    result: Result
    voiceprints: dict[str, Voiceprint]
    notices: tuple[str, ...] = ()


def identify(
    recording: str, analysis: Analysis, cast: Cast, extractor: Extractor, labeler: Labeler
) -> Identified:
    with blaming(extractor):
        observations = checked_observations(extractor, extractor.observe(analysis, cast))
        labeling = checked_labeling(labeler, observations)
        return speakers_from(recording, analysis, cast, extractor, observations, labeling)


def speakers_from(
    recording: str,
    analysis: Analysis,
    cast: Cast,
    extractor: Extractor,
    observations: Observations,
    labeling: Labeling,
) -> Identified:
    other, labels = observations.other, labeling.labels
    who = np.where(labels == other, other + observations.groups, labels)
    who[labels == observations.non_speech] = -1
    confidences = labeling.confidences
    if observations.group_confidences is not None:
        confidences = np.where(labels == other, confidences * observations.group_confidences, confidences)
    turns = {
        number: _within(spans, analysis.duration)
        for number, spans in extractor.turns(analysis, observations, who).items()
    }
    speakers, segments, voiceprints = [], [], {}
    strangers = 0
    for number in sorted((each for each in turns if len(turns[each])), key=lambda each: turns[each][0, 0]):
        own = np.flatnonzero(who == number)
        voice = extractor.voiceprint(analysis, turns[number])
        if number < other:
            name = observations.names[number]
            match = voice and voice_matches(extractor, voice, cast, 0).get(name)
            confidence = _name_confidence(
                extractor, match.confidence if match else 0, confidences[own], observations.durations[own]
            )
            named = Candidate(name, confidence, match.evidence if match else ())
            speaker = Speaker(name, name, confidence, "voice", evidence=named.evidence, candidates=(named,))
        else:
            speaker = Speaker(f"unknown_{(strangers := strangers + 1)}")
        speakers.append(speaker)
        if voice:
            voiceprints[speaker.id] = voice
        sure = _turn_confidences(turns[number], observations.spans[own], confidences[own])
        segments += [
            Segment(start, end, speaker.id, confidence=confidence)
            for (start, end), confidence in zip(turns[number].tolist(), sure.tolist(), strict=True)
        ]
    segments.sort(key=lambda segment: segment.start or 0)
    result = Result(recording, tuple(segments), tuple(speakers), analysis.duration)
    return Identified(result, voiceprints, observations.notices)


def voice_matches(
    extractor: Extractor, voice: Voiceprint, cast: Cast, floor: float = WORTH_LISTING
) -> dict[str, Candidate]:
    """Who in the cast a voice may be. Beforehand, a stranger is as likely as the whole cast together."""
    odds = extractor.compare([voice], list(cast.values()))[0] - np.log(len(cast))
    return {
        name: Candidate(name, float(chance), (Evidence(score=float(voice.vector @ cast[name].vector)),))
        for name, chance in zip(cast, softmax(np.append(odds, 0)), strict=False)
        if chance >= floor
    }


def _name_confidence(extractor: Extractor, by_voice: float, confidences: Floats, durations: Floats) -> float:
    """From the whole voice's match, and from the surer half of the labeler's decisions."""
    order = np.argsort(-confidences, kind="stable")
    surer = order[np.cumsum(durations[order]) - durations[order] <= durations.sum() / 2]
    chances = np.clip(
        [by_voice, np.average(confidences[surer], weights=durations[surer] + 1e-6)], 1e-6, 1 - 1e-6
    )
    return extractor.name_confidence(*np.log(chances / (1 - chances)).tolist())


def _within(spans: Floats, duration: float) -> Floats:
    spans = np.minimum(spans.round(3), np.floor(duration * 1000) / 1000)
    return np.asarray(spans[spans[:, 1] > spans[:, 0]])


def _turn_confidences(turns: Floats, spans: Floats, confidences: Floats) -> Floats:
    """The mean over each turn's segments, by duration; the speaker's mean for a turn that has none."""
    durations = np.diff(spans)[:, 0] + 1e-6
    turn: Ints = np.searchsorted(turns[:, 1], spans.mean(axis=1)).clip(0, len(turns) - 1)
    totals, seconds = (
        np.bincount(turn, weights, len(turns)) for weights in (confidences * durations, durations)
    )
    return np.asarray((totals + 1e-9 * totals.sum() / seconds.sum()) / (seconds + 1e-9)).clip(0, 1)
