"""Load transcripts with true names, and hide the names from the resolver behind anonymous ids."""

from pathlib import Path

import attrs

from spkplug import (
    Analysis,
    Cast,
    Components,
    Conversation,
    Extractor,
    InputError,
    NamedConversation,
    Result,
    name_key,
)
from spkplug_lab.corpus import analyses_of, media_in, ready_extractor, with_media
from spkplug_lab.labels import labels_in, note_left_out
from spkplug_lab.metrics import speaker_spans
from spkplug_media.workers import Workers
from spkplug_voices.library import load_cast


def load_conversations(
    folder: Path, voices: Path | None, components: Components, workers: Workers
) -> list[NamedConversation]:
    """Media beside a transcript adds its speakers' gender, and their similarity to `voices`."""
    media = media_in(folder, voices)
    found = labels_in(folder, components.registry, text=True)
    transcripts = {
        name: _anonymous(each) for name, each in found.items() if any(s.name for s in each.speakers)
    }
    if not transcripts:
        raise InputError(
            f"{folder}: holds no transcript whose speakers have real names, such as `Ada Lovelace: Hello`."
        )
    note_left_out([name for name in found if name not in transcripts], "with no named speaker")
    conversations = {
        name: Conversation(recording=name, segments=each[0].segments) for name, each in transcripts.items()
    }
    if recorded := with_media({name: found[name] for name in transcripts}, media):
        extractor = ready_extractor(components)
        cast = load_cast(voices, extractor, components.registry) if voices else {}
        analyses = analyses_of(list(recorded.values()), extractor, workers)
        for name, analysis in zip(recorded, analyses, strict=True):
            conversations[name] = _with_audio(
                conversations[name], transcripts[name][0], analysis, extractor, cast
            )
    return [NamedConversation(conversations[name], names) for name, (_, names) in transcripts.items()]


def _anonymous(transcript: Result) -> tuple[Result, dict[str, str]]:
    """The transcript with numbered speakers, and the true name behind each number that has one."""
    speakers = [attrs.evolve(each, id=f"SPEAKER_{n:02d}") for n, each in enumerate(transcript.speakers)]
    ids = {old.id: new.id for old, new in zip(transcript.speakers, speakers, strict=True)}
    # Words and extras repeat the labels, and so would give the answer away.
    segments = tuple(
        attrs.evolve(each, speaker=ids.get(each.speaker or ""), words=(), extra={})
        for each in transcript.segments
    )
    nameless = tuple(attrs.evolve(each, name=None) for each in speakers)
    return Result(transcript.recording, segments, nameless), {
        each.id: each.name for each in speakers if each.name
    }


def _with_audio(
    conversation: Conversation, transcript: Result, analysis: Analysis, extractor: Extractor, cast: Cast
) -> Conversation:
    spans, female, scores = speaker_spans(transcript), {}, {}
    for id in transcript.labels():
        if name_key(id) in spans and (voice := extractor.voiceprint(analysis, spans[name_key(id)])):
            if (probability := extractor.female_probability(voice)) is not None:
                female[id] = probability
            if cast:
                scores[id] = dict(
                    zip(cast, extractor.compare([voice], list(cast.values()))[0].tolist(), strict=True)
                )
    return attrs.evolve(conversation, female=female, voice_scores=scores)
