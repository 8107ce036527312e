"""Score results against references."""

import logging
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from spkplug import Floats, InputError, Registry, Result, Seconds, UsageError, default_registry, print_table
from spkplug_lab.folds import bootstrap_interval
from spkplug_lab.labels import labels_in, note_left_out, paired, scored_spans
from spkplug_lab.metrics import Errors, identification_errors, speaker_spans
from spkplug_lab.table import HEADINGS, Comparison, Row, numbered
from spkplug_voices.library import Library

log = logging.getLogger("spkplug")

Labels = Path | str | Result


@attrs.frozen
class Evaluation:
    """`unpaired` names the references that have no hypothesis; they are not in the total.

    `shares_labels` is false if no speaker of the hypothesis has the label of one in the reference.
    """

    recordings: Mapping[str, Errors]
    unpaired: tuple[str, ...] = ()
    shares_labels: bool = True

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
        columns = ("Recording", ">Speech (s)", *(f">{HEADINGS[key]}" for key in self.total.rates()))
        print_table("Identification, diarization and Jaccard error rates (%)", columns, rows)


def evaluate(
    reference: Labels,
    hypothesis: Labels,
    *,
    voices: Path | str | None = None,
    uem: Path | str | None = None,
    collar: Seconds = 0.0,
    registry: Registry | None = None,
) -> Evaluation:
    """Each side is a result, a file, or a folder; recordings are paired by stem.

    With `voices`, everyone who is not enrolled there is one label for the identification error rate.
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
        raise InputError(
            f"{_title(reference)} and {_title(hypothesis)} have no recording in common. "
            "Label files are paired by stem."
        )
    unpaired = [name for name in references if name not in partners]
    note_left_out(unpaired, f"with no hypothesis in {_title(hypothesis)}")
    known = None if voices is None else Library.scan(Path(voices), registry).names
    if voices is not None and not known:
        raise UsageError(f"--voices {voices}: holds no voices. Give the folder that `run` was given.")
    scores = {
        name: identification_errors(references[name], hypotheses[partners[name]], known, spans, collar)
        for name, spans in scored_spans(uem, list(partners)).items()
    }
    true = {key for name in scores for key in speaker_spans(references[name])}
    proposed = {key for name in scores for key in speaker_spans(hypotheses[partners[name]])}
    if not (shares_labels := not (true and proposed and true.isdisjoint(proposed))):
        log.warning(
            f"No speaker label in {_title(hypothesis)} matches one in the reference, so its identification "
            "error rate (IER) says little. Read its DER and JER, which do not depend on names."
        )
    return Evaluation(scores, tuple(unpaired), shares_labels)


def evaluate_systems(
    reference: Labels,
    hypotheses: Sequence[Labels],
    *,
    metric: str | None = None,
    voices: Path | str | None = None,
    uem: Path | str | None = None,
    collar: Seconds = 0.0,
    seed: int = 0,
    registry: Registry | None = None,
) -> Comparison:
    """Score several systems on the recordings that all of them have, each against the first.

    The differences are in `metric`: "ier", "der" or "jer". The default is "ier", or "der" if a system
    shares no label with the reference.
    """
    titles = numbered([_title(each) for each in hypotheses])
    scored = {
        title: evaluate(reference, hypothesis, voices=voices, uem=uem, collar=collar, registry=registry)
        for title, hypothesis in zip(titles, hypotheses, strict=True)
    }
    common = sorted(set.intersection(*(set(each.recordings) for each in scored.values())))
    if not common:
        raise InputError(f"No recording is in all of {', '.join(titles)}. Score these systems one at a time.")
    metric = metric or ("ier" if all(each.shares_labels for each in scored.values()) else "der")
    errors = {title: [each.recordings[name] for name in common] for title, each in scored.items()}
    rows: list[Row] = []
    for title, own in errors.items():
        rates = sum(own, Errors()).rates()
        recordings = {name: each.to_json() for name, each in zip(common, own, strict=True)}
        row = Row(name=title, figures={metric: rates[metric]} | rates, recordings=recordings)
        rows.append(
            row.compared(rows[0], _interval(own, errors[rows[0].name], metric, seed)) if rows else row
        )
    return Comparison(
        title=f"Error rates (%), with the change in {HEADINGS[metric]}. Recordings scored: {len(common)}",
        systems=rows,
        folds=[],
        options={
            "metric": metric,
            "collar": collar,
            "uem": uem and str(uem),
            "voices": voices and str(voices),
        },
    )


def _interval(
    first: Sequence[Errors], second: Sequence[Errors], metric: str, seed: int
) -> tuple[float, float] | None:
    """Of the difference between two systems' rates, with the recordings of each draw pooled."""
    tables = [np.array([attrs.astuple(each) for each in system]) for system in (first, second)]

    def difference(counts: Floats) -> float:
        one, other = (Errors(*(counts @ table)).rates()[metric] for table in tables)
        return one - other

    return bootstrap_interval(difference, len(first), seed)


def _title(labels: Labels) -> str:
    return labels.recording if isinstance(labels, Result) else str(labels)


def check_collar(collar: Seconds) -> None:
    if not 0 <= collar < math.inf:
        raise UsageError(f"The collar is a width in seconds, such as 0.5, not {collar}.")
