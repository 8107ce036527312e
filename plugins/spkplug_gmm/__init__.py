"""The `gmm` extractor: the SEARN paper's four-stage baseline, with the naming paper's acoustic models."""

from spkplug import Extractor, hookimpl
from spkplug_gmm.extractor import GmmExtractor
from spkplug_gmm.models import Models

__all__ = ["GmmExtractor", "Models"]


@hookimpl
def spkplug_extractors() -> list[type[Extractor]]:
    return [GmmExtractor]
