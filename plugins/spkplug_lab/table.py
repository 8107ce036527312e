"""The table of a comparison: of labelers, of resolvers, or of finished results."""

import platform
from collections.abc import Mapping, Sequence
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from typing import Any

import attrs

from spkplug import Component, print_table

LIBRARIES = ("spkplug", "numpy", "onnxruntime", "pyannote.metrics", "scikit-learn", "vowpalwabbit")
HEADINGS = {
    "ier": "IER",
    "miss": "Miss",
    "false_alarm": "False alarm",
    "confusion": "Confusion",
    "der": "DER",
    "jer": "JER",
    "recall_at_95": "Full name",
    "any_name_recall_at_95": "Any name",
    "precision_at_0.9": "Precision at 0.9",
    "recall_at_0.9": "Recall at 0.9",
}
MOST_RECORDINGS_SHOWN = 12


@attrs.frozen(kw_only=True)
class Row:
    """One system. `figures` are percentages, the main one first; `seconds` is CPU time over all folds.

    `difference` is in the main figure, from the row `against`, with its paired bootstrap `interval`.
    """

    name: str
    figures: Mapping[str, float]
    recordings: Mapping[str, Mapping[str, float]]
    component: Component | None = None
    seconds: Mapping[str, float] = attrs.field(factory=dict)
    against: str | None = None
    difference: float | None = None
    interval: tuple[float, float] | None = None

    @property
    def score(self) -> float:
        return next(iter(self.figures.values()))

    def compared(self, other: "Row", interval: tuple[float, float] | None) -> "Row":
        return attrs.evolve(self, against=other.name, difference=self.score - other.score, interval=interval)

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            **_rounded(self.figures),
            "against": self.against,
            "difference": self.difference and round(self.difference, 3),
            "interval": self.interval and [round(end, 3) for end in self.interval],
            "seconds": _rounded(self.seconds),
            "component": self.component and described(self.component),
            "recordings": [{"recording": name} | _rounded(each) for name, each in self.recordings.items()],
        }

    def cells(self) -> list[str]:
        interval = "{:+.1f} to {:+.1f}".format(*self.interval) if self.interval else ""
        main, *others = (f"{figure:.1f}" for figure in self.figures.values())
        return [
            self.name,
            main,
            "" if self.difference is None else f"{self.difference:+.1f}",
            interval,
            *others,
            *(f"{seconds:.1f}" for seconds in self.seconds.values()),
        ]


@attrs.frozen(kw_only=True)
class Comparison:
    """`comparison["svm"].score` is that row's main figure. `failed` has the error of each missing row.

    `curves` holds the numbers behind the report's pictures.
    """

    title: str
    systems: Sequence[Row]
    folds: Sequence[Mapping[str, Sequence[str]]]
    options: Mapping[str, Any]
    failed: Mapping[str, str] = attrs.field(factory=dict)
    curves: Mapping[str, Any] = attrs.field(factory=dict)

    def __getitem__(self, name: str) -> Row:
        return {row.name: row for row in self.systems}[name]

    def to_json(self) -> dict[str, Any]:
        versions = {"python": platform.python_version()}
        for library in LIBRARIES:
            with suppress(PackageNotFoundError):
                versions[library] = version(library)
        fields = attrs.asdict(self, recurse=False)
        return fields | {"systems": [row.to_json() for row in self.systems], "versions": versions}

    def show(self) -> None:
        first = self.systems[0]
        headings = [f">{HEADINGS[key]}" for key in first.figures]
        timings = [f">{key.capitalize()} (s)" for key in first.seconds]
        columns = ["System", headings[0], ">Change", ">95% interval", *headings[1:], *timings]
        print_table(self.title, columns, [row.cells() for row in self.systems])
        if len(first.recordings) <= MOST_RECORDINGS_SHOWN:
            main = next(iter(first.figures))
            rows = [
                [row.name, *(f"{each[main]:.1f}" for each in row.recordings.values())] for row in self.systems
            ]
            print_table(
                f"{HEADINGS[main]} by recording", ["System", *(f">{name}" for name in first.recordings)], rows
            )


def numbered(names: Sequence[str]) -> list[str]:
    """With a name's second use as "name#2", and so on."""
    return [
        f"{name}#{earlier + 1}" if (earlier := names[:index].count(name)) else name
        for index, name in enumerate(names)
    ]


def described(component: Component) -> dict[str, Any]:
    templates = [described(each) for each in getattr(component, "templates", ())]
    entry = {"name": component.name, "version": component.version, "options": component.options()}
    return entry | ({"templates": templates} if templates else {})


def _rounded(figures: Mapping[str, float]) -> dict[str, float]:
    return {key: round(float(value), 3) for key, value in figures.items()}
