"""Run pystruct's unmodified files on today's numpy and scikit-learn.

Its modules get their own `__import__`, which hands them stand-ins. No other code sees those.
"""

import builtins
import importlib
import sys
from collections.abc import Sequence
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import resolve_name
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from spkplug import UnavailableError
from spkplug_crf import stand_ins

PACKAGE = "spkplug_crf._pystruct"
FOLDER = Path(__file__).with_name("_pystruct")


def has_pystruct() -> bool:
    return (FOLDER / "__init__.py").exists()


def require_pystruct() -> None:
    if not has_pystruct():
        note = FOLDER / "MISSING"
        cause = f" ({note.read_text(encoding='utf-8')})" if note.exists() else ""
        raise UnavailableError(
            f"The labeler crf needs pystruct, which was not downloaded when spkplug was built{cause}. "
            "Install spkplug again from its source, where pip can reach a package index; "
            "with uv, add --reinstall."
        )


def pystruct(module: str) -> Any:
    """One of pystruct's modules, such as "learners"."""
    require_pystruct()
    if _FINDER not in sys.meta_path:
        sys.meta_path.insert(0, _FINDER)
    return importlib.import_module(f"{PACKAGE}.{module}")


class _OldNumpy(SimpleNamespace):
    def __getattr__(self, name: str) -> Any:
        return getattr(np, name)


@cache
def _replacements() -> dict[str, object]:
    import joblib

    unused = SimpleNamespace()  # cvxopt serves only inference on graphs with loops.
    return {
        "numpy": _OldNumpy(int=int, float=float, bool=bool),
        "sklearn.externals.joblib": joblib,
        "cvxopt": unused,
        "cvxopt.solvers": unused,
        f"{PACKAGE}.inference._viterbi": stand_ins,
        f"{PACKAGE}.models.utils": stand_ins,
    }


def _import(
    name: str, globals: Any = None, locals: Any = None, fromlist: Sequence[str] = (), level: int = 0
) -> object:
    if level:
        name = resolve_name("." * level + name, globals["__package__"])
    elif name.partition(".")[0] == "pystruct":
        name = PACKAGE + name.removeprefix("pystruct")
    return _replacements().get(name) or builtins.__import__(name, globals, locals, fromlist)


class _Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = vars(builtins) | {"__import__": _import}
        super().exec_module(module)


class _Finder:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if f"{name}.".startswith(f"{PACKAGE}.") else None
        if spec and spec.origin:
            spec.loader = _Loader(name, spec.origin)
        return spec


_FINDER = _Finder()
