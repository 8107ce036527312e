"""Split a call or a studio recording into sources: one mono stream for each channel or microphone."""

import hashlib
import itertools
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePath

import attrs
import numpy as np

from spkplug import Floats, InputError, Seconds, UsageError
from spkplug_media.bleed import FRAME, FRAME_SECONDS, band_energies, find_bleed, same_sound
from spkplug_media.container import describe, open_media, probe_media
from spkplug_media.decode import Audio
from spkplug_media.folders import as_text
from spkplug_media.level import steady_level
from spkplug_media.memory import MAX_CHANNELS, MediaFile, as_media_file
from spkplug_media.mix import is_surround
from spkplug_media.track_names import people_named_by

_FADE = 160  # Samples.
# Channels are taken apart only if each rejects the other's sound by this many dB.
_LEAST_ISOLATION = 11.0
# A side needs this much sound of its own, which is about one short word.
_LEAST_OWN: Seconds = 0.25
# Sound is centred if its energies in two channels are within this ratio. A call has little such sound.
_CENTRED, _MOST_CENTRED = 3.0, 0.12
# Energy under this share of the peak so far is a pause.
_PAUSE = 1e-3
# After this much centred sound, which is longer than a jingle, the rest of the file is not looked at.
_PLAINLY_STEREO: Seconds = 30.0


def _as_spans(spans: Iterable[Sequence[int]]) -> tuple[tuple[int, int], ...]:
    return tuple((first, end) for first, end in spans)


@attrs.frozen
class Source:
    """One mono stream on the recording's clock. It iterates as `Audio` does, and fills `notices` likewise.

    `channel` is None for the mix of the track's channels. `number` is its place among the recording's
    sources, and `name` the person whom its file or track is named after. `muted` holds the spans, in
    frames of `FRAME_SECONDS`, where it has only the bleed of the others, and so gives silence.
    """

    path: MediaFile = attrs.field(converter=as_media_file)
    track: int = 0
    channel: int | None = None
    number: int = 0
    name: str | None = None
    muted: tuple[tuple[int, int], ...] = attrs.field(default=(), converter=_as_spans, repr=False)
    notices: list[str] = attrs.field(factory=list, eq=False)

    @property
    def key(self) -> int | list[int | str | None]:
        """Identifies its samples within the recording's content. For the ordinary mix it is the track."""
        if self.channel is None and not self.number and not self.muted:
            return self.track
        return [self.number, self.track, self.channel, hashlib.sha256(repr(self.muted).encode()).hexdigest()]

    def __iter__(self) -> Iterator[Floats]:
        # The gate comes first, or the bleed in a microphone that is seldom used would set its level.
        return steady_level(self.unlevelled())

    def unlevelled(self) -> Iterator[Floats]:
        chunks = Audio(self.path, self.track, self.notices).unlevelled(self.channel)
        return _gated(chunks, np.array(self.muted) * FRAME) if self.muted else chunks


@attrs.frozen
class Mix:
    """The sum of sources as one stream, as long as the longest of them."""

    sources: Sequence[Source]

    def __iter__(self) -> Iterator[Floats]:
        yield from map(summed, itertools.zip_longest(*self.sources, fillvalue=np.zeros(0, np.float32)))

    @property
    def path(self) -> MediaFile:
        """The first source's, for messages."""
        return self.sources[0].path

    @property
    def notices(self) -> list[str]:
        return list(dict.fromkeys(notice for source in self.sources for notice in source.notices))


def summed(chunks: Sequence[Floats]) -> Floats:
    """As long as the longest, since one microphone may stop before another."""
    total = np.zeros(max(map(len, chunks)), np.float32)
    for chunk in chunks:
        total[: len(chunk)] += chunk
    return total.clip(-1, 1)


def channel_sources(path: MediaFile | str, track: int | None = None) -> list[Source]:
    """A source for each channel if each holds its own people, as in a call; otherwise only the mix."""
    mix, channels, surround = _channels_of(as_media_file(path), track)
    if surround or not 2 <= len(channels) <= MAX_CHANNELS:
        return [mix]
    energies = _energies_unless_stereo(channels)
    if energies is None or not energies.size:
        return [mix]
    bleed = find_bleed(energies)
    used = np.flatnonzero(bleed.own.sum(axis=1) * FRAME_SECONDS >= _LEAST_OWN).tolist()
    isolated = all(bleed.isolation[pair] >= _LEAST_ISOLATION for pair in itertools.combinations(used, 2))
    if len(used) < 2 or not isolated:
        return [mix]
    return [
        attrs.evolve(channels[each], number=n, muted=bleed.muted_spans(each)) for n, each in enumerate(used)
    ]


