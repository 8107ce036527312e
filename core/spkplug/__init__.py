"""Who speaks when, by name. These are the public names; plugins import nothing else from the core."""

from spkplug.align import Aligned, assign_speakers, is_diarized
from spkplug.arrays import Array, Floats, Ints, Seconds, sigmoid, softmax, unit
from spkplug.audio.clips import cut, save_clips, wav_bytes
from spkplug.audio.container import MEDIA_SUFFIXES, MediaInfo, Track, probe_media
from spkplug.audio.decode import Audio
from spkplug.audio.filterbank import SAMPLE_RATE, frames, log_mel
from spkplug.audio.subtitles import Subtitles, read_subtitles
from spkplug.base.command import Command
from spkplug.base.component import Component, option
from spkplug.base.extractor import Extractor
from spkplug.base.format import Format
from spkplug.base.labeler import HistoryTemplate, Labeler
from spkplug.base.resolver import Conversation, NamedConversation, NameResolver
from spkplug.dialogue import dialogue_parts, is_speech
from spkplug.document import Document
from spkplug.errors import (
    InputError,
    ModelError,
    OutputError,
    PluginError,
    SpkplugError,
    UnavailableError,
    UsageError,
)
from spkplug.files import atomic_write, cache_folder
from spkplug.fit import fit_notices, speaker_spans
from spkplug.hookspec import hookimpl
from spkplug.identify import Identified, identify, speakers_from
from spkplug.model import Model
from spkplug.observations import UNDECIDED, Analysis, Cast, Example, Labeling, Observations, Voiceprint
from spkplug.one_cast import OneCastLabeler
from spkplug.reading import Probe, Timing, probe, read, read_all, read_text, read_uem, readable
from spkplug.references import example_from
from spkplug.registry import Registry, default_registry
from spkplug.result import Candidate, Evidence, Media, Result, Segment, Speaker, Word, name_key
from spkplug.spans import covered, merge_spans, true_runs

__all__ = [
    "MEDIA_SUFFIXES",
    "SAMPLE_RATE",
    "UNDECIDED",
    "Aligned",
    "Analysis",
    "Array",
    "Audio",
    "Candidate",
    "Cast",
    "Command",
    "Component",
    "Conversation",
    "Document",
    "Evidence",
    "Example",
    "Extractor",
    "Floats",
    "Format",
    "HistoryTemplate",
    "Identified",
    "InputError",
    "Ints",
    "Labeler",
    "Labeling",
    "Media",
    "MediaInfo",
    "Model",
    "ModelError",
    "NameResolver",
    "NamedConversation",
    "Observations",
    "OneCastLabeler",
    "OutputError",
    "PluginError",
    "Probe",
    "Registry",
    "Result",
    "Seconds",
    "Segment",
    "Speaker",
    "SpkplugError",
    "Subtitles",
    "Timing",
    "Track",
    "UnavailableError",
    "UsageError",
    "Voiceprint",
    "Word",
    "assign_speakers",
    "atomic_write",
    "cache_folder",
    "covered",
    "cut",
    "default_registry",
    "dialogue_parts",
    "example_from",
    "fit_notices",
    "frames",
    "hookimpl",
    "identify",
    "is_diarized",
    "is_speech",
    "log_mel",
    "merge_spans",
    "name_key",
    "option",
    "probe",
    "probe_media",
    "read",
    "read_all",
    "read_subtitles",
    "read_text",
    "read_uem",
    "readable",
    "save_clips",
    "sigmoid",
    "softmax",
    "speaker_spans",
    "speakers_from",
    "true_runs",
    "unit",
    "wav_bytes",
]
