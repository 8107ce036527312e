"""A transcriber for many more languages, on faster-whisper."""

from spkplug import Transcriber, hookimpl
from spkplug_whisper.transcriber import WhisperTranscriber

__all__ = ["WhisperTranscriber"]


@hookimpl
def spkplug_transcribers() -> list[type[Transcriber]]:
    return [WhisperTranscriber]
