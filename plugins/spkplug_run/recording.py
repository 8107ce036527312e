"""All that can be known of one recording by itself: who speaks when, and what names them."""

import pickle
import zlib
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

import attrs

from spkplug import (
    Candidate,
    Components,
    Conversation,
    Extractor,
    InputError,
    Labeler,
    NameResolver,
    Result,
    Speaker,
    Timing,
    Voiceprint,
    name_key,
    read,
    read_text,
)
from spkplug.contracts import checked_names
from spkplug.identify import identify, voice_matches
from spkplug_align.assign import assign_speakers, is_diarized
from spkplug_align.fit import fit_notices, speaker_spans
from spkplug_media.cache import analyze, media_info, remembered
from spkplug_media.container import Track
from spkplug_media.subtitles import read_subtitles
from spkplug_media.workers import Progress
from spkplug_run.inputs import LABELS_ONLY, Job
from spkplug_run.naming import Person
from spkplug_voices.corrections import Correction, content_of, corrected
from spkplug_voices.library import Voices
from spkplug_voices.name_forms import name_words


@attrs.frozen
class Recording:
    """`stored` is the result with no names decided. A large batch packs it, to save memory."""

    job: Job
    stored: Result | bytes
    people: tuple[Person, ...]
    has_words: bool
    notices: tuple[str, ...]

    @property
    def result(self) -> Result:
        if isinstance(self.stored, Result):
            return self.stored
        unpacked: Result = pickle.loads(zlib.decompress(self.stored))
        return unpacked

    def __str__(self) -> str:
        return str(self.job)


