"""Features as named columns, so that a model can say which ones it was trained on."""

from collections.abc import Mapping, Sequence

import attrs
import numpy as np

from spkplug import Array, Floats, Ints, ModelError


@attrs.frozen
class Table:
    """`values` is [rows, names]."""

    names: tuple[str, ...]
    values: Floats

    @classmethod
    def of(cls, columns: Mapping[str, Array]) -> "Table":
        return cls(tuple(columns), np.array([*columns.values()], np.float32).T)

    @classmethod
    def of_rows(cls, rows: Sequence[Mapping[str, float]]) -> "Table":
        return cls(tuple(rows[0]), np.array([[*row.values()] for row in rows], np.float32))

    @classmethod
    def joined(cls, *parts: "Table | Mapping[str, Array]") -> "Table":
        tables = [part if isinstance(part, Table) else cls.of(part) for part in parts]
        return cls(sum((each.names for each in tables), ()), np.hstack([each.values for each in tables]))

    def __getitem__(self, rows: Ints) -> "Table":
        return Table(self.names, self.values[rows])

    def select(self, names: Sequence[str]) -> "Table":
        """The columns that a model was trained on, in its order."""
        places = {name: at for at, name in enumerate(self.names)}
        if unknown := [name for name in names if name not in places]:
            raise ModelError(
                f"This naming model was trained on the feature {unknown[0]!r}, which this version of spkplug "
                "does not compute. Upgrade spkplug, or make the model again with `spkplug train`."
            )
        return Table(tuple(names), self.values[:, [places[name] for name in names]])
