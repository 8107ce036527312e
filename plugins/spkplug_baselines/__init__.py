"""Labelers without structure: the extractor's own decision, and a linear SVM."""

from spkplug import Labeler, hookimpl
from spkplug_baselines.baseline import Baseline
from spkplug_baselines.svm import SvmLabeler

__all__ = ["Baseline", "SvmLabeler"]


@hookimpl
def spkplug_labelers() -> list[type[Labeler]]:
    return [Baseline, SvmLabeler]