@attrs.frozen(kw_only=True, slots=False)
class Listener:
    """The work on one recording, with all that it needs. This is what travels to workers."""

    components: Components
    extractor: Extractor | None = None
    labeler: Labeler | None = None
    voices: Voices = attrs.Factory(Voices)
    corrections: Sequence[Correction] = ()
    cast: tuple[str, ...] = ()
    track: int | None = None
    subtitle_track: int | None = None
    pack: bool = False
    progress: Progress | None = None

    @cached_property
    def resolver(self) -> NameResolver | None:
        if resolver := self.components.create_resolver():
            resolver.prepare()
        return resolver

    def hear(self, job: Job, threads: int) -> Recording:
        notices: list[str] = []
        transcript = read(job.transcript, job.name, self.components.registry) if job.transcript else None
        if job.media:
            result, people = self._with_audio(job, transcript, threads, notices)
        else:
            assert transcript
            if transcript.segments and not _has_words(transcript):
                raise InputError(f"{job}: {LABELS_ONLY}, together with the media.")
            if not transcript.speakers:
                notices.append("has neither speakers nor media, so it passes through with nobody named.")
            result, people = transcript, [_from_transcript(each) for each in transcript.speakers]
        content, names = content_of(result), corrected(result, self.corrections)
        for index, person in enumerate(people):
            if self._overrules(person):
                person = attrs.evolve(person, given=None)
            if (name := names.get(person.id)) is not None:
                given = Speaker(person.id, name or None, float(bool(name)), "correction")
                person = attrs.evolve(person, given=given)
            people[index] = attrs.evolve(person, recording=result.recording, content=content)
        if has_words := _has_words(result):
            people = self._read(result, people, {})
            used = {"resolver": resolver} if (resolver := self.components.resolver_name) else {}
            result = attrs.evolve(result, pipeline={**result.pipeline, **used})
        stored = zlib.compress(pickle.dumps(result), 1) if self.pack else result
        return Recording(job, stored, tuple(people), has_words, tuple(notices))

    def reread(self, task: tuple[Recording, Mapping[str, str]], threads: int) -> list[Person]:
        """Read the words again, knowing the names that other recordings have settled."""
        return self._read(task[0].result, task[0].people, task[1])

    def _overrules(self, person: Person) -> bool:
        """Whether the cast or an enrolled voice rules out a name that an earlier result only inferred."""
        if not person.given or person.given.source not in ("voice", "text", "learned"):
            return False
        allowed = [person.enrolled_as] if person.enrolled_as else self.cast
        return bool(allowed) and name_key(person.given.name or "") not in map(name_key, allowed)

    def _with_audio(
        self, job: Job, transcript: Result | None, threads: int, notices: list[str]
    ) -> tuple[Result, list[Person]]:
        assert self.extractor and self.labeler
        analyzed = analyze(job.path, self.extractor, self.track, threads, self.progress)
        notices += analyzed.notices
        if transcript is None or self.subtitle_track is not None:
            transcript = self._own_subtitles(job.path, analyzed.media.hash, notices)
        heard = identify(job.name, analyzed.analysis, self.voices.cast, self.extractor, self.labeler)
        result = heard.result
        if transcript and transcript.segments and Timing.of(transcript) is Timing.UNTIMED:
            notices.append("its transcript has no times, so the audio cannot help to name the speakers.")
            result, people = transcript, [_from_transcript(each) for each in transcript.speakers]
        elif transcript and is_diarized(transcript):
            notices += fit_notices(transcript, result)
            spans = speaker_spans(transcript, result)
            voices = {id: self.extractor.voiceprint(analyzed.analysis, each) for id, each in spans.items()}
            result = transcript
            people = [self._hear(_from_transcript(each), voices.get(each.id)) for each in result.speakers]
        else:
            if transcript and transcript.segments:
                aligned = assign_speakers(transcript, result)
                result = aligned.result
                notices += aligned.notices
            used = {each.speaker for each in result.segments}
            used |= {word.speaker for each in result.segments for word in each.words}
            found = {each.id: Person(each.id, matched=each.candidates) for each in heard.result.speakers}
            people = []
            for speaker in (each for each in result.speakers if each.id in used):
                person = found.get(speaker.id) or _from_transcript(speaker)
                person = attrs.evolve(person, given=speaker) if speaker.source == "transcript" else person
                people.append(self._hear(person, heard.voiceprints.get(speaker.id)))
        pipeline = {"extractor": self.extractor.name, "labeler": self.labeler.name}
        duration = analyzed.analysis.duration
        result = attrs.evolve(result, recording=job.name, duration=duration, media=analyzed.media)
        return attrs.evolve(result, pipeline=pipeline), people

    def _own_subtitles(self, media: Path, content: str, notices: list[str]) -> Result | None:
        number = self.subtitle_track
        if number is None:
            if not (tracks := [each for each in media_info(media, content).subtitles if each.is_text]):
                return None
            number = min(tracks, key=_unlikely).number
        try:
            suffix, text = remembered(
                ("subtitle text", content, number), lambda: attrs.astuple(read_subtitles(media, number))
            )
            transcript = read_text(text, suffix, media.stem, self.components.registry)
        except InputError as error:
            if self.subtitle_track is not None:
                raise
            notices.append(f"its own subtitles are not used. {error}")
            return None
        notices.append(f"using its subtitle track {number}.")
        return transcript

    def _hear(self, person: Person, voice: Voiceprint | None) -> Person:
        """Add what the voice says. The labeler has already matched the speakers that it found itself."""
        assert self.extractor
        cast, learned = self.voices.cast, self.voices.learned
        matched = list(person.matched)
        if voice and cast and person.keeps_id:
            matched = list(voice_matches(self.extractor, voice, cast).values())
        recalled = [
            Candidate(each.name, each.confidence * why.confidence, each.evidence + why.evidence)
            for each in matched
            if (why := learned.get(each.name))
        ]
        matched = sorted((each for each in matched if each.name not in learned), key=lambda c: -c.confidence)
        return attrs.evolve(person, voice=voice, matched=tuple(matched), recalled=tuple(recalled))

    def _read(self, result: Result, people: Sequence[Person], settled: Mapping[str, str]) -> list[Person]:
        """Add what the words say of those whose names are still open."""
        known = {each.id: name for each in people if (name := each.settled_name)} | dict(settled)
        if len(known) == len(people) or not self.resolver:
            return list(people)
        # Learned voices stay out of it: what the words say must not rest on an earlier guess.
        cast, learned = self.voices.cast, self.voices.learned
        enrolled = {name: voice for name, voice in cast.items() if name not in learned}
        female, scores = {}, {}
        for person in people:
            if self.extractor and person.voice:
                if (chance := self.extractor.female_probability(person.voice)) is not None:
                    female[person.id] = chance
                if enrolled:
                    ratios = self.extractor.compare([person.voice], list(enrolled.values()))[0]
                    scores[person.id] = dict(zip(enrolled, ratios.tolist(), strict=True))
        conversation = Conversation(
            recording=result.recording,
            segments=result.segments,
            cast=self.cast,
            known=known,
            female=female,
            voice_scores=scores,
        )
        said = checked_names(self.resolver, conversation)
        return [p if p.id in known else attrs.evolve(p, said=said.get(p.id, ())) for p in people]


def _from_transcript(speaker: Speaker) -> Person:
    id_names = bool(speaker.name) and not {*name_words(speaker.id)}.isdisjoint(name_words(speaker.label))
    return Person(speaker.id, keeps_id=True, id_names=id_names, given=speaker if speaker.name else None)


def _has_words(result: Result) -> bool:
    return any(segment.text for segment in result.segments)


def _unlikely(track: Track) -> tuple[bool, bool]:
    partial = any(word in (track.title or "").lower() for word in ("forced", "signs", "commentary"))
    return partial, track.language not in ("en", "eng")