def multitrack_sources(paths: Sequence[MediaFile | str], track: int | None = None) -> list[Source]:
    """The microphones of one recording: several files, or one file's audio tracks, or else its channels.

    They must start at the same moment. `track` is the audio track to take from each file.
    """
    microphones, titles = _microphones([as_media_file(path) for path in paths], track)
    if len(microphones) > MAX_CHANNELS:
        raise UsageError(
            f"--multitrack takes the microphones of one recording, at most {MAX_CHANNELS}, "
            f"and was given {len(microphones)}."
        )
    energies = _joined(list(band_energies([each.unlevelled() for each in microphones])))
    bleed = find_bleed(energies) if energies.size else None
    return [
        attrs.evolve(each, number=number, name=name, muted=bleed.muted_spans(number) if bleed else ())
        for number, (each, name) in enumerate(zip(microphones, people_named_by(titles), strict=True))
    ]


def _microphones(paths: Sequence[MediaFile], track: int | None) -> tuple[list[Source], list[str]]:
    """Each microphone, and the title of its file or track."""
    if len(paths) != 1:
        files = [Source(path, probe_media(path).audio_track(track).number) for path in paths]
        return files, [as_text(PurePath(path.name).stem) for path in paths]
    (path,) = paths
    info = probe_media(path)
    if track is None and len(info.audio) > 1:
        tracks = [Source(path, info.audio_track(each.number).number) for each in info.audio]
        return tracks, [each.title or "" for each in info.audio]
    if len(channels := _channels_of(path, track)[1]) < 2:
        raise InputError(
            f"{path}: has only one microphone. Give --multitrack a file for each, or leave the option out."
        )
    return channels, [""] * len(channels)


def _channels_of(path: MediaFile, track: int | None) -> tuple[Source, list[Source], bool]:
    """A track's mix, its channels, and whether those are surround sound."""
    with open_media(path) as media:
        number = describe(path, media).audio_track(track).number
        names = [channel.name for channel in media.streams.audio[number].codec_context.layout.channels]
        channels = [Source(path, number, channel) for channel in range(len(names))]
        return Source(path, number), channels, is_surround(names, media.format.name)


def _energies_unless_stereo(channels: Sequence[Source]) -> Floats | None:
    """None if two channels often carry the same sound at the same level, as with a voice in the centre."""
    gathered, peak, centred, sounding = [], 0.0, 0.0, 0.0
    for energies in band_energies([channel.unlevelled() for channel in channels]):
        gathered.append(energies)
        loudness = energies.sum(axis=(0, 2))
        peak = loudness.max(initial=peak)
        loud = loudness > _PAUSE * peak  # Both sides of a call may have the same hum in its pauses.
        pairs = itertools.combinations(range(len(channels)), 2)
        same = np.any([same_sound(energies[list(pair)], loud, _CENTRED) for pair in pairs], axis=0)
        centred += (same & loud).sum() * FRAME_SECONDS
        sounding += loud.sum() * FRAME_SECONDS
        if centred > max(_PLAINLY_STEREO, sounding / 3):
            return None
    return None if centred > _MOST_CENTRED * sounding else _joined(gathered)


def _joined(energies: list[Floats]) -> Floats:
    return np.concatenate(energies, axis=1) if energies else np.zeros(0, np.float32)


def _gated(chunks: Iterable[Floats], muted: Floats) -> Iterator[Floats]:
    """Silence in the spans [spans, 2] of samples, with a short fade inside each edge."""
    corners = (muted[:, [0, 0, 1, 1]] + [0.0, _FADE, -_FADE, 0.0]).ravel()
    gains = np.tile([1.0, 0.0, 0.0, 1.0], len(muted))
    offset = 0
    for chunk in chunks:
        yield chunk * np.interp(np.arange(offset, offset + len(chunk)), corners, gains).astype(np.float32)
        offset += len(chunk)
