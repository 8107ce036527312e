"""The two pretrained networks."""

from spkplug_media.downloads import Pretrained

SEGMENTATION = Pretrained(
    "pyannote-segmentation-3.0.onnx",
    "onnx-community/pyannote-segmentation-3.0",
    "733a93b6473d019a773298e08cefa686894b1854",
    "onnx/model.onnx",
    5_986_908,
    "057ee564753071c0b09b5b611648b50ac188d50846bff5f01e9f7bbf1591ea25",
)
_CAMPPLUS = "3dspeaker_speech_campplus_sv_zh_en_16k-common_advanced.onnx"
SPEAKER = Pretrained(
    _CAMPPLUS,
    "csukuangfj/speaker-embedding-models",
    "0743f301363dec56491a490f6d6cbc9d67f9a3bf",
    _CAMPPLUS,
    28_281_164,
    "aa3cfc16963a10586a9393f5035d6d6b57e98d358b347f80c2a30bf4f00ceba2",
)
