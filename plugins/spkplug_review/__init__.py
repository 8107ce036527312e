"""Pages to read, hear and correct a result in a browser, with no server and no network."""

from spkplug import Format, hookimpl
from spkplug_review.pages import Html

__all__ = ["Html"]


@hookimpl
def spkplug_formats() -> list[type[Format]]:
    return [Html]
