"""Who speaks when in one analysed recording, by voice alone."""

from itertools import count

import attrs
import numpy as np

from spkplug.arrays import Floats, Ints, softmax
from spkplug.base.extractor import Extractor
from spkplug.base.labeler import Labeler
from spkplug.contracts import blaming, checked_labeling, checked_observations
from spkplug.observations import Analysis, Cast, Labeling, Observations, Voiceprint
from spkplug.result import Candidate, Evidence, Result, Segment, Speaker
from spkplug.spans import merge_spans
from spkplug.speaker_count import with_count

# A name less likely than this is not worth listing, unless its odds lead all the others' by this much.
WORTH_LISTING, CLEAR_LEAD = 0.05, 3.0
# The most confidence in what the labeler did not choose.
UNCHOSEN = 0.49
# A name that holds this share of a cluster takes the rest too, if the rest matches it.
MOST_OF_A_CLUSTER = 0.8


@attrs.frozen
class Identified:
    """Turns and speakers, not yet gated by confidence.

    An enrolled speaker's id is their name, and their first candidate says how sure that is. A stranger's is
    `unknown_N`, where N counts the clusters in order of appearance, so that it does not depend on the cast.
    Everyone has such an id as their `voice`, for when a name is withheld. `voiceprints` goes by id.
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
    chosen = np.where(labels == other, other + observations.groups, labels)
    chosen[labels == observations.non_speech] = -1
    confidences, notices = labeling.confidences, observations.notices
    if observations.group_confidences is not None:
        confidences = np.where(labels == other, confidences * observations.group_confidences, confidences)
    who = unforced = _with_whole_clusters(chosen, analysis, cast, extractor, observations)
    if analysis.speakers:
        who, contradiction = with_count(observations, who, analysis.speakers)
        notices += contradiction
    confidences = np.where(who == chosen, confidences, np.minimum(confidences, UNCHOSEN))
    turns = extractor.turns(analysis, observations, who)
    turns = {number: _within(spans, analysis.duration) for number, spans in turns.items()}
    for number in np.unique(who[who >= 0]).tolist() if analysis.speakers else ():
        if not len(turns.get(number, ())):  # Trimming must not undo the count.
            turns[number] = _within(merge_spans(observations.spans[who == number]), analysis.duration)
    present = sorted((each for each in turns if len(turns[each])), key=lambda each: turns[each][0, 0])
    ids = _stranger_ids(observations, who, present)
    named = {number: observations.names[number] for number in present if number < other}
    speakers, segments, voiceprints = [], [], {}
    for number in present:
        own = np.flatnonzero(who == number)
        voice = extractor.voiceprint(analysis, turns[number])
        matches = voice_matches(extractor, voice, cast, named.get(number)) if voice and cast else {}
        rivals = [
            attrs.evolve(each, confidence=min(each.confidence, UNCHOSEN))
            for each in sorted(matches.values(), key=lambda each: -each.confidence)
            if number in named or each.name not in named.values()
        ]
        speaker = Speaker(ids[number], candidates=tuple(rivals))
        if name := named.get(number):
            match = matches.get(name, Candidate(name, 0))
            confidence = _name_confidence(
                extractor, match.confidence, confidences[own], observations.durations[own]
            )
            candidates = (attrs.evolve(match, confidence=confidence), *(c for c in rivals if c.name != name))
            speaker = Speaker(name, name, confidence, "voice", evidence=match.evidence, candidates=candidates)
        speakers.append(attrs.evolve(speaker, voice=ids[number]))
        if voice:
            voiceprints[speaker.id] = voice
        turns[number] = _cut_at_changes(turns[number], observations.spans[own], unforced[own])
        sure = _turn_confidences(turns[number], observations.spans[own], confidences[own])
        segments += [
            Segment(start, end, speaker.id, confidence=confidence)
            for (start, end), confidence in zip(turns[number].tolist(), sure.tolist(), strict=True)
        ]
    segments.sort(key=lambda segment: segment.start or 0)
    result = Result(recording, tuple(segments), tuple(speakers), analysis.duration)
    return Identified(result, voiceprints, notices)


def voice_matches(
    extractor: Extractor, voice: Voiceprint, cast: Cast, also: str | None = None
) -> dict[str, Candidate]:
    """Who in the cast a voice may be, and `also`. Beforehand, a stranger is as likely as the whole cast."""
    odds = extractor.compare([voice], list(cast.values()))[0] - np.log(len(cast))
    chances, leads = softmax(np.append(odds, 0)), odds - np.sort(np.append(odds, odds.min()))[-2]
    return {
        name: Candidate(name, float(chance), (Evidence(score=float(voice.vector @ cast[name].vector)),))
        for name, chance, lead in zip(cast, chances, leads, strict=False)
        if name == also or chance >= (WORTH_LISTING / 10 if lead > CLEAR_LEAD else WORTH_LISTING)
    }


def _with_whole_clusters(
    who: Ints, analysis: Analysis, cast: Cast, extractor: Extractor, seen: Observations
) -> Ints:
    """Naming a voice leaves no scraps of it behind as a stranger."""
    who = who.copy()
    for stranger in np.unique(who[who >= seen.other]).tolist() if seen.names else ():
        inside = (seen.groups == stranger - seen.other) & (who >= 0)
        seconds, rest = np.bincount(who[inside], seen.durations[inside]), who == stranger
        if seconds[main := seconds[: seen.other].argmax()] >= MOST_OF_A_CLUSTER * seconds.sum():
            voice = extractor.voiceprint(analysis, merge_spans(seen.spans[rest]))
            if not voice or extractor.compare([voice], [cast[seen.names[main]]])[0, 0] > 0:
                who[rest] = main
    return who


def _stranger_ids(seen: Observations, who: Ints, present: list[int]) -> dict[int, str]:
    """An id for each speaker: their main cluster's if it is free, with the strangers served first."""
    spoken = seen.groups[seen.probabilities[:, seen.non_speech] < 0.5].tolist()
    places = {group: place for place, group in enumerate(dict.fromkeys(spoken), 1)}
    spare, ids = count(len(places) + 1), {}
    for number in sorted(present, key=lambda each: each < seen.other):
        main = np.bincount(seen.groups[who == number], seen.durations[who == number]).argmax()
        place = places.pop(int(main) if number < seen.other else number - seen.other, None)
        ids[number] = f"unknown_{place or next(spare)}"
    return ids


def _name_confidence(extractor: Extractor, by_voice: float, confidences: Floats, durations: Floats) -> float:
    """From the whole voice's match, and from the surer half of the labeler's decisions."""
    order = np.argsort(-confidences, kind="stable")
    surer = order[np.cumsum(durations[order]) - durations[order] <= durations.sum() / 2]
    chances = np.clip(
        [by_voice, np.average(confidences[surer], weights=durations[surer] + 1e-6)], 1e-6, 1 - 1e-6
    )
    return extractor.name_confidence(*np.log(chances / (1 - chances)).tolist())


def _cut_at_changes(turns: Floats, spans: Floats, voices: Ints) -> Floats:
    """Where the user's count joined two voices, their turns stay apart, so that each can be moved."""
    cuts = ((spans[:-1, 1] + spans[1:, 0]) / 2)[voices[:-1] != voices[1:]].round(3)
    cuts = np.unique(cuts[((turns[:, :1] + 0.3 < cuts) & (cuts < turns[:, 1:] - 0.3)).any(axis=0)])
    return np.sort(np.r_[turns.ravel(), cuts, cuts]).reshape(-1, 2) if len(cuts) else turns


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
