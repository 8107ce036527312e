"""Decode a recording from any time on, on the clock of its analysis."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from spkplug import SAMPLE_RATE, Floats, Seconds
from spkplug_media.clips import Span, cut
from spkplug_media.clock import place, resample
from spkplug_media.container import MICROSECONDS, Packets, describe, open_media, origin, timestamps_may_jump
from spkplug_media.level import steady_level
from spkplug_media.mix import mix_down
from spkplug_media.pieces import decode_pieces
from spkplug_media.sources import Mix, Source, summed

if TYPE_CHECKING:
    from av.container import InputContainer

_RUN_UP: Seconds = 2.0  # A decoder needs a few packets to settle, and some containers seek only roughly.
_SAME_LENGTH: Seconds = 2.0
_WORTH_A_SEEK: Seconds = 40.0  # After a seek, the level looks about this far ahead.


def decoded_from(source: Source, start: Seconds, duration: Seconds) -> Iterator[Floats]:
    """Mono chunks as the source gives them. `duration` is the length that the analysis found."""
    with open_media(source.path) as container:
        if chunks := _sought(container, source, start, duration):
            yield from chunks
            return
    skipped = round(start * SAMPLE_RATE)
    for chunk in source:
        yield chunk[skipped:]
        skipped = max(skipped - len(chunk), 0)


def cut_by_seeking(audio: Source | Mix, spans: Sequence[Span], duration: Seconds) -> list[Floats]:
    """As `cut`, but without decoding what lies between the spans, which are in order of time."""
    if isinstance(audio, Mix):
        tracks = [cut_by_seeking(each, spans, duration) for each in audio.sources]
        return [summed(clips) for clips in zip(*tracks, strict=True)]
    breaks = [at for at in range(1, len(spans)) if spans[at][0] - spans[at - 1][1] > _WORTH_A_SEEK]
    clips: list[Floats] = []
    # One container serves every seek, since a file without an index is read to make one.
    with open_media(audio.path) as container:
        for first, end in pairwise([0, *breaks, len(spans)] if spans else []):
            start = spans[first][0]
            if chunks := _sought(container, audio, start, duration):
                clips += cut(chunks, [(a - start, b - start) for a, b in spans[first:end]])
            elif start <= _RUN_UP:
                clips += cut(audio, spans[first:end])
            else:
                return clips + cut(audio, spans[first:])
    return clips


def _sought(
    container: "InputContainer", source: Source, start: Seconds, duration: Seconds
) -> Iterator[Floats] | None:
    """None where only decoding from the start finds that time."""
    track = describe(source.path, container).audio_track(source.track).number
    if not (start > _RUN_UP and _has_one_clock(container, duration) and _seek(container, start - _RUN_UP)):
        return None
    pieces = decode_pieces(Packets(container.streams.audio[track], container))
    mono = mix_down(pieces, container.format.name)
    return steady_level(resample(place(mono, origin(container) + start, duration)))


def _has_one_clock(container: "InputContainer", duration: Seconds) -> bool:
    """False for streams that were joined end to end: their timestamps restart, so a seek would go astray."""
    stated = (container.duration or 0) / MICROSECONDS
    return not timestamps_may_jump(container) or abs(stated - duration) < _SAME_LENGTH


def _seek(container: "InputContainer", time: Seconds) -> bool:
    import av

    try:
        container.seek(round((origin(container) + time) * MICROSECONDS))
    except av.FFmpegError:
        return False
    return True
