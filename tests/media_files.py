"""Make small media files of any kind, with sound whose time and level can be measured afterwards."""

import av
import numpy as np

from spkplug import SAMPLE_RATE
from spkplug.spans import true_runs

BEEPS = [(1.0, 2.0), (5.0, 5.5)]


def beeps(rate=SAMPLE_RATE, spans=BEEPS, seconds=6.0, hertz=440, amplitude=0.3):
    times = np.arange(round(seconds * rate)) / rate
    sounding = np.any([(start <= times) & (times < end) for start, end in spans], axis=0)
    return (amplitude * np.sin(2 * np.pi * hertz * times) * sounding).astype(np.float32)


def heard(samples):
    """[beeps, 2]: when there is sound, to 10 ms."""
    levels = samples[: len(samples) // 160 * 160].reshape(-1, 160).std(axis=1)
    return true_runs(levels > 0.3 * levels.max()) / 100


def amplitude_at(samples, hertz, start, end):
    part = samples[round(start * SAMPLE_RATE) : round(end * SAMPLE_RATE)]
    return 2 * abs(np.mean(part * np.exp(2j * np.pi * hertz * np.arange(len(part)) / SAMPLE_RATE)))


def encode(stream, samples, start=0.0):
    """The packets of `samples` [channels, samples] or [samples], the first at `start` seconds."""
    codec = stream.codec_context
    if codec.name == "aac":  # PyAV 19's default coder never returns from a pure tone at a low rate.
        codec.options = {"aac_coder": "fast"}
    if codec.name == "libmp3lame":  # PyAV 19.2's overflows its buffer on a stereo tone at a higher rate.
        codec.bit_rate = 48_000 * codec.layout.nb_channels
    if codec.name == "vorbis":
        codec.options = {"strict": "experimental"}
    interleaved = np.ascontiguousarray(np.atleast_2d(samples).T, np.float32).reshape(1, -1)
    frame = av.AudioFrame.from_ndarray(interleaved, "flt", codec.layout)
    frame.sample_rate, frame.pts = codec.rate, round(start * codec.rate)
    queue = av.AudioFifo()
    queue.write(frame)
    packets, offset = [], frame.pts
    while part := queue.read(codec.rate // 50, partial=True):
        part.pts, offset = offset, offset + part.samples
        packets += stream.encode(part)
    return packets + stream.encode(None)


def add_video(output):
    return output.add_stream("mpeg4", 5, width=32, height=32)


def encode_video(stream, seconds, start=0.0):
    packets = []
    for number in range(round(start * 5), round((start + seconds) * 5)):
        frame = av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), np.uint8))
        frame.pts = number
        packets += stream.encode(frame)
    return packets + stream.encode(None)


def write_media(
    path,
    samples,
    codec="pcm_s16le",
    rate=SAMPLE_RATE,
    layout=None,
    *,
    start=0.0,
    video_start=None,
    edit=list,
    format=None,
    options=None,
):
    """`edit` may drop or change the audio packets before they are written."""
    samples = np.atleast_2d(samples)
    with av.open(f"file:{path}", "w", format, options) as output:
        video = None if video_start is None else add_video(output)
        stream = output.add_stream(codec, rate, layout=layout or ["mono", "stereo"][len(samples) - 1])
        packets = edit(encode(stream, samples, start))
        if video:
            packets += encode_video(video, start + samples.shape[1] / rate - video_start, video_start)
            packets.sort(key=seconds_of)
        output.mux(packets)
    return path


def seconds_of(packet):
    return float(packet.pts * packet.time_base)
