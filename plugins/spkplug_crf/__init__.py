"""The labeler `crf`: pystruct's chain CRF."""

from spkplug import Labeler, hookimpl
from spkplug_crf.crf import CrfLabeler

__all__ = ["CrfLabeler"]


@hookimpl
def spkplug_labelers() -> list[type[Labeler]]:
    return [CrfLabeler]
