"""Readers and writers for transcripts, subtitles and speaker labels."""

from spkplug import Format, hookimpl
from spkplug_formats.native import Json
from spkplug_formats.nist import Rttm, Stm


@hookimpl
def spkplug_formats() -> list[type[Format]]:
    return [Json, Rttm, Stm]
