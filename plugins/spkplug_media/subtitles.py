"""The text of a subtitle track inside a media file."""

from collections.abc import Iterator

import attrs

from spkplug import InputError, Seconds
from spkplug_media.container import Packets, describe, open_media, origin
from spkplug_media.memory import MediaFile, as_media_file
from spkplug_media.pieces import tick

_MOST_CHARACTERS = 50_000_000


@attrs.frozen
class Subtitles:
    """The text of a file of the kind that `suffix` names: `.srt`, `.vtt` or `.ass`."""

    suffix: str
    text: str


def read_subtitles(path: MediaFile | str, track: int = 0) -> Subtitles:
    """`track` counts subtitle tracks from 0. Times are on the same clock as `Audio`."""
    path = as_media_file(path)
    with open_media(path) as media:
        codec = describe(path, media).subtitle_track(track).codec or ""
        packets = Packets(media.streams.subtitles[track], media)
        # These two are stored as their own text. Through a decoder they would lose their voice tags.
        suffix = {"subrip": ".srt", "webvtt": ".vtt"}.get(codec, ".ass")
        cues: list[str] = []
        size = 0
        for start, end, text in _cues(packets, decode=suffix == ".ass"):
            cues.append(_format_cue(suffix, len(cues) + 1, start, end, text))
            size += len(cues[-1])
            if size > _MOST_CHARACTERS:
                raise InputError(
                    f"{path}: subtitle track {track} has over {_MOST_CHARACTERS:,} characters. "
                    "Give a plain transcript with --transcript."
                )
        head = _ass_head(packets) if suffix == ".ass" else "WEBVTT\n\n" if suffix == ".vtt" else ""
        return Subtitles(suffix, head + "".join(cues))


def _cues(packets: Packets, decode: bool) -> Iterator[tuple[Seconds, Seconds, str]]:
    import av
    from av.subtitles.codeccontext import SubtitleCodecContext

    context = packets.stream.codec_context
    assert isinstance(context, SubtitleCodecContext)
    zero, unit = origin(packets.media), tick(packets)
    for packet in packets:
        try:
            texts = (
                [getattr(rect, "ass", b"") for rect in context.decode2(packet) or ()]
                if decode
                else [bytes(packet)]
            )
        except av.FFmpegError:
            continue
        start = (packet.pts or 0) * unit - zero
        end = start + (packet.duration or 0) * unit
        for text in texts:
            # A blank line would end the cue.
            lines = filter(str.strip, text.decode("utf-8", "replace").splitlines())
            yield max(start, 0), max(end, 0), "\n".join(lines)


def _format_cue(suffix: str, number: int, start: Seconds, end: Seconds, text: str) -> str:
    times = _timestamp(start), _timestamp(end)
    if suffix == ".ass":
        # A decoded event is "order,layer,style,name,...": it has no times, and one field too many.
        layer, _, rest = text.partition(",")[2].partition(",")
        return f"Dialogue: {layer},{times[0][:-1]},{times[1][:-1]},{rest}\n"
    if suffix == ".srt":
        return f"{number}\n{' --> '.join(times).replace('.', ',')}\n{text}\n\n"
    return f"{' --> '.join(times)}\n{text}\n\n"


def _timestamp(time: Seconds) -> str:
    seconds, milliseconds = divmod(round(time * 1000), 1000)
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}.{milliseconds:03}"


def _ass_head(packets: Packets) -> str:
    header = getattr(packets.stream.codec_context, "subtitle_header", None) or b"[Script Info]\n[V4+ Styles]"
    styles = header.decode("utf-8", "replace").replace("\r\n", "\n").partition("[Events]")[0].strip("\n\0")
    fields = "Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text"
    return f"{styles}\n\n[Events]\nFormat: {fields}\n"
