"""Load: open a recording's audio, and read its transcript, cast and show notes, which `sidecars` found."""

from contextlib import suppress
from pathlib import Path

import attrs

from spkplug import Document, InputError, Result, read, read_text
from spkplug_media.container import Track
from spkplug_media.recorded import RecordedAudio, open_audio
from spkplug_media.store import remembered
from spkplug_media.subtitles import read_subtitles
from spkplug_run.casts import near_misses, read_cast
from spkplug_run.records import Context, Inputs, Job
from spkplug_run.setup import Setup

MAX_NOTES = 20_000  # Characters from each source. Names come early, and long notes are mostly links.
NAMES_CHECKED = 50  # Each is compared with the whole library.
_INFO_FIELDS = ("title", "description", "uploader", "channel", "artist", "creator", "creators", "cast")


def load(job: Job, setup: Setup) -> Inputs:
    settings, notices = setup.settings, list[str]()
    transcript, audio = job.transcript, None
    if isinstance(transcript, Path):
        transcript = read(transcript, job.name, setup.components.registry, encoding=settings.encoding)
    if job.media:
        one_speaker = bool(settings.speakers and settings.speakers.most == 1)
        audio = open_audio(job.media, settings.track, settings.multitrack, not one_speaker, settings.cache)
        notices += audio.notices
        if transcript is None or settings.subtitle_track is not None:
            transcript = _own_subtitles(audio, setup, notices)
    cast, respelt = list(setup.cast), setup.respelt
    if job.cast_file:
        cast += (listed := read_cast(job.cast_file, setup.library_names, settings.encoding))
        respelt = setup.respelt_by(cast)
        unknown = [each for each in listed[:NAMES_CHECKED] if each not in respelt.values()]
        misses = near_misses(unknown, setup.library_names, cutoff=0.85).items()
        notices += [
            f"its cast's {name} is not in the library.{question}" for name, question in misses if question
        ]
    notes = [audio.info.notes if audio else "", *(_show_notes(path, settings.encoding) for path in job.notes)]
    text = "\n".join(each[:MAX_NOTES] for each in notes if each)
    context = Context(tuple(dict.fromkeys(cast)), text, tuple(respelt.items()))
    return Inputs(job, audio, transcript, context, tuple(notices))


def _own_subtitles(audio: RecordedAudio, setup: Setup, notices: list[str]) -> Result | None:
    number, path = setup.settings.subtitle_track, audio.sources[0].path
    if number is None:
        if not (tracks := [each for each in audio.info.subtitles if each.is_text]):
            return None
        number = min(tracks, key=lambda track: _unlikely(track, setup.settings.language)).number
    try:
        key = ("subtitle text", audio.media.hash, number)
        suffix, text = remembered(key, lambda: attrs.astuple(read_subtitles(path, number)), audio.cache)
        transcript = read_text(text, suffix, Path(path.name).stem, setup.components.registry)
    except InputError as error:
        if setup.settings.subtitle_track is not None:
            raise
        notices.append(f"its own subtitles are not used. {error}")
        return None
    notices.append(f"using its subtitle track {number}.")
    return transcript


def _unlikely(track: Track, language: str | None) -> tuple[bool, bool]:
    partial = any(word in (track.title or "").lower() for word in ("forced", "signs", "commentary"))
    tags = {"de": ("de", "ger"), "es": ("es", "spa"), "fr": ("fr",), "pt": ("pt", "por")}.get(language or "")
    return partial, not (track.language or "").startswith(tags or language or "en")


def _show_notes(path: Path, encoding: str | None) -> str:
    """From yt-dlp's `.info.json` or `.description`. A damaged one is passed over: it only helps spelling."""
    with suppress(InputError):
        document = Document.open(path, encoding=encoding)
        if path.suffix.lower() != ".json":
            return document.text
        if isinstance(info := document.json, dict):
            values = [info.get(field) for field in _INFO_FIELDS]
            values = [item for value in values for item in (value if isinstance(value, list) else [value])]
            return "\n".join(value for value in values if isinstance(value, str))
    return ""
