"""The default transcriber: NVIDIA's Parakeet TDT on onnxruntime."""

from spkplug import Transcriber, hookimpl
from spkplug_parakeet.transcriber import ParakeetTranscriber

__all__ = ["ParakeetTranscriber"]


@hookimpl
def spkplug_transcribers() -> list[type[Transcriber]]:
    return [ParakeetTranscriber]
