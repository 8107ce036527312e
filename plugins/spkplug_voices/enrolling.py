"""`enroll`: the user says who a speaker is, once."""

import logging
import re
from collections.abc import Sequence
from itertools import count
from pathlib import Path

import attrs

from spkplug import (
    Components,
    Extractor,
    InputError,
    Registry,
    Result,
    Speaker,
    UsageError,
    Voiceprint,
    default_registry,
    name_key,
    read,
)
from spkplug_align.speaker_times import parse_time, solo_spans, speakers_at
from spkplug_media.cache import analyze, content_hash
from spkplug_media.folders import as_text
from spkplug_media.workers import Workers
from spkplug_voices.clips import changing, clean_clips, clip_prefix, retire, save
from spkplug_voices.corrections import Correction, add_correction, content_of, load_corrections
from spkplug_voices.library import Library, Sample, Voices
from spkplug_voices.linking import alike

log = logging.getLogger("spkplug")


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
) -> Enrolled:
    """Save clips of `speaker` (an id, a name, or @TIME) as `name`, and record that as a correction.

    An empty name leaves them unnamed. `force` goes on although the user's own clips disagree.
    """
    registry = registry or default_registry()
    result = result if isinstance(result, Result) else read(result, registry=registry)
    library = Library.scan(Path(voices), registry)
    earlier = load_corrections(library)
    name = " ".join(as_text(name).split())
    name = library.names.get(name_key(name), name)
    meant = _meant(result, as_text(speaker))
    ids = {each.id for each in meant}
    stale = _guessed_wrong(library, result, meant, name)
    clips: dict[str, bytes] = {}
    if result.media:
        if not Path(result.media.path).exists() or content_hash(Path(result.media.path)) != result.media.hash:
            raise InputError(
                f"{result.media.path}: moved or changed since this result. Run spkplug on it again."
            )
        choice = extractor or result.pipeline.get("extractor")
        extractor = Components(extractor=choice, registry=registry).create_extractor()
        analysis = analyze(result.media.path, extractor, result.media.track).analysis
        if voice := extractor.voiceprint(analysis, solo_spans(result, ids)):
            samples = library.listen(extractor, Workers())
            if name and not force:
                _check(voice, name, [each for each in samples if not each.clip.learned], extractor)
            stale += _contradicted(voice, name, samples, extractor)
            for each in _cut_before(earlier, result, ids, samples) if force else ():
                if each.name != name and extractor.compare([voice], [each.voice])[0, 0] > 0:
                    stale.append(each.clip.path)
            clips = clean_clips(result, ids, extractor) if name else {}
        if name and not clips:
            log.warning(f"{speaker}'s turns are too short for a clip, so only this recording is corrected.")
    folder = library.folder_of(name) if clips else library.folder
    with changing(library.folder):
        saved = save(folder, clips, extractor) if isinstance(extractor, Extractor) else []
        retired = [retire(path, library.folder) for path in dict.fromkeys(stale)]
        clip = as_text(saved[0].relative_to(library.folder).as_posix()) if saved else ""
        for id in sorted(ids):
            add_correction(library.folder, Correction.about(result, id, name, clip))
    return Enrolled(name, saved, retired)


def _meant(result: Result, wanted: str) -> list[Speaker]:
    for field in ("id", "name", "voice"):
        for same in (str, name_key):
            found = [s for s in result.speakers if (held := getattr(s, field)) and same(held) == same(wanted)]
            if found:
                return found
    if not wanted.startswith("@"):
        known = ", ".join(s.id if s.label == s.id else f"{s.id} ({s.label})" for s in result.speakers)
        raise InputError(f"{result.recording} has no speaker {wanted}. It has: {known or 'none'}.")
    try:
        ids = speakers_at(result, parse_time(wanted[1:]))
    except ValueError:
        raise UsageError(f"{wanted} is no time. Write it as @83.5, @1:23.5 or @0:01:23.5.") from None
    if len(ids) != 1:
        who = f"{' and '.join(ids)} talk together" if ids else "nobody talks"
        raise InputError(f"In {result.recording}, {who} at {wanted}. Give a time when only they talk.")
    return [each for each in result.speakers if each.id in ids]


def _scores(voice: Voiceprint, samples: Sequence[Sample], extractor: Extractor) -> dict[str, float]:
    cast = Voices.of(samples, extractor).cast
    scores = extractor.compare([voice], list(cast.values()))[0].tolist() if cast else []
    return dict(zip(cast, scores, strict=True))


def _check(voice: Voiceprint, name: str, own: Sequence[Sample], extractor: Extractor) -> None:
    """Stop if the user's own clips say that this is someone else."""
    scores = _scores(voice, own, extractor)
    best = max(scores, key=scores.__getitem__, default=name)
    if best != name and scores[best] > alike(len(scores)):
        raise InputError(
            f"This voice matches the clips of {best}, so nothing was saved. If those clips have the wrong "
            f"name, rename their folder. If this is someone else after all, add --force."
        )
    if scores.get(name, 0) < 0:
        first = re.sub(r" \(\d+\)$", "", name)
        second = next(each for n in count(2) if (each := f"{first} ({n})") not in scores)
        raise InputError(
            f"This voice does not match the clips of {name}, so nothing was saved. For another person of "
            f'that name, enroll "{second}". If it is the same person after all, add --force.'
        )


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


def _contradicted(voice: Voiceprint, name: str, heard: Sequence[Sample], extractor: Extractor) -> list[Path]:
    """Learned clips that give this voice another name, or this name another voice."""
    learned = [each for each in heard if each.clip.learned]
    scores = _scores(voice, learned, extractor)
    same = alike(len(scores))
    wrong = {each for each, score in scores.items() if (score < 0 if each == name else score > same)}
    return [each.clip.path for each in learned if each.name in wrong]
