"""Readers and writers for transcripts, subtitles and speaker labels."""

from spkplug import Format, hookimpl
from spkplug_formats.native import Json
from spkplug_formats.nist import Rttm, Stm
from spkplug_formats.podcast import Podcast
from spkplug_formats.services import AssemblyAi, Aws, Deepgram, Rev
from spkplug_formats.whisper import Whisper


@hookimpl
def spkplug_formats() -> list[type[Format]]:
    # The last to recognise a file reads it, so the loosest come first.
    return [Whisper, AssemblyAi, Aws, Deepgram, Rev, Podcast, Json, Rttm, Stm]
