"""Draw a comparison's pictures."""

import io
import json
from collections.abc import Callable, Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from spkplug import UnavailableError
from spkplug_lab.table import Comparison
from spkplug_outputs.outputs import Outputs

if TYPE_CHECKING:
    from matplotlib.axes import Axes

NUMBERS = "compare.json"


def _learning_curve(axes: "Axes", curve: Mapping[str, Any]) -> None:
    axes.plot(curve["k"], curve["train"], "o--", label="training episodes")
    axes.plot(curve["k"], curve["test"], "o-", label="held-out episodes")
    axes.set(
        xlabel="History size K", ylabel="IER (%)", title="Left-to-right SEARN with the paper's templates"
    )
    axes.grid(alpha=0.3)
    axes.legend()


def _who_follows_whom(axes: "Axes", changes: Mapping[str, Any]) -> None:
    names = changes["names"]
    axes.set(xlabel="Next speaker", ylabel="Speaker", title="Who follows whom (% of each row)")
    if not names:
        return
    counts = np.array(changes["counts"])
    shares = 100 * counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=100)
    axes.set_xticks(range(len(names)), names, rotation=45, ha="right")
    axes.set_yticks(range(len(names)), names)
    for (row, column), share in np.ndenumerate(shares):
        axes.text(
            column, row, f"{share:.0f}", ha="center", va="center", color="white" if share > 60 else "black"
        )


def _precision_recall(axes: "Axes", curves: Mapping[str, Any]) -> None:
    for name, curve in curves.items():
        axes.plot(curve["recall"], curve["precision"], label=name)
    axes.axhline(95, color="grey", linestyle=":")
    axes.set(xlabel="Recall (%)", ylabel="Precision (%)", title="Full names", xlim=(0, 100))
    axes.grid(alpha=0.3)
    axes.legend(loc="lower left")


PICTURES: dict[str, Callable[["Axes", Mapping[str, Any]], None]] = {
    "learning_curve": _learning_curve,
    "who_follows_whom": _who_follows_whom,
    "precision_recall": _precision_recall,
}


def check_report(folder: Path, force: bool = False) -> None:
    """Raise now, not after the work, if the report could not be written."""
    if not find_spec("matplotlib"):
        raise UnavailableError(
            "A report's pictures need matplotlib, which is the extra spkplug[plots]. Install it with "
            "`pip install matplotlib`, or leave out --report: --json gives the figures without it."
        )
    for name in NUMBERS, *map(_file_name, PICTURES):
        Outputs(folder, (), force=force).check(folder / name)


def write_report(comparison: Comparison, folder: Path | str, force: bool = False) -> None:
    """`compare.json`, and a PNG file for each of `comparison.curves`."""
    check_report(Path(folder), force)
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    outputs = Outputs(Path(folder), (), force=force)
    outputs.save(Path(folder, NUMBERS), json.dumps(comparison.to_json(), indent=1, ensure_ascii=False) + "\n")
    for key, numbers in comparison.curves.items():
        with rc_context({"text.parse_math": False}):  # A name may hold dollar signs.
            figure = Figure(figsize=(7, 5), dpi=130, layout="constrained")
            PICTURES[key](figure.subplots(), numbers)
            figure.savefig(picture := io.BytesIO(), format="png")
        outputs.save(Path(folder, _file_name(key)), picture.getvalue())


def _file_name(picture: str) -> str:
    return picture.replace("_", "-") + ".png"
