"""A library's clips, and the voices in them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal, NamedTuple

import attrs

from spkplug import Candidate, Floats, Voiceprint

Spelling = Literal["ear", "text", "user"]  # Who spelt a name: a recogniser, a transcript, or the user.


@attrs.frozen(eq=False)
class Clip:
    """A file of the library: whose voice is in which spans (None: all of it), and why, if it was learned.

    `base` is the name that a loose clip shares with others, but for a suffix such as " 2".
    """

    path: Path
    spans: Mapping[str, Floats | None]
    learned: Candidate | None = None
    spelling: Spelling = "user"
    base: str = ""

    @property
    def names(self) -> list[str]:
        """Those that its voices may turn out to have."""
        return [*filter(None, [self.base]), *self.spans]

    def __str__(self) -> str:
        return str(self.path)


class Sample(NamedTuple):
    """One person's voice in one clip."""

    clip: Clip
    name: str
    voice: Voiceprint
