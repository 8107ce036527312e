"""Open a local media file, and nothing else; say what is in it."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs

from spkplug import InputError, Seconds
from spkplug_media.headers import wave_sizes
from spkplug_media.memory import InMemory, MediaFile, as_media_file, size_of

if TYPE_CHECKING:
    from av import Packet
    from av.container import InputContainer
    from av.stream import Stream

_AUDIO_SUFFIXES = """
    aac ac3 aif aifc aiff amr ape au awb bwf caf dss dts eac3 flac gsm m4a m4b mka mp2 mp3 mpc mpga oga
    ogg opus ra rf64 snd sph spx tta voc w64 wav wave weba wma wv"""
_VIDEO_SUFFIXES = """
    3g2 3gp 3gpp asf avi divx dv f4v flv m2t m2ts m4v mkv mov mp4 mpeg mpg mts mxf nut ogm ogv qt rm
    rmvb ts vob webm wmv wtv"""
MEDIA_SUFFIXES = frozenset(f".{suffix}" for suffix in (_AUDIO_SUFFIXES + _VIDEO_SUFFIXES).split())

# These demuxers open other files or addresses that the file names.
_REFERRING_FORMATS = "concat dash hls image2 imf lavfi mlv rtp rtsp sap sdp vobsub webm_dash_manifest"
_TEXT_SUBTITLES = "ass jacosub microdvd mov_text sami srt ssa subrip subviewer text webvtt"
# Past this many errors in a row, the rest of a file is not worth searching for a packet.
_READ_ATTEMPTS = 100
# A first timestamp later than this comes from a broadcaster's clock, not from a delay.
_LONGEST_LEAD_IN: Seconds = 60.0
# Large packets, and only the first searched for surround sound disguised as samples.
_QUICK_WAVE = {"max_size": "131072", "max_probe_packets": "1"}
# FFmpeg's names for the tags that hold prose or people, with any language appended, and ID3's podcast ones.
_NOTE_TAGS = re.compile(
    "(title|subtitle|artist|album|album_artist|author|performer|actor|show|comment|description|summary"
    "|synopsis|lyrics|TDES|TIT3)(-.*)?",
    re.IGNORECASE,
)
_MOST_NOTE_CHARACTERS = 20_000
MICROSECONDS = 1_000_000


@attrs.frozen
class Track:
    """`number` counts the tracks of one kind from 0. `codec` is None if there is no decoder."""

    number: int
    codec: str | None
    language: str | None = None
    title: str | None = None

    def __str__(self) -> str:
        details = ", ".join(filter(None, (self.language, self.title, self.codec or "no decoder")))
        return f"{self.number} ({details})"

    @property
    def is_text(self) -> bool:
        return self.codec in _TEXT_SUBTITLES.split()


@attrs.frozen
class MediaInfo:
    """What the headers say. `duration` may be wrong or missing, so it serves only as an estimate.

    `notes` is the text of the file's tags and chapter titles, one to a line.
    """

    path: MediaFile
    duration: Seconds | None
    audio: tuple[Track, ...]
    default_track: int
    subtitles: tuple[Track, ...]
    notes: str = ""

    def audio_track(self, number: int | None = None) -> Track:
        """That track or, for None, the default one. Raises `InputError` if it cannot be used."""
        wanted = self.default_track if number is None else number
        track = self._choose(self.audio, wanted, "audio", "--track")
        if track.codec is None:
            raise InputError(f"{self.path}: audio track {wanted} is in an unknown codec. Convert it to WAV.")
        return track

    def subtitle_track(self, number: int) -> Track:
        track = self._choose(self.subtitles, number, "subtitle", "--subtitle-track")
        if not track.is_text:
            raise InputError(
                f"{self.path}: subtitle track {track} does not hold text. "
                "Choose another, or give a file with --transcript."
            )
        return track

    def track_notice(self) -> str | None:
        """For a user who chose no track: which of several was taken."""
        if len(self.audio) < 2:
            return None
        taken = self.audio[self.default_track]
        others = ", ".join(str(track) for track in self.audio if track is not taken)
        return f"{self.path}: using audio track {taken}. --track chooses another: {others}."

    def _choose(self, tracks: Sequence[Track], number: int, kind: str, option: str) -> Track:
        if not tracks:
            raise InputError(f"{self.path}: has no {kind} track. Use a copy that has one.")
        if not 0 <= number < len(tracks):
            choices = ", ".join(map(str, tracks))
            raise InputError(f"{self.path}: has no {kind} track {number}. {option} can be {choices}.")
        return tracks[number]


def probe_media(path: MediaFile | str) -> MediaInfo:
    """Read the headers only."""
    path = as_media_file(path)
    with open_media(path) as media:
        return describe(path, media)


def describe(path: MediaFile, media: "InputContainer") -> MediaInfo:
    audio = media.streams.audio
    return MediaInfo(
        path,
        media.duration / MICROSECONDS if media.duration and media.duration > 0 else None,
        tuple(map(_track, range(len(audio)), audio)),
        max(range(len(audio)), key=lambda number: _preference(audio[number]), default=0),
        tuple(_track(number, stream) for number, stream in enumerate(media.streams.subtitles)),
        _notes(media),
    )


def _notes(media: "InputContainer") -> str:
    # Ogg keeps the file's tags on its stream.
    streams = media.streams.audio[:1] if media.format.name == "ogg" else ()
    tags = [*media.metadata.items(), *(tag for stream in streams for tag in stream.metadata.items())]
    texts = [text for key, text in tags if _NOTE_TAGS.fullmatch(key)]
    texts += [chapter["metadata"].get("title", "") for chapter in media.chapters()]
    return "\n".join(dict.fromkeys(filter(None, map(_tag_text, texts))))[:_MOST_NOTE_CHARACTERS]


def _tag_text(tag: str) -> str:
    """WAV and AVI tags, and old ID3 ones, are in Latin-1."""
    data = tag.strip().encode(errors="surrogateescape")
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("latin-1")


def _track(number: int, stream: "Stream") -> Track:
    codec = stream.codec_context.codec.canonical_name if stream.codec_context else None
    language, title, name = (_tag_text(stream.metadata.get(key, "")) for key in ("language", "title", "name"))
    # MP4 calls a track's title its name.
    return Track(number, codec, language if language not in ("", "und") else None, title or name or None)


def _preference(stream: "Stream") -> tuple[bool, bool, bool]:
    from av.stream import Disposition

    aside = Disposition.comment | Disposition.visual_impaired
    flags = stream.disposition
    return stream.codec_context is not None, Disposition.default in flags, not flags & aside


@contextmanager
def open_media(path: MediaFile) -> Iterator["InputContainer"]:
    """Any failure to read, here or in the body, becomes an `InputError`."""
    import av

    try:
        if isinstance(path, Path) and not path.is_file():
            cause = "not a regular file" if path.exists() else "no such file"
            raise InputError(f"{path}: {cause}. An input is a file on this computer.")
        if not size_of(path):
            raise InputError(f"{path}: the file is empty. Copy or download it again.")
        options = {"protocol_whitelist": "file", "format_whitelist": _self_contained_formats()}
        if sizes := wave_sizes(path):
            options |= _QUICK_WAVE | {"ignore_length": str(int(sizes.understated))}
        # The prefix keeps a name such as "concat:a|b" from being taken for an address.
        file = path.open("rb") if isinstance(path, InMemory) else f"file:{path}"
        with av.open(file, "r", container_options=options, **_lenient_tags()) as media:
            yield media
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror or error}).") from error
    except av.FFmpegError as error:
        raise InputError(
            f"{path}: not audio or video that can be decoded. It may be damaged, incomplete, "
            "copy-protected or a playlist. Give the media file itself, and check that it plays."
        ) from error


def _lenient_tags() -> dict[str, Any]:
    """PyAV 18, the last for Python 3.11, must be told to accept tags that are not UTF-8."""
    import av

    return {"metadata_errors": "surrogateescape"} if av.__version__.startswith("18.") else {}


@cache
def _self_contained_formats() -> str:
    import av

    return ",".join(sorted(av.formats_available - set(_REFERRING_FORMATS.split())))


def origin(media: "InputContainer") -> Seconds:
    """The timestamp that a player shows as 0:00.

    MP4 and Matroska have a zero of their own. In the rest, the first packet of any stream is zero.
    """
    start = (media.start_time or 0) / MICROSECONDS
    has_own_zero = media.format.name.startswith(("mov", "matroska"))
    return 0.0 if has_own_zero and start <= _LONGEST_LEAD_IN else start


def timestamps_may_jump(media: "InputContainer") -> bool:
    import av

    return bool(media.format.flags & av.format.Flags.ts_discont.value)


@attrs.define
class Packets:
    """One stream's packets, read past any damage, which readers count in `damaged`."""

    stream: "Stream"
    media: "InputContainer"
    damaged: int = 0

    def __iter__(self) -> Iterator["Packet[Stream]"]:
        import av

        for other in self.media.streams:
            if other is not self.stream:
                other.discard = av.stream.Discard.all
        failures = 0
        while failures < _READ_ATTEMPTS:
            try:
                for packet in self.media.demux(self.stream):
                    # An empty packet would make a decoder flush, and refuse all that follows.
                    if packet.size:
                        failures = 0
                        yield packet
                    elif packet.pts is None and not packet.buffer_ptr:
                        # The end. Past it, PyAV fails on streams that appeared midway.
                        return
                return
            except OSError:
                raise
            except av.FFmpegError:
                self.damaged += not failures
                failures += 1
