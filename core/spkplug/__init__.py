"""Who speaks when, by name. These are the public names; plugins import nothing else from the core."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from spkplug.align import Aligned, assign_speakers, is_diarized
from spkplug.archive.folders import by_stem, files_under, is_media, matching
from spkplug.archive.outputs import Outputs
from spkplug.archive.workers import Workers
from spkplug.arrays import Array, Floats, Ints, Seconds, best_of_the_others, sigmoid, softmax, totals, unit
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
from spkplug.cli.arguments import add_component_arguments, components_from
from spkplug.cli.terminal import print_table, progress
from spkplug.components import Components
from spkplug.contracts import checked_labeling, checked_observations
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

if TYPE_CHECKING:
    from spkplug.archive.cache import Analyzed, analyze, get_ready
    from spkplug.archive.enrolling import Enrolled, enroll
    from spkplug.archive.library import Library, load_cast
    from spkplug.pipeline import Batch, Settings, run, run_all

__all__ = [
    "MEDIA_SUFFIXES",
    "SAMPLE_RATE",
    "UNDECIDED",
    "Aligned",
    "Analysis",
    "Analyzed",
    "Array",
    "Audio",
    "Batch",
    "Candidate",
    "Cast",
    "Command",
    "Component",
    "Components",
    "Conversation",
    "Document",
    "Enrolled",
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
    "Library",
    "Media",
    "MediaInfo",
    "Model",
    "ModelError",
    "NameResolver",
    "NamedConversation",
    "Observations",
    "OneCastLabeler",
    "OutputError",
    "Outputs",
    "PluginError",
    "Probe",
    "Registry",
    "Result",
    "Seconds",
    "Segment",
    "Settings",
    "Speaker",
    "SpkplugError",
    "Subtitles",
    "Timing",
    "Track",
    "UnavailableError",
    "UsageError",
    "Voiceprint",
    "Word",
    "Workers",
    "add_component_arguments",
    "analyze",
    "assign_speakers",
    "atomic_write",
    "best_of_the_others",
    "by_stem",
    "cache_folder",
    "checked_labeling",
    "checked_observations",
    "components_from",
    "covered",
    "cut",
    "default_registry",
    "dialogue_parts",
    "enroll",
    "example_from",
    "files_under",
    "fit_notices",
    "frames",
    "get_ready",
    "hookimpl",
    "identify",
    "is_diarized",
    "is_media",
    "is_speech",
    "load_cast",
    "log_mel",
    "matching",
    "merge_spans",
    "name_key",
    "option",
    "print_table",
    "probe",
    "probe_media",
    "progress",
    "read",
    "read_all",
    "read_subtitles",
    "read_text",
    "read_uem",
    "readable",
    "run",
    "run_all",
    "save_clips",
    "sigmoid",
    "softmax",
    "speaker_spans",
    "speakers_from",
    "totals",
    "true_runs",
    "unit",
    "wav_bytes",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        """The pipeline loads on first use, which keeps `spkplug --help` quick."""
        for module in ("archive.cache", "archive.library", "pipeline", "archive.enrolling") * (
            name in __all__
        ):
            if found := getattr(import_module(f"spkplug.{module}"), name, None):
                return found
        raise AttributeError(f"module 'spkplug' has no attribute {name!r}")
