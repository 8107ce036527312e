"""Resolvers that name speakers from what is said: N-gram rules, and maximum entropy."""

from typing import TYPE_CHECKING

import lazy_loader

from spkplug import NameResolver, hookimpl
from spkplug_names.groups import Clr, FeatureGroup, Gender, InCast, Positions, Taken, Triggers
from spkplug_names.maxent import Maxent
from spkplug_names.ngram import Ngram

if TYPE_CHECKING:
    from spkplug_names.finder import Mention
    from spkplug_names.linking import Name
    from spkplug_names.matching import same_person
    from spkplug_names.scene import Scene

__getattr__, _, _ = lazy_loader.attach(
    __name__,
    [],
    {"finder": ["Mention"], "linking": ["Name"], "matching": ["same_person"], "scene": ["Scene"]},
)

__all__ = [
    "Clr",
    "FeatureGroup",
    "Gender",
    "InCast",
    "Maxent",
    "Mention",
    "Name",
    "Ngram",
    "Positions",
    "Scene",
    "Taken",
    "Triggers",
    "same_person",
]


@hookimpl
def spkplug_resolvers() -> list[type[NameResolver]]:
    return [Ngram, Maxent]
