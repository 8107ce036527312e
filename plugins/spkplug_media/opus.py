"""Decode Opus straight at 16 kHz.

FFmpeg always decodes Opus at 48 kHz, so speech coded at 16 kHz would be resampled up and then down
again, which doubles the cost. libopus has no such limit, and PyAV has it loaded already.
"""

import ctypes
import struct
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from spkplug import SAMPLE_RATE, Seconds
from spkplug_media.container import Packets
from spkplug_media.pieces import JITTER, PIECE_SECONDS, Piece, tick

if TYPE_CHECKING:
    from av import Packet
    from av.stream import Stream

# RFC 7845, section 5.1: magic, version, channels, pre-skip, original rate, gain, channel mapping.
_HEAD = struct.Struct("<8sBBHIhB")
_OPUS_RATE = 48000
_LONGEST_PACKET = SAMPLE_RATE * 120 // 1000
_FULL = SAMPLE_RATE * PIECE_SECONDS


def opus_pieces(packets: Packets) -> Iterator[Piece] | None:
    """None unless the stream is mono or stereo Opus, and libopus can be reached."""
    head = (packets.stream.codec_context and packets.stream.codec_context.extradata) or b""
    if len(head) < _HEAD.size:
        return None
    magic, _, channels, _, _, gain, mapping = _HEAD.unpack_from(head)
    if magic != b"OpusHead" or mapping or channels not in (1, 2) or not (library := _libopus()):
        return None
    return _decode(library, packets, channels, np.float32(10 ** (gain / 256 / 20)))


@cache
def _libopus() -> ctypes.CDLL | None:
    import av.codec.context

    # Linux and macOS find a symbol through the module that links to it. Windows needs the file.
    bundled = Path(av.__file__).parent.parent.glob("av.libs/libopus-*")
    for path in (av.codec.context.__file__, *bundled):
        with suppress(OSError, AttributeError):
            library = ctypes.CDLL(str(path))
            pointer, integer = ctypes.c_void_p, ctypes.c_int32
            library.opus_decoder_get_size.argtypes = [integer]
            library.opus_decoder_init.argtypes = [pointer, integer, integer]
            library.opus_decode_float.argtypes = [pointer, pointer, integer, pointer, integer, integer]
            return library
    return None


def _decode(library: ctypes.CDLL, packets: Packets, channels: int, gain: np.float32) -> Iterator[Piece]:
    # Python owns the decoder's memory, so nothing is left to free.
    memory = ctypes.create_string_buffer(library.opus_decoder_get_size(channels))
    state = ctypes.addressof(memory)
    library.opus_decoder_init(state, SAMPLE_RATE, channels)
    decode = library.opus_decode_float
    # A packet is decoded only while `filled` is under `_FULL`, so the longest one still fits.
    gathered = np.empty((_FULL + _LONGEST_PACKET, channels), np.float32)
    address, stride = gathered.ctypes.data, gathered.strides[0]
    unit = tick(packets)
    start: Seconds | None = None
    filled = 0

    def piece() -> Piece:
        return Piece(start, SAMPLE_RATE, np.multiply(gathered[:filled].T, gain, order="C"))

    for packet in packets:
        stamp = packet.pts
        time = None if stamp is None else stamp * unit
        jumps = time is not None and start is not None and abs(time - start - filled / SAMPLE_RATE) > JITTER
        if filled >= _FULL or (filled and jumps):
            yield piece()
            filled = 0
        if not filled:
            start = time
        count = decode(state, packet.buffer_ptr, packet.size, address + filled * stride, _LONGEST_PACKET, 0)
        if count < 0:
            packets.damaged += 1
        else:
            filled += count
    if filled and (filled := max(filled - _padding(packet), 0)):
        yield piece()


def _padding(last: "Packet[Stream]") -> int:
    """How many samples the encoder added to fill the last packet."""
    if not last.has_sidedata("skip_samples"):
        return 0
    at_end = int.from_bytes(bytes(last.get_sidedata("skip_samples"))[4:8], "little")
    return at_end * SAMPLE_RATE // _OPUS_RATE
