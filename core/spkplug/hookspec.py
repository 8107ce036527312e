"""The hooks, and the table of component kinds. A hook only announces classes, which hold the behaviour."""

from collections.abc import Iterable

import pluggy

from spkplug.base.command import Command
from spkplug.base.component import Component
from spkplug.base.extractor import Extractor
from spkplug.base.format import Format
from spkplug.base.labeler import HistoryTemplate, Labeler
from spkplug.base.resolver import NameResolver
from spkplug.base.transcriber import Transcriber

hookspec = pluggy.HookspecMarker("spkplug")
hookimpl = pluggy.HookimplMarker("spkplug")

# Each kind is announced by the hook `spkplug_<kind>s`. Loading, `list` and `--set` all follow this table.
KINDS: dict[str, type[Component]] = {
    base.kind: base for base in (Extractor, Labeler, HistoryTemplate, Transcriber, NameResolver, Format)
}


@hookspec
def spkplug_extractors() -> Iterable[type[Extractor]]:  # type: ignore[empty-body]
    """Classes that turn audio into segments, with evidence for each voice."""


@hookspec
def spkplug_labelers() -> Iterable[type[Labeler]]:  # type: ignore[empty-body]
    """Classes that choose a label for each segment."""


@hookspec
def spkplug_templates() -> Iterable[type[HistoryTemplate]]:  # type: ignore[empty-body]
    """Classes that turn the labels chosen so far into features."""


@hookspec
def spkplug_transcribers() -> Iterable[type[Transcriber]]:  # type: ignore[empty-body]
    """Classes that turn speech into timed words."""


@hookspec
def spkplug_resolvers() -> Iterable[type[NameResolver]]:  # type: ignore[empty-body]
    """Classes that name speakers from what is said."""


@hookspec
def spkplug_formats() -> Iterable[type[Format]]:  # type: ignore[empty-body]
    """Classes that read or write files."""


@hookspec
def spkplug_commands() -> Iterable[type[Command]]:  # type: ignore[empty-body]
    """Classes that add subcommands."""
