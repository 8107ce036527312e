"""Signs of an interrupted recording or download that FFmpeg does not pass on."""

import struct

import attrs

from spkplug_media.memory import MediaFile, size_of

_LONGEST_OGG_PAGE = 65307
_OGG_HEADER = 27
_OGG_LAST_PAGE_FLAG = 4
# Programs that write to a pipe cannot know the size, and put a number this large, or 0.
_UNKNOWN_SIZE = 0x7FFF0000
_MOST_CHUNKS = 64


@attrs.frozen
class WaveSizes:
    """Whether a WAV file holds less audio than its header announces, or more."""

    overstated: bool
    understated: bool


def wave_sizes(path: MediaFile) -> WaveSizes | None:
    """None if this is no WAV file, or if its header leaves the size open."""
    total = size_of(path)
    with path.open("rb") as file:
        head = file.read(12)
        if (head[:4], head[8:]) != (b"RIFF", b"WAVE"):
            return None
        for _ in range(_MOST_CHUNKS):
            name, size = struct.unpack("<4sI", file.read(8).ljust(8, b"\0"))
            end = file.tell() + size
            file.seek(end + size % 2)
            if name == b"data" and 0 < size < _UNKNOWN_SIZE:
                after = file.read(8)
                return WaveSizes(end > total, len(after) == 8 and not _is_metadata(after, total - end))
    return None


def _is_metadata(head: bytes, room: int) -> bool:
    name, size = struct.unpack("<4sI", head)
    is_chunk = all(32 <= byte < 127 for byte in name) and size <= room
    return is_chunk or head.startswith((b"ID3", b"TAG"))


def is_shorter_than_announced(path: MediaFile) -> bool:
    """For AVI, RF64 and Wave64, which begin with their own size."""
    with path.open("rb") as file:
        head = file.read(28)
    field = {b"RIFF": head[4:8], b"RF64": head[20:28], b"riff": head[16:24]}.get(head[:4], b"")
    size = int.from_bytes(field, "little")
    is_known = size < _UNKNOWN_SIZE if len(field) == 4 else size < 2**62
    return is_known and size > size_of(path)


def ogg_is_unfinished(path: MediaFile) -> bool:
    """Ogg announces no length, but it marks its last page."""
    with path.open("rb") as file:
        file.seek(max(size_of(path) - _LONGEST_OGG_PAGE, 0))
        tail = file.read()
    page = tail[tail.rfind(b"OggS\0") :]
    if len(page) < _OGG_HEADER:
        return True
    body = _OGG_HEADER + page[_OGG_HEADER - 1]
    return not page[5] & _OGG_LAST_PAGE_FLAG or len(page) < body + sum(page[_OGG_HEADER:body])
