"""Decode a recording from any time on, on the clock of its analysis."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, cast

from spkplug import SAMPLE_RATE, Floats, Seconds
from spkplug_media.clock import place, resample
from spkplug_media.container import MICROSECONDS, Packets, describe, open_media, origin
from spkplug_media.level import steady_level
from spkplug_media.mix import mix_down
from spkplug_media.pieces import decode_pieces
from spkplug_media.sources import Source

if TYPE_CHECKING:
    from av.container import InputContainer

_RUN_UP: Seconds = 2.0  # A decoder needs a few packets to settle, and some containers seek only roughly.
_SAME_LENGTH: Seconds = 2.0


def decoded_from(source: Source, start: Seconds, duration: Seconds) -> Iterator[Floats]:
    """Mono chunks as the source gives them. `duration` is the length that the analysis found."""
    path = source.path
    with open_media(path) as container:
        track = describe(path, container).audio_track(source.track).number
        if start > _RUN_UP and _has_one_clock(container, duration) and _seek(container, start - _RUN_UP):
            pieces = decode_pieces(Packets(container.streams.audio[track], container))
            mono = mix_down(pieces, container.format.name)
            yield from steady_level(resample(place(mono, origin(container) + start, duration)))
            return
    skipped = round(start * SAMPLE_RATE)
    for chunk in source:
        yield chunk[skipped:]
        skipped = max(skipped - len(chunk), 0)


def _has_one_clock(container: "InputContainer", duration: Seconds) -> bool:
    """False for streams that were joined end to end: their timestamps restart, so a seek would go astray."""
    import av

    may_jump = container.format.flags & cast(int, av.format.Flags.ts_discont.value)
    return not may_jump or abs((container.duration or 0) / MICROSECONDS - duration) < _SAME_LENGTH


def _seek(container: "InputContainer", time: Seconds) -> bool:
    import av

    try:
        container.seek(round((origin(container) + time) * MICROSECONDS))
    except av.FFmpegError:
        return False
    return True
