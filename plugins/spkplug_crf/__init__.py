"""The labeler `crf`: pystruct's chain CRF."""

from spkplug import Labeler, hookimpl
from spkplug_crf.crf import CrfLabeler
from spkplug_crf.loader import has_pystruct

__all__ = ["CrfLabeler"]


@hookimpl
def spkplug_labelers() -> list[type[Labeler]]:
    if not has_pystruct():  # The summary is what `spkplug list` shows.
        CrfLabeler.__doc__ = "Unavailable: pystruct could not be downloaded when spkplug was installed."
    return [CrfLabeler]
