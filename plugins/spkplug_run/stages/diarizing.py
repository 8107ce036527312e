"""Diarize: find who speaks when in each audio source, and match them with the enrolled voices."""

import attrs

from spkplug import Analysis, Evidence, Result, Speaker, SpeakerCount, name_key
from spkplug.identify import Identified, identify
from spkplug_align.speaker_times import talk_time
from spkplug_media.cache import analyze_source
from spkplug_media.sides import people_on_side
from spkplug_media.sources import Source
from spkplug_run.records import Diarization, Inputs
from spkplug_run.setup import Setup


def diarize(inputs: Inputs, setup: Setup, threads: int) -> Diarization | None:
    """None without audio. Each side of a call, and each microphone, is diarized alone."""
    if not (audio := inputs.audio):
        return None
    assert setup.extractor
    analyses, sides, notices = [], [], list[str]()
    for source in audio.sources:
        analysis, found = analyze_source(audio, source, setup.extractor, threads, setup.progress)
        side = _identified(inputs, analysis, len(audio.sources), setup)
        analyses.append(analysis)
        sides.append(side)
        notices += [*found, *side.notices]
    ids = _numbered(sides)
    results = [
        _labelled(_with_ids(side.result, own), source, setup)
        for side, own, source in zip(sides, ids, audio.sources, strict=True)
    ]
    voiceprints = {
        own[id]: v for side, own in zip(sides, ids, strict=True) for id, v in side.voiceprints.items()
    }
    result, asked = merged(results), setup.settings.speakers
    if len(sides) > 1 and asked and not asked.least <= len(result.speakers) <= asked.most:
        notices.append(
            f"its channels hold {len(result.speakers)} speakers, although --speakers says otherwise."
        )
    return Diarization(result, voiceprints, analyses, results, tuple(dict.fromkeys(notices)))


def merged(sides: list[Result]) -> Result:
    """The sides' segments in order of time."""
    if len(sides) == 1:
        return sides[0]
    segments = sorted((each for side in sides for each in side.segments), key=lambda each: each.start or 0)
    speakers = tuple(each for side in sides for each in side.speakers)
    duration = max(side.duration or 0 for side in sides)
    return attrs.evolve(sides[0], segments=tuple(segments), speakers=speakers, duration=duration)


def _identified(inputs: Inputs, analysis: Analysis, sources: int, setup: Setup) -> Identified:
    """One of several sources holds one person, unless the audio or --speakers plainly shows more."""
    extractor, labeler, asked = setup.extractor, setup.labeler, setup.settings.speakers
    assert extractor and labeler
    cast = setup.voices_for(inputs.context).cast

    def with_count(count: SpeakerCount | None) -> Identified:
        return identify(inputs.job.name, attrs.evolve(analysis, speakers=count), cast, extractor, labeler)

    if sources == 1:
        return with_count(asked)
    side = with_count(asked and SpeakerCount(1, max(1, asked.most - sources + 1)))
    expects_more = asked and asked.least > sources
    if not expects_more and 0 < (people := people_on_side(side, extractor)) < len(side.result.speakers):
        side = with_count(SpeakerCount(people, people))
    return attrs.evolve(side, notices=())  # They would be about a count that the user did not give.


def _numbered(sides: list[Identified]) -> list[dict[str, str]]:
    """For each side, the `unknown_N` of each id. Several sides are numbered in order of appearance."""
    if len(sides) == 1:
        return [{each.id: each.voice or each.id for each in sides[0].result.speakers}]
    turns = sorted((start, at, id) for at, side in enumerate(sides) for start, _, id in side.result.turns())
    ids: list[dict[str, str]] = [{} for _ in sides]
    for number, (at, id) in enumerate(dict.fromkeys(turn[1:] for turn in turns), 1):
        ids[at][id] = f"unknown_{number}"
    return ids


def _with_ids(result: Result, ids: dict[str, str]) -> Result:
    segments = tuple(attrs.evolve(each, speaker=ids[str(each.speaker)]) for each in result.segments)
    speakers = tuple(attrs.evolve(each, id=ids[each.id]) for each in result.speakers)
    return attrs.evolve(result, segments=segments, speakers=speakers)


def _labelled(side: Result, source: Source, setup: Setup) -> Result:
    """A microphone that is named after a person names whoever talks most on it."""
    if not (source.name and side.speakers):
        return side
    name = setup.library_names.get(name_key(source.name), source.name)
    why = (Evidence(side.recording, text=f"Their microphone is named {source.name}."),)
    seconds = talk_time(side)
    main = max(side.speakers, key=lambda each: seconds[each.id])
    named = Speaker(main.id, name, 1.0, "transcript", evidence=why, candidates=main.candidates)
    return attrs.evolve(side, speakers=tuple(named if each is main else each for each in side.speakers))
