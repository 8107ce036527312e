"""Score results against references."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import attrs

from spkplug import InputError, Registry, Result, Seconds, UsageError, default_registry, print_table
from spkplug_lab.labels import labels_in, note_left_out, paired, scored_spans
from spkplug_lab.metrics import Errors, identification_errors
from spkplug_voices.library import Library


@attrs.frozen
class Evaluation:
    """`unpaired` names the references that have no hypothesis; they are not in the total."""

    recordings: Mapping[str, Errors]
    unpaired: tuple[str, ...] = ()

    @property
    def total(self) -> Errors:
        return sum(self.recordings.values(), Errors())

    def to_json(self) -> dict[str, Any]:
        recordings = [{"recording": name} | errors.to_json() for name, errors in self.recordings.items()]
        return self.total.to_json() | {"recordings": recordings, "unpaired": list(self.unpaired)}

    def show(self) -> None:
        rows = [
            (name, f"{errors.speech:.1f}", *(f"{rate:.1f}" for rate in errors.rates().values()))
            for name, errors in (*self.recordings.items(), ("Total", self.total))
        ]
        columns = ("Recording", ">Speech (s)", ">IER", ">Miss", ">False alarm", ">Confusion")
        print_table("Identification error rate (%)", columns, rows)


def evaluate(
    reference: Path | str | Result,
    hypothesis: Path | str | Result,
    *,
    voices: Path | str | None = None,
    uem: Path | str | None = None,
    collar: Seconds = 0.0,
    registry: Registry | None = None,
) -> Evaluation:
    """Each side is a result, a file, or a folder; recordings are paired by stem.

    With `voices`, everyone who is not enrolled there is one label.
    """
    check_collar(collar)
    registry = registry or default_registry()
    references, hypotheses = (
        {side.recording: side} if isinstance(side, Result) else labels_in(Path(side), registry, written)
        for side, written in ((reference, False), (hypothesis, True))
    )
    partners = paired(list(references), list(hypotheses))
    folders = any(not isinstance(side, Result) and Path(side).is_dir() for side in (reference, hypothesis))
    if not folders and len(references) == len(hypotheses) == 1:
        partners = dict(zip(references, hypotheses, strict=True))
    if not partners:
        sides = (side.recording if isinstance(side, Result) else side for side in (reference, hypothesis))
        raise InputError(
            "{} and {} have no recording in common. Label files are paired by stem.".format(*sides)
        )
    unpaired = [name for name in references if name not in partners]
    note_left_out(unpaired, "with no hypothesis")
    known = None if voices is None else Library.scan(Path(voices), registry).names
    if voices is not None and not known:
        raise UsageError(f"--voices {voices}: holds no voices. Give the folder that `run` was given.")
    scores = {
        name: identification_errors(references[name], hypotheses[partners[name]], known, spans, collar)
        for name, spans in scored_spans(uem, list(partners)).items()
    }
    return Evaluation(scores, tuple(unpaired))


def check_collar(collar: Seconds) -> None:
    if not 0 <= collar < math.inf:
        raise UsageError(f"The collar is a width in seconds, such as 0.5, not {collar}.")
