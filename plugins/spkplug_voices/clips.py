"""Put clips into the library, and take learned ones out of it."""

import json
import re
import uuid
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import pairwise
from pathlib import Path

import attrs
import numpy as np

from spkplug import Candidate, Extractor, Result, Seconds
from spkplug.files import atomic_write
from spkplug_align.speaker_times import solo_spans
from spkplug_media.cache import analyze
from spkplug_media.clips import cut, wav_bytes
from spkplug_media.decode import Audio

CLIPS = 4
SHORTEST: Seconds = 1.2
LONGEST: Seconds = 8.0
AUDITIONED = 24  # The longest pieces, of which the most typical are kept.
SPEECH_SHARE = 0.6  # A piece with less is mostly pause or noise.
RETIRED = ".retired"


def clean_clips(
    result: Result, ids: Collection[str], extractor: Extractor, count: int = CLIPS
) -> dict[str, bytes]:
    """WAV files of a speaker alone and at their most typical, by names that say where each is from."""
    assert result.media
    analysis = analyze(result.media.path, extractor, result.media.track).analysis
    pieces = []
    for start, end in solo_spans(result, ids).clip(0, analysis.duration):
        edges = np.linspace(start, end, int(np.ceil((end - start) / LONGEST)) + 1).tolist()
        pieces += [(a, b) for a, b in pairwise(edges) if b - a >= SHORTEST]
    voices = {}
    for start, end in sorted(pieces, key=lambda piece: piece[0] - piece[1])[:AUDITIONED]:
        voice = extractor.voiceprint(analysis, np.array([[start, end]]))
        if voice and voice.seconds >= SPEECH_SHARE * (end - start):
            voices[start, end] = voice
    if not voices:
        return {}
    whole = extractor.pool(list(voices.values()))
    likeness = {span: float(voice.vector @ whole.vector) for span, voice in voices.items()}
    # Half as alike as the best is most likely someone else's line.
    typical = [span for span in likeness if likeness[span] >= 0.5 * max(likeness.values())]
    spans = sorted(sorted(typical, key=lambda span: -likeness[span])[:count])
    samples = cut(Audio(Path(result.media.path), result.media.track), spans)
    return {
        f"{clip_prefix(result)}{start:.0f}s.wav": wav_bytes(each)
        for (start, _), each in zip(spans, samples, strict=True)
    }


def clip_prefix(result: Result) -> str:
    stem = re.sub(r"[^A-Za-z0-9]+", "_", result.recording)[:40]
    return f"{stem}-{result.media.hash[:8] if result.media else ''}-"


def save(
    folder: Path, clips: Mapping[str, bytes], extractor: Extractor, why: Candidate | None = None
) -> list[Path]:
    """No file is replaced. A learned clip's evidence, `why`, is written first, so that it never lacks it."""
    paths = [folder / name for name in clips]
    for path in (path for path in paths if not path.exists()):
        if why:
            with atomic_write(path.with_suffix(".json")) as file:
                file.write(
                    json.dumps(attrs.asdict(why), indent=1, ensure_ascii=False).encode(errors="replace")
                )
        with atomic_write(path) as file:
            file.write(clips[path.name])
    for path in paths:
        analyze(path, extractor)  # Now, so that the next run has nothing to decode.
    return paths


def retire(clip: Path, library: Path) -> Path:
    """Move it, with its evidence, to a hidden folder of the same person, so that this can be undone."""
    folder = library / clip.relative_to(library).parts[0] / RETIRED
    folder.mkdir(exist_ok=True)
    moved = folder / clip.name
    if moved.exists():
        moved = moved.with_stem(f"{moved.stem}-{uuid.uuid4().hex[:6]}")
    clip.rename(moved)
    with suppress(FileNotFoundError):
        clip.with_suffix(".json").rename(moved.with_suffix(".json"))
    return moved


@contextmanager
def changing(library: Path) -> Iterator[None]:
    """One writer at a time."""
    from filelock import FileLock

    library.mkdir(parents=True, exist_ok=True)
    with FileLock(library / ".lock"):
        yield
