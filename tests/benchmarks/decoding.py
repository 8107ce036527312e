"""CPU seconds that decoding takes per audio hour, beside a plain PyAV loop.

    python tests/benchmarks/decoding.py CORPUS

It times the first recording in CORPUS/episodes, and two minutes of it saved in other ways.
"""

import sys
import tempfile
import time
from pathlib import Path

import av

from spkplug import SAMPLE_RATE, Audio
from spkplug_media.container import MEDIA_SUFFIXES

sys.path.insert(0, str(Path(__file__).parents[1]))
from media_files import write_media

KINDS = [
    ("opus", "libopus", 48000, "stereo"),
    ("m4a", "aac", 44100, "stereo"),
    ("mp3", "libmp3lame", 44100, "stereo"),
    ("mkv", "ac3", 48000, "5.1"),
    ("flac", "flac", 44100, "stereo"),
    ("wav", "pcm_s16le", 44100, "stereo"),
    ("wav", "pcm_s16le", 16000, "mono"),
]


def ours(path):
    return sum(map(len, Audio(path)))


def plain(path):
    resampler = av.AudioResampler("flt", "mono", SAMPLE_RATE)
    with av.open(path) as media:
        frames = (done for frame in media.decode(audio=0) for done in resampler.resample(frame))
        return sum(frame.to_ndarray().size for frame in frames)


def cost(decode, path):
    start = time.process_time()
    samples = decode(path)
    return (time.process_time() - start) * 3600 * SAMPLE_RATE / samples


def report(label, path):
    best = [min(cost(decode, path) for _ in range(3)) for decode in (ours, plain)]
    print(f"{label:28} {best[0]:8.1f} {best[1]:8.1f}", flush=True)


def main(corpus):
    source = min(path for path in (corpus / "episodes").iterdir() if path.suffix in MEDIA_SUFFIXES)
    print(f"{'':28} {'spkplug':>8} {'plain':>8}")
    report(source.name, source)
    samples = Audio(source).samples()[: 120 * SAMPLE_RATE]
    with tempfile.TemporaryDirectory() as folder:
        for suffix, codec, rate, layout in KINDS:
            frame = av.AudioFrame.from_ndarray(samples[None], "fltp", "mono")
            frame.sample_rate = SAMPLE_RATE
            channels = av.AudioResampler("fltp", layout, rate).resample(frame)[0].to_ndarray()
            path = write_media(Path(folder, f"a.{suffix}"), channels, codec, rate, layout)
            report(f"{codec} {rate} {layout}", path)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
