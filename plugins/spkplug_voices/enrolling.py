"""`enroll`: the user says who a speaker is, once."""

import logging
import re
from collections.abc import Sequence
from itertools import count
from pathlib import Path

import attrs

from spkplug import (
    Analysis,
    Components,
    Extractor,
    InputError,
    Registry,
    Result,
    Seconds,
    Speaker,
    UsageError,
    Voiceprint,
    default_registry,
    name_key,
    read,
)
from spkplug_align.speaker_times import parse_time, solo_spans, speakers_at, talk_time
from spkplug_media.cache import analysis_of
from spkplug_media.folders import as_text
from spkplug_media.workers import Workers
from spkplug_outputs.shell import command_line
from spkplug_voices.clips import analyze_ahead, clean_clips, clip_prefix, retire, save
from spkplug_voices.corrections import Correction, add_correction, load_corrections
from spkplug_voices.fingerprints import content_of
from spkplug_voices.journal import recorded
from spkplug_voices.library import Library, Voices
from spkplug_voices.linking import OTHER_VOICE_LLR, alike
from spkplug_voices.records import Sample
from spkplug_voices.renaming import rename_into

log = logging.getLogger("spkplug")

PLACEHOLDER = "NAME"  # In the commands that a run prints.


class MismatchError(InputError):
    """The audio contradicts the name. `cause` says how, without the advice."""

    def __init__(self, cause: str, advice: str = "") -> None:
        super().__init__(f"{cause} {advice}".strip())
        self.cause = cause


@attrs.frozen
class Enrolled:
    """`name` is as the library spells it. `retired` says where contradicted clips were moved."""

    name: str
    clips: Sequence[Path] = ()
    retired: Sequence[Path] = ()


def enroll(
    result: Result | Path | str,
    speaker: str,
    name: str,
    voices: Path | str,
    *,
    force: bool = False,
    extractor: str | Extractor | None = None,
    registry: Registry | None = None,
    undo_id: str | None = None,
) -> Enrolled:
    """Save clips of `speaker` (an id, a name, or @TIME) as `name`, and record that as a correction.

    An empty name leaves them unnamed. `force` goes on although the user's own clips disagree.
    `undo_id` is for edits, which keep a journal of what they change, and leave the new clips unanalysed.
    """
    if name == PLACEHOLDER:
        raise UsageError(f'Put the person\'s name in place of {name}, in quotes: "Ada Lovelace".')
    registry = registry or default_registry()
    path = Path("RESULT.json" if isinstance(result, Result) else result)
    result = result if isinstance(result, Result) else read(result, registry=registry)
    library = Library.scan(Path(voices), registry)
    earlier = load_corrections(library, encoding := result.pipeline.get("encoding"))
    spelt = library.spelt(" ".join(as_text(name).split()))
    name = library.names.get(name_key(spelt), spelt)
    meant = speakers_meant(result, speaker := as_text(speaker))
    ids = {each.id for each in meant}
    stale = _guessed_wrong(library, result, meant, name)
    clips: dict[str, bytes] = {}
    if result.media:
        choice = extractor or result.pipeline.get("extractor")
        extractor = Components(extractor=choice, registry=registry).create_extractor()
        analysis = analysis_of(result, extractor)
        if voice := extractor.voiceprint(analysis, solo_spans(result, ids)):
            samples = library.embed(extractor, Workers())
            if name and not force:
                own = [each for each in samples if not each.clip.learned]
                conflict = _conflict(voice, name, own, extractor)
                if conflict := conflict or _odd_line(result, speaker, meant[0], analysis, extractor):
                    advice = _advice(result, path, speaker, meant, name, library.folder)
                    raise MismatchError(conflict, f"Nothing was saved.\n{advice}")
            stale += _contradicted(voice, name, samples, extractor)
            for each in _cut_before(earlier, result, ids, samples) if force else ():
                if each.name != name and extractor.compare([voice], [each.voice])[0, 0] > 0:
                    stale.append(each.clip.path)
            clips = clean_clips(result, ids, extractor) if name else {}
        if name and not clips:
            log.warning(f"{speaker}'s turns are too short for a clip, so only this recording is corrected.")
    folder = library.folder_of(name) if clips else library.folder
    with recorded(library.folder, undo_id) as journal:
        journal.added += [folder / each for each in clips if not (folder / each).exists()]
        saved = save(folder, clips)
        retired = [retire(each, library.folder, journal.moved) for each in dict.fromkeys(stale)]
        clip = as_text(saved[0].relative_to(library.folder).as_posix()) if saved else ""
        diarized = _without_moved_lines(result)
        for id in sorted(ids & {each.speaker for each in diarized.segments}):
            correction = Correction.about(diarized, id, name, clip)
            correction = attrs.evolve(correction, content=content_of(result))
            if correction not in earlier[-len(ids) :]:  # It is there if this same enrolment was cut short.
                add_correction(library.folder, correction, encoding)
                journal.rows.append((correction, None))
        if spelt != name:  # The name was learned by ear, and differs in its capitals.
            rename_into(journal, Library.scan(library.folder, registry), name, spelt, encoding)
            saved = [library.folder_of(spelt) / each.name for each in saved]
    if isinstance(extractor, Extractor) and not undo_id:
        analyze_ahead(saved, extractor)
    return Enrolled(spelt, saved, retired)


