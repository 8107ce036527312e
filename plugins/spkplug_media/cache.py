"""The two costly steps, analysis and transcription, cached by content and by component."""

import threading
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from weakref import WeakValueDictionary

import attrs

from spkplug import (
    Analysis,
    Component,
    Extractor,
    Floats,
    InputError,
    Media,
    Result,
    Transcriber,
    Transcription,
    Word,
)
from spkplug.contracts import blaming
from spkplug_media.recorded import MICROPHONES, RecordedAudio, audio_of, open_audio
from spkplug_media.sources import Mix, Source
from spkplug_media.store import content_hash, has_arrays, load_arrays, media_info, remembered, save_arrays
from spkplug_media.workers import Progress, available_cores

CHUNK = 4.0  # Seconds in one of `Audio`'s chunks.
COST_OF_A_FILE = 10.0  # In seconds of audio.
WORTH_WORKERS = 900.0  # Seconds of audio that take some times longer to analyse than workers take to start.

_prepared: "WeakValueDictionary[int, Component]" = WeakValueDictionary()
_preparing = threading.Lock()


@attrs.frozen
class Analyzed:
    """`notices` says which track was taken, and what decoding found wrong with the file."""

    analysis: Analysis
    media: Media
    notices: tuple[str, ...] = ()


def analyze(
    path: Path | str,
    extractor: Extractor,
    track: int | None = None,
    threads: int = 0,
    progress: Progress | None = None,
    cache: bool = True,
) -> Analyzed:
    """The analysis of a media file's mix. Only if the cache lacks it is the extractor prepared and run.

    `threads` is the number of cores to use; 0 takes all.
    """
    audio = open_audio([Path(path)], track, cache=cache)
    analysis, notices = analyze_source(audio, audio.sources[0], extractor, threads, progress)
    return Analyzed(analysis, audio.media, (*audio.notices, *notices))


def analyze_source(
    audio: RecordedAudio, source: Source, extractor: Extractor, threads: int, progress: Progress | None
) -> tuple[Analysis, list[str]]:
    """Also returns what decoding found wrong."""
    key = (audio.hashes[source.number], source.key, *extractor.cache_key()) if audio.cache else None
    return _analysis(key, source, extractor, threads, _shown(audio, source, progress, "Diarizing"))


def analysis_of(result: Result, extractor: Extractor) -> Analysis:
    """Of all the audio behind a result, as one stream."""
    audio = audio_of(result)
    return _analysis(_key_of(result, extractor), audio, extractor, 0, audio)[0]


def stored_analysis(result: Result, extractor: Extractor) -> Analysis | None:
    """The same, but only if the cache has it."""
    stored = load_arrays(_key_of(result, extractor)) if result.media else None
    return stored and Analysis(stored[0][0], stored[1])


def transcribe_source(
    audio: RecordedAudio,
    source: Source,
    transcriber: Transcriber,
    speech: tuple[object, Callable[[], Floats]],
    language: str | None,
    names: Sequence[str],
    threads: int,
    progress: Progress | None,
) -> Transcription:
    """`speech` is a key for the speech spans, and a function that finds them if the cache lacks the words."""

    def compute() -> list[object]:
        if not len(spans := speech[1]()):
            return [[], None, []]
        prepare(transcriber)
        chunks = _shown(audio, source, progress, "Transcribing")
        with blaming(transcriber):
            made = transcriber.transcribe(chunks, spans, language, names, threads or available_cores())
            return [[_word_row(each) for each in made.words], made.language, list(made.notices)]

    key = (
        "words",
        audio.hashes[source.number],
        source.key,
        transcriber.cache_key(),
        speech[0],
        language,
        names,
    )
    words, found, notices = remembered(key, compute, audio.cache)
    return Transcription(tuple(Word(*each) for each in words), found, tuple(notices))


def get_ready(
    paths: Iterable[Path], extractor: Extractor, track: int | None = None, cache: bool = True
) -> bool:
    """Prepare the extractor if any file needs it, and say whether the work is worth several processes."""
    seconds = 0.0
    for path in paths:
        with suppress(InputError):  # It is reported when its turn comes.
            content = content_hash(path) if cache else ""
            info = media_info(path, content, cache)
            if not (cache and has_arrays((content, info.audio_track(track).number, *extractor.cache_key()))):
                prepare(extractor)
                seconds += (info.duration or 0) + COST_OF_A_FILE
        if seconds > WORTH_WORKERS:
            return True
    return False


def prepare(component: Component) -> None:
    """Once for each instance in a process."""
    with _preparing:
        if id(component) not in _prepared:
            component.prepare()
            _prepared[id(component)] = component


def _analysis(
    key: object, source: Source | Mix, extractor: Extractor, threads: int, chunks: Iterable[Floats]
) -> tuple[Analysis, list[str]]:
    if key and (stored := load_arrays(key)):
        (duration, notices), arrays = stored
        return Analysis(duration, arrays), notices
    prepare(extractor)
    with blaming(extractor):
        analysis = extractor.analyze(chunks, threads or available_cores())
        if not isinstance(analysis, Analysis):
            raise TypeError(f"`analyze` must return an Analysis, not {type(analysis).__name__}")
    # The cache must not hold the file's name. Of several microphones, the number says which is meant.
    which = f"source {source.number + 1}: " if isinstance(source, Source) and source.number else ""
    notices = [which + each.removeprefix(f"{source.path}: ") for each in source.notices]
    if key:
        save_arrays(key, [float(analysis.duration), notices], analysis.arrays)
    return analysis, notices


def _key_of(result: Result, extractor: Extractor) -> object:
    assert result.media
    microphones = result.extra.get(MICROPHONES, ())
    return (
        microphones if len(microphones) > 1 else result.media.hash,
        result.media.track,
        *extractor.cache_key(),
    )


def _shown(audio: RecordedAudio, source: Source, progress: Progress | None, doing: str) -> Iterable[Floats]:
    total = round((audio.info.duration or 0) / CHUNK)
    return progress(source, total, f"{doing} {source.path.name}") if progress else source


def _word_row(word: Word) -> list[object]:
    if word.start is None or word.end is None or not 0 <= word.start <= word.end:
        raise ValueError(f"{word} needs a start and an end")
    return [word.text, float(word.start), float(word.end), None, dict(word.extra)]
