"""Put clips into the library, and take learned ones out of it."""

import json
import re
import shutil
import uuid
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import pairwise
from pathlib import Path

import attrs
import numpy as np

from spkplug import Candidate, Extractor, InputError, Result, Seconds
from spkplug.files import atomic_write
from spkplug_align.speaker_times import solo_spans
from spkplug_media.cache import analysis_of, analyze
from spkplug_media.clips import wav_bytes
from spkplug_media.recorded import audio_of
from spkplug_media.seeking import cut_by_seeking
from spkplug_voices.records import Spelling

CLIPS = 4
SHORTEST: Seconds = 1.2
LONGEST: Seconds = 8.0
CANDIDATES = 24  # The longest segments, of which the most typical are kept.
SPEECH_SHARE = 0.6  # A segment with less is mostly pause or noise.
RETIRED, STAGING = ".retired", ".new.partial"


def clean_clips(
    result: Result, ids: Collection[str], extractor: Extractor, count: int = CLIPS
) -> dict[str, bytes]:
    """WAV files of a speaker alone and at their most typical, by names that say where each is from."""
    analysis = analysis_of(result, extractor)
    segments = []
    for start, end in solo_spans(result, ids).clip(0, analysis.duration):
        edges = np.linspace(start, end, int(np.ceil((end - start) / LONGEST)) + 1).tolist()
        segments += [(a, b) for a, b in pairwise(edges) if b - a >= SHORTEST]
    voices = {}
    for start, end in sorted(segments, key=lambda span: span[0] - span[1])[:CANDIDATES]:
        voice = extractor.voiceprint(analysis, np.array([[start, end]]))
        if voice and voice.seconds >= SPEECH_SHARE * (end - start):
            voices[start, end] = voice
    if not voices:
        return {}
    centroid = extractor.pool(list(voices.values()))
    similarity = {span: float(voice.vector @ centroid.vector) for span, voice in voices.items()}
    # A segment with half the best similarity is most likely someone else's line.
    typical = [span for span in similarity if similarity[span] >= 0.5 * max(similarity.values())]
    spans = sorted(sorted(typical, key=lambda span: -similarity[span])[:count])
    samples = cut_by_seeking(audio_of(result), spans, analysis.duration)
    return {
        f"{clip_prefix(result)}{start:.0f}s.wav": wav_bytes(each)
        for (start, _), each in zip(spans, samples, strict=True)
    }


def clip_prefix(result: Result) -> str:
    stem = re.sub(r"[^A-Za-z0-9]+", "_", result.recording)[:40]
    media = result.media
    content = f"{media.hash[:8]}{f't{media.track}' if media.track else ''}" if media else ""
    return f"{stem}-{content}-"


def evidence_file(why: Candidate, spelling: Spelling) -> bytes:
    """What lies beside a learned clip."""
    saved = attrs.asdict(why) | {"spelling": spelling}
    return json.dumps(saved, indent=1, ensure_ascii=False).encode(errors="replace")


def save(folder: Path, clips: Mapping[str, bytes], evidence: bytes = b"") -> list[Path]:
    """No file is replaced. Learned clips have `evidence`. The caller holds the library's lock.

    The files are gathered in a hidden folder first, so a new person appears with all their clips or not
    at all. Otherwise a rerun of `--learn` would take a person with one clip for done.
    """
    paths = [folder / name for name in clips]
    files: dict[str, bytes] = {}
    for path in (path for path in paths if not path.exists()):
        files |= {path.with_suffix(".json").name: evidence} if evidence else {}
        files[path.name] = clips[path.name]
    if files:
        _add_together(folder, files)
    return paths


def analyze_ahead(clips: Iterable[Path], extractor: Extractor) -> None:
    """So that the next run or edit finds them in the cache. An edit itself cannot wait for the models."""
    for path in clips:
        with suppress(InputError):  # It is reported when the clip is used.
            analyze(path, extractor)


def _add_together(folder: Path, files: Mapping[str, bytes]) -> None:
    with suppress(OSError):
        folder.rmdir()  # If all its clips were retired.
    exists = folder.is_dir()
    first_new = next(each for each in (folder, *folder.parents) if each.parent.is_dir())
    staging = (folder if exists else first_new.parent) / STAGING
    gathered = staging / folder.relative_to(first_new)
    try:
        for name, content in files.items():
            with atomic_write(gathered / name) as file:
                file.write(content)
        if not exists:
            staging.rename(first_new)
        for name in files if exists else ():
            (gathered / name).rename(folder / name)
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def retire(clip: Path, library: Path, moves: list[tuple[Path, Path]]) -> Path:
    """Move it, with its evidence, to a hidden folder of the same person, and add that to `moves`."""
    folder = library / clip.relative_to(library).parts[0] / RETIRED
    folder.mkdir(exist_ok=True)
    moved = folder / clip.name
    if moved.exists():
        moved = moved.with_stem(f"{moved.stem}-{uuid.uuid4().hex[:6]}")
    for source, target in ((clip, moved), (clip.with_suffix(".json"), moved.with_suffix(".json"))):
        with suppress(FileNotFoundError):
            source.rename(target)
            moves.append((source, target))
    return moved


@contextmanager
def changing(library: Path) -> Iterator[None]:
    """One writer at a time. What a killed writer left unfinished is cleared away first."""
    from filelock import FileLock

    library.mkdir(parents=True, exist_ok=True)
    with FileLock(library / ".lock"):
        for left in [*library.glob(".*.partial"), *library.glob(f"*/{STAGING}")]:
            if left.is_dir():
                shutil.rmtree(left, ignore_errors=True)
            else:
                left.unlink(missing_ok=True)
        yield