def speakers_meant(result: Result, wanted: str) -> list[Speaker]:
    """By id, by name, by the id of their voice across the run, or by @TIME."""
    for field in ("id", "name", "voice"):
        for same in (str, name_key):
            found = [s for s in result.speakers if (held := getattr(s, field)) and same(held) == same(wanted)]
            if found:
                return found
    if not wanted.startswith("@"):
        known = ", ".join(s.id if s.label == s.id else f"{s.id} ({s.label})" for s in result.speakers)
        raise InputError(f"{result.recording} has no speaker {wanted}. It has: {known or 'none'}.")
    if len(ids := speakers_at(result, time_of(wanted))) != 1:
        who = f"{' and '.join(ids)} talk together" if ids else "nobody talks"
        raise InputError(f"In {result.recording}, {who} at {wanted}. Give a time when only they talk.")
    return [each for each in result.speakers if each.id in ids]


def time_of(argument: str) -> Seconds:
    try:
        return parse_time(argument.removeprefix("@"))
    except ValueError:
        raise UsageError(f"{argument} is no time. Write it as @83.5, @1:23.5 or @0:01:23.5.") from None


def _without_moved_lines(result: Result) -> Result:
    """A correction names a whole voice of the next run, which gives these lines to someone else at first."""
    marks = [line.extra.get("edit", {}) for line in result.segments]
    lines = (
        attrs.evolve(line, speaker=None) if mark.get("state") in ("moved", "followed") else line
        for line, mark in zip(result.segments, marks, strict=True)
        if line.start is not None or not mark.get("added")  # Untimed lines are found by their number.
    )
    return attrs.evolve(result, segments=tuple(lines))


def _scores(voice: Voiceprint, samples: Sequence[Sample], extractor: Extractor) -> dict[str, float]:
    cast = Voices.of(samples, extractor).cast
    scores = extractor.compare([voice], list(cast.values()))[0].tolist() if cast else []
    return dict(zip(cast, scores, strict=True))


def _conflict(voice: Voiceprint, name: str, own: Sequence[Sample], extractor: Extractor) -> str | None:
    """How the user's own clips say that this is someone else, if they do."""
    scores = _scores(voice, own, extractor)
    best = max(scores, key=scores.__getitem__, default=name)
    if best != name and scores[best] > alike(len(scores)):
        return f"This voice matches the clips of {best}."
    if scores.get(name, 0) < 0:
        first = re.sub(r" \(\d+\)$", "", name)
        second = next(each for n in count(2) if (each := f"{first} ({n})") not in scores)
        return f'This voice does not match the clips of {name}. Call another person of that name "{second}".'
    return None


def _odd_line(
    result: Result, wanted: str, speaker: Speaker, analysis: Analysis, extractor: Extractor
) -> str | None:
    """Whether the moment that the user picked sounds unlike the rest of the speaker that it was given to."""
    if not wanted.startswith("@") or wanted in (speaker.id, speaker.name):
        return None
    spans, time = solo_spans(result, {speaker.id}), time_of(wanted)
    here = (spans[:, 0] <= time) & (time <= spans[:, 1])
    if not here.any() or here.all():
        return None
    line, rest = extractor.voiceprint(analysis, spans[here]), extractor.voiceprint(analysis, spans[~here])
    if (
        line
        and rest
        and rest.seconds > line.seconds
        and extractor.compare([line], [rest])[0, 0] < OTHER_VOICE_LLR
    ):
        return f"The line at {wanted} does not sound like the rest of {speaker.label}."
    return None


def _advice(
    result: Result, path: Path, wanted: str, meant: Sequence[Speaker], name: str, voices: Path
) -> str:
    seconds, label = sum(talk_time(result)[each.id] for each in meant), meant[0].label
    moment = wanted if wanted.startswith("@") else "@TIME"
    ways = [f"If only one line is {name}'s: {command_line('edit', path, 'move', moment, name)}"]
    if meant[0].name and name_key(label) != name_key(name):
        renaming = command_line("edit", path, "name", label, name, "--voices", voices)
        ways.append(f"If {label} is the wrong name for this person everywhere: {renaming}")
    ways.append(f"--force would rename all {seconds:.0f} s of {label}'s speech in this recording to {name}.")
    return "\n".join(ways)


def _cut_before(
    earlier: Sequence[Correction], result: Result, ids: set[str], samples: Sequence[Sample]
) -> list[Sample]:
    """The clips that an earlier `enroll` of this speaker may have cut from this recording."""
    content, prefix = content_of(result), clip_prefix(result)
    names = {each.name for each in earlier if each.clip and each.speaker_in(result, content) in ids}
    return [each for each in samples if each.name in names and each.clip.path.name.startswith(prefix)]


def _guessed_wrong(library: Library, result: Result, meant: Sequence[Speaker], name: str) -> list[Path]:
    """Learned clips that gave this speaker their wrong name, or that were learned from it."""
    return [
        clip.path
        for speaker in meant
        for clip in library.clips
        if clip.learned and name_key(name) != name_key(clip.learned.name) == name_key(speaker.name or "")
        if speaker.source == "learned" or clip.path.name.startswith(clip_prefix(result))
    ]


def _contradicted(
    voice: Voiceprint, name: str, samples: Sequence[Sample], extractor: Extractor
) -> list[Path]:
    """Learned clips that give this voice another name, or this name another voice."""
    learned = [each for each in samples if each.clip.learned]
    scores = _scores(voice, learned, extractor)
    same = alike(len(scores))
    wrong = {each for each, score in scores.items() if (score < 0 if each == name else score > same)}
    return [each.clip.path for each in learned if each.name in wrong]
