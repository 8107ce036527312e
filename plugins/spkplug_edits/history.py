"""How a result holds its edits, and what it was before them.

The top-level key `edits` has the steps and the unedited speakers. Each changed segment has the key `edit`,
with its state and the fields that it had before, so no index can go stale.
"""

import uuid
from collections.abc import Sequence
from typing import Any, Literal

import attrs

from spkplug import Candidate, Evidence, InputError, Result, Segment, Speaker, Word
from spkplug_edits.records import Edit, Followers, Line, Merge, Move, Name, Reword, Split, Voice

KEY, MARK = "edits", "edit"
State = Literal["moved", "confirmed", "followed"]
SET_BY_USER = ("moved", "confirmed")
_KINDS: dict[str, Any] = {cls.__name__.lower(): cls for cls in (Name, Merge, Move, Split, Reword)}
_DAMAGE = (TypeError, ValueError, LookupError, AttributeError)


@attrs.frozen
class Step:
    """One edit, which is also one undo.

    summary  what it did, as a sentence
    id       equal in every result that the step changed
    voices   the voice library, if the step changed it, relative to the result's folder
    archive  the folder that holds the other results that it changed, if any, relative to the same
    """

    edit: Edit
    summary: str = ""
    id: str = attrs.field(factory=lambda: uuid.uuid4().hex[:12])
    voices: str = ""
    archive: str = ""


def edits_of(result: Result) -> list[Step]:
    """The steps that made this result, oldest first."""
    try:
        return [_step(row) for row in result.extra[KEY]["steps"]] if KEY in result.extra else []
    except _DAMAGE as error:
        raise _damaged(result, error) from error


def state_of(segment: Segment) -> State | None:
    """Whether the user moved or confirmed this line, or it followed one that they did."""
    mark = segment.extra.get(MARK)
    return mark.get("state") if isinstance(mark, dict) else None


def with_step(before: Result, after: Result, step: Step) -> Result:
    """`after`, which `step` made of `before`, with the step on record."""
    log = before.extra.get(KEY) or {"steps": [], "speakers": [attrs.asdict(s) for s in before.speakers]}
    row = attrs.asdict(step, filter=lambda field, value: value != field.default)
    row = {"kind": type(step.edit).__name__.lower(), **row.pop("edit"), "step": row}
    return attrs.evolve(after, extra={**after.extra, KEY: {**log, "steps": [*log["steps"], row]}})


def changed(segment: Segment, state: State | None = None, **fields: Any) -> Segment:
    """The segment with other fields, and a mark that holds what they were before any edit."""
    mark = dict(segment.extra.get(MARK) or {})
    if not mark.get("added"):
        was = {name: getattr(segment, name) for name in fields if fields[name] != getattr(segment, name)}
        if "words" in was:
            was["words"] = [[w.text, w.start, w.end, w.speaker, dict(w.extra)] for w in segment.words]
        mark["was"] = was | mark.get("was", {})
    if state:
        mark["state"] = state
    return attrs.evolve(segment, extra={**segment.extra, MARK: mark}, **fields)


def added(source: Segment, **fields: Any) -> Segment:
    """A line that was cut off `source`, and that goes again when the edit is undone."""
    mark = {"added": True} | ({"state": state} if (state := state_of(source)) else {})
    return attrs.evolve(source, extra={**source.extra, MARK: mark}, **fields)


def unedited(result: Result) -> Result:
    """The result as the run gave it."""
    if KEY not in result.extra:
        return result
    try:
        segments = [_restored(each) for each in result.segments if not each.extra.get(MARK, {}).get("added")]
        speakers = {row["id"]: _speaker(row) for row in result.extra[KEY]["speakers"]}
    except _DAMAGE as error:
        raise _damaged(result, error) from error
    used = ids_in(segments)  # More than the run's, if someone has added a speaker to the file by hand.
    speakers |= {each.id: each for each in result.speakers if each.id in used and each.id not in speakers}
    return without_history(attrs.evolve(result, segments=tuple(segments), speakers=tuple(speakers.values())))


def without_history(result: Result) -> Result:
    """The same lines and speakers, with nothing left to undo."""
    if KEY not in result.extra:
        return result
    segments = tuple(
        attrs.evolve(each, extra=_without(each.extra, MARK)) if MARK in each.extra else each
        for each in result.segments
    )
    return attrs.evolve(result, segments=segments, extra=_without(result.extra, KEY))


def ids_in(segments: Sequence[Segment]) -> set[str | None]:
    return {each.speaker for each in segments} | {word.speaker for each in segments for word in each.words}


def _without(extra: Any, key: str) -> dict[str, Any]:
    return {name: value for name, value in extra.items() if name != key}


def _damaged(result: Result, error: Exception) -> InputError:
    return InputError(
        f"{result.recording}: the `{KEY}` in its result cannot be read ({error!r}). "
        f"Delete that key from the JSON to keep the result as it is, without its history."
    )


def _restored(segment: Segment) -> Segment:
    was = dict(segment.extra.get(MARK, {}).get("was", {}))
    if "words" in was:
        was["words"] = tuple(Word(*row) for row in was["words"])
    return attrs.evolve(segment, **was) if was else segment


def _speaker(row: dict[str, Any]) -> Speaker:
    def with_evidence(row: dict[str, Any]) -> dict[str, Any]:
        return row | {"evidence": tuple(Evidence(**each) for each in row["evidence"])}

    candidates = tuple(Candidate(**with_evidence(each)) for each in row["candidates"])
    return Speaker(**with_evidence(row | {"candidates": candidates}))


def _step(row: dict[str, Any]) -> Step:
    edit = _KINDS[row["kind"]](**_fields(_without(_without(row, "kind"), "step")))
    return Step(edit, **_fields(row["step"]))


def _fields(row: dict[str, Any]) -> dict[str, Any]:
    return {name: _value(name, value) for name, value in row.items()}


def _value(name: str, value: Any) -> Any:
    """A record's field from its JSON. The field's name says which record a table is."""
    if isinstance(value, list | tuple):
        return tuple(_value(name, each) for each in value)
    if isinstance(value, dict):
        return {"line": Line, "lines": Line, "followers": Followers}.get(name, Voice)(**_fields(value))
    return value
