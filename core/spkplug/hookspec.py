"""The hooks. Each only announces classes; behaviour lives on their base classes."""

from collections.abc import Iterable

import pluggy

from spkplug.base.command import Command
from spkplug.base.extractor import Extractor
from spkplug.base.format import Format
from spkplug.base.labeler import HistoryTemplate, Labeler
from spkplug.base.resolver import NameResolver

hookspec = pluggy.HookspecMarker("spkplug")
hookimpl = pluggy.HookimplMarker("spkplug")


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
def spkplug_resolvers() -> Iterable[type[NameResolver]]:  # type: ignore[empty-body]
    """Classes that name speakers from what is said."""


@hookspec
def spkplug_formats() -> Iterable[type[Format]]:  # type: ignore[empty-body]
    """Classes that read or write files."""


@hookspec
def spkplug_commands() -> Iterable[type[Command]]:  # type: ignore[empty-body]
    """Classes that add subcommands."""
