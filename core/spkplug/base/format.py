"""Between results and files."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import ClassVar

import attrs

from spkplug.base.component import Component
from spkplug.document import Document
from spkplug.errors import UsageError
from spkplug.result import Result


@attrs.frozen(kw_only=True, slots=False)
class Format(Component):
    """Override `recognizes` and `read`, or `write`, or all three.

    suffixes     lower case, with the dot; the first is the one written
    labels_only  the files hold no words, so `run` reads them only from `--transcript`
    companions   formats that are written whenever this one is
    """

    kind = "format"
    suffixes: ClassVar[tuple[str, ...]]
    labels_only: ClassVar[bool] = False
    companions: ClassVar[tuple[str, ...]] = ()

    def recognizes(self, document: Document) -> bool:
        """Whether a document that has one of `suffixes` is in this format."""
        return False

    def read(self, document: Document) -> Result:
        """Parse a document, or raise `InputError`."""
        raise UsageError(f"The format {self.name} cannot be read.")

    def read_all(self, document: Document) -> list[Result]:
        """Every recording in a document, for formats that can hold several."""
        return [self.read(document)]

    def write(self, result: Result, destination: Path | None = None) -> str | bytes:
        """The file's text or bytes. `destination` only serves to make paths relative; write nothing there."""
        raise UsageError(f"The format {self.name} cannot be written.")

    def write_all(self, results: Sequence[Result], destination: Path | None = None) -> str | bytes:
        """One file for several results, for formats that can hold several."""
        if len(results) != 1:
            raise UsageError(f"A file in the format {self.name} holds one recording. Write csv or rttm.")
        return self.write(results[0], destination)

    def write_index(self, results: Mapping[Path, Result], destination: Path) -> str | None:
        """The text of an overview of several results, keyed by where each was written, if any."""
        return None

    def with_index(self, index: Path) -> "Format":
        """The format that writes the results which the overview at `index` lists, so they can link to it."""
        return self

    @classmethod
    def can_read(cls) -> bool:
        return cls.read is not Format.read

    @classmethod
    def can_write(cls) -> bool:
        return cls.write is not Format.write
