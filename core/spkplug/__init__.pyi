"""The public names: what the docs show, and what plugin authors need. Each is imported on first use."""
# isort: skip_file

from spkplug.arrays import (
    Array as Array,
    Floats as Floats,
    Ints as Ints,
    SAMPLE_RATE as SAMPLE_RATE,
    Seconds as Seconds,
)
from spkplug.base.command import Command as Command
from spkplug.base.component import Component as Component, option as option
from spkplug.base.extractor import Extractor as Extractor
from spkplug.base.format import Format as Format
from spkplug.base.labeler import HistoryTemplate as HistoryTemplate, Labeler as Labeler
from spkplug.base.resolver import (
    Conversation as Conversation,
    NameResolver as NameResolver,
    NamedConversation as NamedConversation,
)
from spkplug.base.transcriber import Transcriber as Transcriber, Transcription as Transcription
from spkplug.cli.arguments import (
    add_component_arguments as add_component_arguments,
    components_from as components_from,
)
from spkplug.cli.terminal import print_table as print_table, progress as progress
from spkplug.components import Components as Components
from spkplug.document import Document as Document
from spkplug.errors import (
    InputError as InputError,
    ModelError as ModelError,
    OutputError as OutputError,
    PluginError as PluginError,
    SpkplugError as SpkplugError,
    UnavailableError as UnavailableError,
    UsageError as UsageError,
)
from spkplug.files import cache_folder as cache_folder
from spkplug.hookspec import hookimpl as hookimpl
from spkplug.model import Model as Model
from spkplug.observations import (
    Analysis as Analysis,
    Cast as Cast,
    Example as Example,
    Labeling as Labeling,
    Observations as Observations,
    SpeakerCount as SpeakerCount,
    UNDECIDED as UNDECIDED,
    Voiceprint as Voiceprint,
)
from spkplug.reading import (
    Timing as Timing,
    probe as probe,
    read as read,
    read_all as read_all,
    read_text as read_text,
    read_uem as read_uem,
)
from spkplug.registry import Registry as Registry, default_registry as default_registry
from spkplug.result import (
    Candidate as Candidate,
    Evidence as Evidence,
    Media as Media,
    Result as Result,
    Segment as Segment,
    Speaker as Speaker,
    Word as Word,
    name_key as name_key,
)
from spkplug_align.assign import assign_speakers as assign_speakers
from spkplug_align.fit import speaker_spans as speaker_spans
from spkplug_baselines.one_cast import OneCastLabeler as OneCastLabeler
from spkplug_edits.applying import apply as apply
from spkplug_edits.records import (
    Line as Line,
    Merge as Merge,
    Move as Move,
    Name as Name,
    Reword as Reword,
    Split as Split,
    Voice as Voice,
)
from spkplug_edits.search import find as find
from spkplug_edits.store import edit as edit, undo as undo
from spkplug_media.cache import analyze as analyze
from spkplug_media.clips import cut as cut, save_clips as save_clips
from spkplug_media.container import probe_media as probe_media
from spkplug_media.decode import Audio as Audio
from spkplug_media.subtitles import read_subtitles as read_subtitles
from spkplug_run.api import run as run, run_all as run_all
from spkplug_run.batch import Batch as Batch
from spkplug_run.drop_in import Pipeline as Pipeline
from spkplug_run.settings import Settings as Settings
from spkplug_voices.enrolling import enroll as enroll
from spkplug_voices.library import load_cast as load_cast
