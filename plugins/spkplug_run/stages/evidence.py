"""Collect evidence: what corrections, labels, voices and words each say of a recording's speakers."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise

import attrs

from spkplug import Candidate, Conversation, Result, Speaker, name_key
from spkplug.contracts import blaming, checked_names
from spkplug.identify import voice_matches
from spkplug_align.dialogue import ends_sentence
from spkplug_align.speaker_times import talk_time
from spkplug_run.records import Context, Inputs, Person, Recording, Transcript
from spkplug_run.setup import Setup
from spkplug_run.stages.naming import settled_name
from spkplug_voices.corrections import FILE, Correction
from spkplug_voices.fingerprints import content_of
from spkplug_voices.name_forms import name_words

# Two speakers talk with each other if the floor passes between them this often, and in this share of each
# one's turn changes. One person whom a diarizer has split in two seldom does.
EXCHANGES, EXCHANGE_SHARE = 2, 0.2


def collect_evidence(inputs: Inputs, transcript: Transcript, setup: Setup) -> Recording:
    result, content = transcript.result, content_of(transcript.result)
    default_track = inputs.audio.info.default_track if inputs.audio else None
    lines = [
        (id, each) for each in setup.corrections if (id := each.speaker_in(result, content, default_track))
    ]
    corrections, partners = dict(lines), _partners(result)  # A later line overrules an earlier one.
    people = [
        attrs.evolve(
            _person(speaker, transcript, inputs.context, setup),
            recording=result.recording,
            content=content,
            talks_with=frozenset(partners[speaker.id]),
            correction=corrections[speaker.id].name if speaker.id in corrections else None,
        )
        for speaker in result.speakers
    ]
    notice = None
    if has_words := any(each.text for each in result.segments):
        people, notice = _with_names_said(result, people, {}, setup)
        used = {"resolver": resolver} if (resolver := setup.components.resolver_name) else {}
        result = attrs.evolve(result, pipeline={**result.pipeline, **used})
    return Recording(
        inputs.job,
        Recording.compressed(result) if setup.compress else result,
        tuple(people),
        has_words,
        frozenset(each.line for _, each in lines),
        notice,
        (*transcript.notices, *_correction_notices(result, corrections)),
    )


def resolve_again(recording: Recording, settled: Mapping[str, str], setup: Setup) -> Recording:
    """Read the words again, knowing the names that other recordings have settled, by speaker id."""
    people, _ = _with_names_said(recording.result, recording.people, settled, setup)
    return attrs.evolve(recording, people=tuple(people))


def _person(speaker: Speaker, transcript: Transcript, context: Context, setup: Setup) -> Person:
    """With their label and their matches to the library."""
    voices, voice = setup.voices_for(context), transcript.voiceprints.get(speaker.id)
    matches = list(transcript.matches.get(speaker.id, ()))
    if keeps_id := speaker.id not in transcript.matches:
        if voice and voices.cast and setup.extractor:
            matches = list(voice_matches(setup.extractor, voice, voices.cast).values())
        is_labelled = bool(speaker.name)
    else:
        is_labelled = speaker.source == "transcript"
    matches.sort(key=lambda each: -each.confidence)
    return Person(
        speaker.id,
        context=context,
        keeps_id=keeps_id,
        id_is_name=keeps_id
        and is_labelled
        and not {*name_words(speaker.id)}.isdisjoint(name_words(speaker.label)),
        voice=voice,
        labelled=speaker if is_labelled else None,
        matched=tuple(each for each in matches if each.name not in voices.learned),
        recalled=tuple(
            Candidate(each.name, each.confidence * why.confidence, each.evidence + why.evidence)
            for each in matches
            if (why := voices.learned.get(each.name))
        ),
    )


def _with_names_said(
    result: Result, people: Sequence[Person], settled: Mapping[str, str], setup: Setup
) -> tuple[list[Person], str | None]:
    """Ask the resolver about those whose names are still open. Also returns its notice."""
    known = {each.id: name for each in people if (name := settled_name(each))} | dict(settled)
    if len(known) == len(people) or not (resolver := setup.resolver):
        return list(people), None
    conversation = _conversation(result, people, known, setup)
    said = checked_names(resolver, conversation)
    with blaming(resolver):
        notice = resolver.notice(conversation)
    spelt = {*_words(" ".join((*conversation.cast, *conversation.spellings, conversation.notes)))}

    def informed(person: Person) -> Person:
        candidates = said.get(person.id, ())
        heard = candidates if result.pipeline.get("words") == "recognised" else ()
        by_ear = frozenset(name_key(each.name) for each in heard if not spelt.issuperset(_words(each.name)))
        return attrs.evolve(person, said=candidates, by_ear=by_ear)

    return [each if each.id in known else informed(each) for each in people], notice


def _conversation(
    result: Result, people: Sequence[Person], known: Mapping[str, str], setup: Setup
) -> Conversation:
    context, count = people[0].context, setup.settings.speakers
    # Learned voices stay out of it: what the words say must not rest on an earlier guess.
    voices = setup.voices_for(context)
    enrolled = {name: voice for name, voice in voices.cast.items() if name not in voices.learned}
    female, scores = {}, {}
    for person in people:
        if setup.extractor and person.voice:
            if (chance := setup.extractor.female_probability(person.voice)) is not None:
                female[person.id] = chance
            if enrolled:
                ratios = setup.extractor.compare([person.voice], list(enrolled.values()))[0]
                scores[person.id] = dict(zip(enrolled, ratios.tolist(), strict=True))
    return Conversation(
        recording=result.recording,
        segments=result.segments,
        cast=context.cast,
        known=known,
        female=female,
        voice_scores=scores,
        language=result.language,
        spellings=setup.spellings,
        notes=context.notes,
        speaker_count=count.least if count and count.least == count.most else None,
    )


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", name_key(text))


def _partners(result: Result) -> dict[str, set[str]]:
    """Who talks with whom. A change in mid-sentence may be a diarizer's slip, so it does not count."""
    exchanges, changes = Counter[tuple[str, str]](), Counter[str]()
    is_punctuated = any(ends_sentence(each.text) for each in result.segments)
    for before, after in pairwise(each for each in result.segments if each.speaker):
        one, other = str(before.speaker), str(after.speaker)
        is_slip = (
            is_punctuated and before.text and not ends_sentence(before.text) and after.text[:1].islower()
        )
        if one != other and not is_slip:
            exchanges.update([(one, other), (other, one)])
            changes.update([one, other])
    partners = defaultdict(set)
    for (one, other), count in exchanges.items():
        if count >= max(
            min(EXCHANGES, changes.total() // 2), EXCHANGE_SHARE * max(changes[one], changes[other])
        ):
            partners[one].add(other)
    return partners


def _correction_notices(result: Result, corrections: Mapping[str, Correction]) -> list[str]:
    """A typed time or turn number looks as if it meant one line, but it names a whole speaker."""
    typed = {
        id: each for id, each in corrections.items() if each.is_typed and each.speaker.startswith(("@", "#"))
    }
    seconds = talk_time(result) if typed else {}
    turns = Counter(each.speaker for each in result.segments)
    return [
        f"{FILE}, line {each.line}: {each.speaker} renamed all {turns[id]} turns ({seconds[id]:.0f} s) "
        f"of that speaker to {each.name or 'no name'}. `spkplug edit RESULT.json move` changes a single line."
        for id, each in typed.items()
    ]
