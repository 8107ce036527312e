"""Labelers: easy-first and left-to-right SEARN on Vowpal Wabbit."""

from spkplug import Labeler, hookimpl
from spkplug_searn.labelers import EasyFirst, LeftToRight, Searn

__all__ = ["EasyFirst", "LeftToRight", "Searn"]


@hookimpl
def spkplug_labelers() -> list[type[Labeler]]:
    return [LeftToRight, EasyFirst]
