"""What a run tells the user at its end: why nobody was named, and which of their hints went unused."""

import logging
from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path

from spkplug import Result, Timing, name_key
from spkplug_media.folders import folded
from spkplug_run.records import Job, Recording
from spkplug_run.setup import Setup
from spkplug_voices.corrections import FILE

log = logging.getLogger("spkplug")
MOST_SHOWN, GUESSES_SHOWN, LEAST_GUESS = 10, 3, 0.2


def advice_for(recording: Recording, result: Result, setup: Setup) -> str | None:
    """For a result that has no words or no names: the reason, and what to try."""
    if not result.speakers:
        return None
    has_name = any(each.name or each.source == "correction" for each in result.speakers)
    no_words = "has no words. Add --transcribe to recognise them, or give a --transcript."
    if setup.transcriber and recording.job.media:
        no_words = "no words were recognised in it."
    if has_name:
        return None if recording.has_words else no_words
    parts = ["nobody was named."]
    guesses = [
        (c, each.id) for each in result.speakers for c in each.candidates[:1] if c.confidence >= LEAST_GUESS
    ]
    guesses.sort(key=lambda guess: -guess[0].confidence)
    if guesses:
        shown = ", ".join(f"{c.name} for {id} ({c.confidence:.2f})" for c, id in guesses[:GUESSES_SHOWN])
        threshold = setup.settings.min_confidence
        parts.append(f"The best guesses are under --min-confidence {threshold:g}: {shown}.")
    elif setup.voices.cast:
        parts.append("No voice matches the library.")
    if not recording.has_words:
        parts.append(no_words.capitalize() if setup.transcriber else f"It {no_words}")
    elif recording.resolver_notice:
        parts.append(recording.resolver_notice)
    elif not guesses:
        parts.append("The words do not show who anyone is.")
    hint = "`spkplug review` or `spkplug edit` names a voice in a JSON result"
    wants_cast = recording.has_words and not recording.people[0].context.cast
    return " ".join(
        [*parts, f"A --cast may settle it, and {hint}." if wants_cast and guesses else f"{hint}."]
    )


def how_to_join(jobs: Sequence[Job]) -> str:
    """For several inputs that are sent to one file, and may be meant as one recording."""
    texts = [job for job in jobs if not job.media]
    if len(jobs) == 2 and len(texts) == 1:
        return f" If {texts[0]} is the recording's text, put --transcript before it."
    return "" if texts else " If they are the microphones of one recording, add --multitrack."


def how_to_time(recording: Recording, setup: Setup) -> str:
    """For a result that could not be written."""
    could_be_timed = recording.job.media and recording.has_words and not setup.transcriber
    if could_be_timed and Timing.of(recording.result) is Timing.UNTIMED:
        return " Or add --transcribe, which gives the text its times from the audio."
    return ""


def report_advice(advice: Sequence[tuple[Recording, str]]) -> None:
    """Recordings with the same advice share a line."""
    recordings = defaultdict(list)
    for recording, text in advice:
        recordings[text].append(recording)
    ranked = sorted(recordings.items(), key=lambda item: -len(item[1]))
    for text, (first, *others) in ranked[:MOST_SHOWN]:
        log.info(f"{first}{f' and {len(others)} more' if others else ''}: {text}")
    if rest := sum(len(each) for _, each in ranked[MOST_SHOWN:]):
        log.info(f"Nobody was named in {rest} more recordings. Their results list the best guesses.")


def report_unused_hints(recordings: Sequence[Recording], setup: Setup, failed: Collection[Path]) -> None:
    """--cast names that nothing points to, and corrections that found no speaker."""
    if setup.cast and not (setup.library_names or setup.by_ear):
        speakers = [person.speaker for each in recordings for person in each.people]
        found = {name_key(each.name or "") for each in speakers}
        found |= {name_key(each.name) for speaker in speakers for each in speaker.candidates}
        if missing := [name for name in setup.cast if name_key(name) not in found]:
            log.warning(f"--cast: nothing points to {', '.join(missing)}, so nobody has that name.")
    used = {line for each in recordings for line in each.corrections_used}
    stems = {folded(each.job.name) for each in recordings}
    failed_stems, elsewhere = {folded(path.stem) for path in failed}, list[str]()
    for each in (each for each in setup.corrections if each.line not in used):
        where = f"{FILE}, line {each.line}: not applied, since"
        on_track = f" on track {each.track}" if each.track else ""
        if folded(each.recording) not in stems:
            elsewhere += [f"line {each.line} ({each.recording})"] * (
                each.is_typed and folded(each.recording) not in failed_stems
            )
        elif each.is_typed:
            log.warning(f"{where} {each.recording} has no speaker {each.speaker}{on_track}.")
        else:
            log.info(f"{where} it was made for another recording or audio track named {each.recording}.")
    if elsewhere:
        more = f" and {len(elsewhere) - MOST_SHOWN} more" if len(elsewhere) > MOST_SHOWN else ""
        log.warning(
            f"{FILE}, {', '.join(elsewhere[:MOST_SHOWN])}{more}: no recording in this run has that name."
        )
