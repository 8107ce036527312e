"""Extractor: neural segmentation and speaker embeddings."""

from spkplug import Extractor, hookimpl
from spkplug_neural.extractor import NeuralExtractor

__all__ = ["NeuralExtractor"]


@hookimpl
def spkplug_extractors() -> list[type[Extractor]]:
    return [NeuralExtractor]
