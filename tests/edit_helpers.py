from pathlib import Path

import av
import numpy as np

import spkplug
from media_files import encode
from tone_voices import cli, labels, tone

ADA, BEN, CY = 5, 10, 20
LIKE_ADA = {ADA: 1.0, 25: 0.95, 30: 0.95, 40: 0.95}  # The clustering takes this voice for Ada's.


def edit(*arguments, result="out/ep.json"):
    assert cli("edit", result, *arguments) == 0
    return who(result)


def who(path="out/ep.json"):
    return labels(spkplug.read(path))


def record_tracks(path, *tracks):
    """A file with an audio track for each list of voices."""
    with av.open(str(path), "w") as output:
        streams = [output.add_stream("pcm_s16le", spkplug.SAMPLE_RATE, layout="mono") for _ in tracks]
        for stream, voices in zip(streams, tracks, strict=True):
            samples = np.concatenate([part for voice in voices for part in (tone(voice, 5), tone(0, 0.5))])
            output.mux(encode(stream, samples.astype(np.float32)))
    return path


def files_in(*folders):
    """All that they hold but locks and manifests."""
    paths = (path for folder in folders for path in Path(folder).rglob("*"))
    kept = (path for path in paths if not path.name.endswith(("lock", "manifest")))
    return {path: path.is_file() and path.read_bytes() for path in kept}
