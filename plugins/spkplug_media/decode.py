"""Decode media in a stream: packets, pieces, one channel, the player's clock, a steady level."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

import attrs
import numpy as np

from spkplug import Floats, InputError, Seconds
from spkplug_media.clock import place, resample
from spkplug_media.container import (
    MICROSECONDS,
    MediaInfo,
    Packets,
    describe,
    open_media,
    origin,
    timestamps_may_jump,
)
from spkplug_media.headers import is_shorter_than_announced, ogg_is_unfinished, wave_sizes
from spkplug_media.level import steady_level
from spkplug_media.memory import MediaFile, as_media_file, size_of
from spkplug_media.mix import mix_down, one_channel
from spkplug_media.opus import opus_pieces
from spkplug_media.pieces import JITTER, Piece, decode_pieces, tick

if TYPE_CHECKING:
    from av.container import InputContainer

MAX_DURATION: Seconds = 48 * 3600.0
# Audio often ends this much before the picture does.
_USUAL_SHORTFALL: Seconds = 1.0
_UNREMARKABLE_GAPS: Seconds = 0.5
# FFmpeg guesses the length of these from the bit rate, unless a header gives it.
_BARE_FORMATS = ("aac", "ac3", "amr", "dts", "eac3", "loas", "mp3")


@attrs.define
class Audio:
    """Iterating gives mono float32 chunks at `SAMPLE_RATE`, on the clock that a player shows.

    `track` counts audio tracks from 0; None takes the default one. `notices` fills during decoding.
    """

    path: MediaFile = attrs.field(converter=as_media_file)
    track: int | None = None
    notices: list[str] = attrs.Factory(list)

    def __iter__(self) -> Iterator[Floats]:
        return steady_level(self.unlevelled())

    def unlevelled(self, channel: int | None = None) -> Iterator[Floats]:
        """The mix, or one channel, at the level of the file and in chunks of any length."""
        with open_media(self.path) as media:
            info = describe(self.path, media)
            number = info.audio_track(self.track).number
            if self.track is None:
                self._notify(info.track_notice())
            if (info.duration or 0) > MAX_DURATION:
                self._check_length(number)
            packets = Packets(media.streams.audio[number], media)
            pieces = opus_pieces(packets) or decode_pieces(packets)
            mono = mix_down(pieces, media.format.name) if channel is None else one_channel(pieces, channel)
            placed = place(mono, origin(media), _reliable_duration(media, info))
            yield from resample(self._watched(placed, packets, info))

    def samples(self) -> Floats:
        """All of it at once, for short clips."""
        return np.concatenate([np.zeros(0, np.float32), *self])

    def _check_length(self, track: int) -> None:
        """A header may be wrong, so refuse at once only if there really is audio past the limit."""
        import av

        with open_media(self.path) as media, suppress(av.FFmpegError):
            packets = Packets(media.streams.audio[track], media)
            limit = origin(media) + MAX_DURATION
            media.seek(round((limit + 1) * MICROSECONDS), backward=False)
            first = next(iter(packets), None)
            if first is not None and (first.pts or 0) * tick(packets) > limit:
                raise self._too_long()

    def _too_long(self) -> InputError:
        return InputError(f"{self.path}: longer than {MAX_DURATION / 3600:g} hours. Split it into parts.")

    def _watched(self, pieces: Iterable[Piece], packets: Packets, info: MediaInfo) -> Iterator[Piece]:
        """Stop at the limit, and say in the end what was amiss."""
        decoded = missing = 0.0
        for piece in pieces:
            start = piece.start or 0
            missing += start - decoded if decoded and start - decoded > JITTER else 0
            decoded = start + piece.duration
            if decoded > MAX_DURATION:
                raise self._too_long()
            yield piece
        cut_short = _is_cut_short(packets, info, decoded)
        if not decoded and (packets.damaged or cut_short):
            raise InputError(f"{self.path}: none of its audio can be decoded. Copy or download it again.")
        if cut_short:
            self._notify(
                f"{self.path}: the audio ends early, at {decoded:.1f} s, so the file may be truncated. "
                "What could be decoded is used."
            )
        # The cut itself damages one packet.
        if packets.damaged > cut_short and not missing:
            self._notify(f"{self.path}: some audio is damaged or truncated, and was skipped.")
        elif packets.damaged > cut_short or missing > _UNREMARKABLE_GAPS:
            self._notify(f"{self.path}: the audio has gaps or is damaged; {missing:.1f} s counts as silence.")

    def _notify(self, notice: str | None) -> None:
        if notice and notice not in self.notices:
            self.notices.append(notice)


def _reliable_duration(media: "InputContainer", info: MediaInfo) -> Seconds:
    """0 for streams whose timestamps may jump, since their length is worked out from those."""
    return 0.0 if timestamps_may_jump(media) else info.duration or 0.0


def _is_cut_short(packets: Packets, info: MediaInfo, decoded: Seconds) -> bool:
    media, stream = packets.media, packets.stream
    if media.format.name == "ogg":
        return ogg_is_unfinished(info.path)
    if sizes := wave_sizes(info.path):
        return sizes.overstated
    if media.format.name in ("avi", "w64", "wav"):
        return is_shorter_than_announced(info.path)
    if media.format.name in _BARE_FORMATS:
        bit_rate = stream.codec_context.bit_rate if stream.codec_context else 0
        announced_bytes = (info.duration or 0) * (bit_rate or 0) / 8
        if announced_bytes <= size_of(info.path) * 1.01:
            return False
    if media.format.name.startswith("matroska"):
        # Matroska gives a track's end, if at all, in a tag.
        tag = re.fullmatch(r"(\d+):(\d+):(\d+\.?\d*)", stream.metadata.get("DURATION", ""))
        end = float(tag[1]) * 3600 + float(tag[2]) * 60 + float(tag[3]) if tag else info.duration or 0
        announced = end - origin(media)
    else:
        announced = stream.duration * tick(packets) if stream.duration else _reliable_duration(media, info)
    return decoded < announced - _USUAL_SHORTFALL
