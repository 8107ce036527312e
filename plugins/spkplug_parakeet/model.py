"""The built model on onnxruntime."""

import json
import os
from pathlib import Path

import numpy as np

from spkplug import Array, Floats
from spkplug_parakeet.features import features

SUBSAMPLING = 8
# The subsampler's first layer makes 3 MB for each second, so it takes this many feature frames at a time.
TILE = 16 * SUBSAMPLING
VOCABULARY, WEIGHTS = "vocabulary.json", "weights.bin"


class Model:
    """Any number of threads may use it at once, and each call keeps to one core."""

    def __init__(self, folder: Path) -> None:
        self.pieces: list[str] = json.loads((folder / VOCABULARY).read_text("utf-8"))
        self.subsampler, self.encoder, self.predictor, self.joint = (
            Network(folder / f"{name}.onnx") for name in ("subsampler", "encoder", "predictor", "joint")
        )

    def encode(self, samples: Floats) -> Floats:
        """[frames, width], a frame every 80 ms."""
        mels = features(samples)
        tiles = [self.subsampler(mels[:TILE])[0]]
        # An output frame also sees the features of the one before it, so the tiles overlap by a frame.
        tiles += [
            self.subsampler(mels[at - SUBSAMPLING : at + TILE])[0][1:] for at in range(TILE, len(mels), TILE)
        ]
        return self.encoder(np.concatenate(tiles))[0]


class Network:
    def __init__(self, path: Path) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Read at import; the call below is for Windows.
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        settings = onnxruntime.SessionOptions()
        settings.intra_op_num_threads = 1
        settings.log_severity_level = 4
        settings.enable_mem_pattern = False  # It would keep a plan and a buffer for every length.
        self._session = onnxruntime.InferenceSession(path, settings, ["CPUExecutionProvider"])
        self.shapes = {each.name: each.shape for each in self._session.get_inputs()}

    def __call__(self, *inputs: Array) -> list[Floats]:
        return list(self._session.run(None, dict(zip(self.shapes, inputs, strict=True))))
