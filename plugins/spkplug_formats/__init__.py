"""Readers and writers for transcripts, subtitles and speaker labels."""

from spkplug import Format, hookimpl
from spkplug_formats.ass import Ass
from spkplug_formats.assembly import assemble
from spkplug_formats.audacity import Audacity
from spkplug_formats.captions import Subtitles
from spkplug_formats.elan import Elan
from spkplug_formats.markdown import Markdown
from spkplug_formats.native import Json
from spkplug_formats.nist import Rttm, Stm
from spkplug_formats.podcast import Podcast
from spkplug_formats.services import AssemblyAi, Aws, Deepgram, Rev
from spkplug_formats.sheet import Csv
from spkplug_formats.speakers import name_in
from spkplug_formats.subrip import Srt, Vtt
from spkplug_formats.text import Text
from spkplug_formats.textgrid import TextGrid
from spkplug_formats.whisper import Whisper, read_parsed
from spkplug_formats.word import Docx

__all__ = [
    "Ass",
    "AssemblyAi",
    "Audacity",
    "Aws",
    "Csv",
    "Deepgram",
    "Docx",
    "Elan",
    "Json",
    "Markdown",
    "Podcast",
    "Rev",
    "Rttm",
    "Srt",
    "Stm",
    "Subtitles",
    "Text",
    "TextGrid",
    "Vtt",
    "Whisper",
    "assemble",
    "name_in",
    "read_parsed",
]


@hookimpl
def spkplug_formats() -> list[type[Format]]:
    # Of those that share a suffix, the last to recognise a file reads it, so the loosest come first.
    json: list[type[Format]] = [Whisper, AssemblyAi, Aws, Deepgram, Rev, Podcast, Json]
    return [*json, Srt, Vtt, Ass, Docx, Markdown, Text, Audacity, Csv, Rttm, Stm, TextGrid, Elan]
