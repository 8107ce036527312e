"""History templates: the SEARN paper's, and ones that serve any cast."""

from spkplug import HistoryTemplate, hookimpl
from spkplug_templates.nearby import NearbyTemplate, TurnTaking, VoiceLinks, by_role, pauses
from spkplug_templates.paper import (
    PAPER_TEMPLATES,
    ConjunctionTemplate,
    LabelCounts,
    LabelPairs,
    LabelTriplets,
    LastLabels,
    Neighbourhood,
    PaperTemplate,
    labels_at,
)
from spkplug_templates.voices import GroupVotes, VoiceSimilarity, vote_weights

__all__ = [
    "PAPER_TEMPLATES",
    "ConjunctionTemplate",
    "GroupVotes",
    "LabelCounts",
    "LabelPairs",
    "LabelTriplets",
    "LastLabels",
    "NearbyTemplate",
    "Neighbourhood",
    "PaperTemplate",
    "TurnTaking",
    "VoiceLinks",
    "VoiceSimilarity",
    "by_role",
    "labels_at",
    "pauses",
    "vote_weights",
]


@hookimpl
def spkplug_templates() -> list[type[HistoryTemplate]]:
    return [VoiceSimilarity, GroupVotes, VoiceLinks, TurnTaking, *PAPER_TEMPLATES]
