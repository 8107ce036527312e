"""The public names. Each is imported on first use; plugins import nothing else from the core."""
# isort: skip_file

from .alignment.assign import (
    Aligned as Aligned,
    assign_speakers as assign_speakers,
    is_diarized as is_diarized,
)
from .alignment.dialogue import dialogue_parts as dialogue_parts, is_speech as is_speech
from .alignment.fit import fit_notices as fit_notices, speaker_spans as speaker_spans
from .archive.cache import Analyzed as Analyzed, analyze as analyze, get_ready as get_ready
from .archive.enrolling import Enrolled as Enrolled, enroll as enroll
from .archive.folders import (
    by_stem as by_stem,
    files_under as files_under,
    is_media as is_media,
    matching as matching,
)
from .archive.library import Library as Library, load_cast as load_cast
from .archive.outputs import Outputs as Outputs
from .archive.workers import Workers as Workers
from .arrays import (
    Array as Array,
    Floats as Floats,
    Ints as Ints,
    Seconds as Seconds,
    best_of_the_others as best_of_the_others,
    sigmoid as sigmoid,
    softmax as softmax,
    totals as totals,
    unit as unit,
)
from .audio.clips import cut as cut, save_clips as save_clips, wav_bytes as wav_bytes
from .audio.container import (
    MEDIA_SUFFIXES as MEDIA_SUFFIXES,
    MediaInfo as MediaInfo,
    Track as Track,
    probe_media as probe_media,
)
from .audio.decode import Audio as Audio
from .audio.filterbank import SAMPLE_RATE as SAMPLE_RATE, frames as frames, log_mel as log_mel
from .audio.subtitles import Subtitles as Subtitles, read_subtitles as read_subtitles
from .base.command import Command as Command
from .base.component import Component as Component, option as option
from .base.extractor import Extractor as Extractor
from .base.format import Format as Format
from .base.labeler import HistoryTemplate as HistoryTemplate, Labeler as Labeler
from .base.resolver import (
    Conversation as Conversation,
    NamedConversation as NamedConversation,
    NameResolver as NameResolver,
)
from .cli.arguments import (
    add_component_arguments as add_component_arguments,
    components_from as components_from,
)
from .cli.terminal import print_table as print_table, progress as progress
from .components import Components as Components
from .contracts import checked_labeling as checked_labeling, checked_observations as checked_observations
from .document import Document as Document
from .errors import (
    InputError as InputError,
    ModelError as ModelError,
    OutputError as OutputError,
    PluginError as PluginError,
    SpkplugError as SpkplugError,
    UnavailableError as UnavailableError,
    UsageError as UsageError,
)
from .files import atomic_write as atomic_write, cache_folder as cache_folder
from .hookspec import hookimpl as hookimpl
from .identify import Identified as Identified, identify as identify, speakers_from as speakers_from
from .model import Model as Model
from .observations import (
    UNDECIDED as UNDECIDED,
    Analysis as Analysis,
    Cast as Cast,
    Example as Example,
    Labeling as Labeling,
    Observations as Observations,
    Voiceprint as Voiceprint,
)
from .one_cast import OneCastLabeler as OneCastLabeler
from .pipeline import Batch as Batch, Settings as Settings, run as run, run_all as run_all
from .reading import (
    Probe as Probe,
    Timing as Timing,
    probe as probe,
    read as read,
    read_all as read_all,
    read_text as read_text,
    read_uem as read_uem,
    readable as readable,
)
from .references import example_from as example_from
from .registry import Registry as Registry, default_registry as default_registry
from .result import (
    Candidate as Candidate,
    Evidence as Evidence,
    Media as Media,
    Result as Result,
    Segment as Segment,
    Speaker as Speaker,
    Word as Word,
    name_key as name_key,
)
from .spans import covered as covered, merge_spans as merge_spans, true_runs as true_runs
