"""`apply(result, edits)`: a pure function, which needs no file and no audio."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher
from itertools import count

import attrs
import numpy as np

from spkplug import InputError, Result, Speaker, name_key
from spkplug.spans import covered
from spkplug_align.speaker_times import solo_lines
from spkplug_edits.draft import SLACK, Draft
from spkplug_edits.history import SET_BY_USER, State, Step, changed, state_of, with_step
from spkplug_edits.lines import cut_at_time, cut_at_word, reworded
from spkplug_edits.records import Edit, Line, Merge, Move, Name, Reword, Split, Voice

_NUMBERED = re.compile(r"(unknown|unnamed)_\d+")


class NoPlaceError(InputError):
    """The result has nothing where an edit points."""


def apply(result: Result, edits: Iterable[Edit | Step]) -> Result:
    """The result after the edits, which it also keeps on record. Raises `InputError` if one has no place."""
    for each in edits:
        step = each if isinstance(each, Step) else Step(each)
        result = with_step(result, edited(result, step.edit), step)
    return result


def replay(result: Result, steps: Iterable[Step]) -> tuple[Result, list[Step]]:
    """Like `apply`, but a step that has no place stays on record, and is returned too."""
    unplaced = []
    for step in steps:
        try:
            result = apply(result, [step])
        except NoPlaceError:
            result = with_step(result, result, step)
            unplaced.append(step)
    return result, unplaced


def edited(result: Result, edit: Edit) -> Result:
    """The lines and speakers after one edit."""
    draft = Draft(result)
    match edit:
        case Name():
            _name(draft, _whole_voice(draft, edit.voice), " ".join(edit.name.split()))
        case Merge():
            source = _whole_voice(draft, edit.voice)
            _merge(draft, source, _target(draft, edit.into))
        case Move():
            _move(draft, edit)
        case Split():
            _split(draft, edit)
        case Reword():
            _reword(draft, edit)
    return draft.result()


def _no_place(draft: Draft, what: str) -> NoPlaceError:
    return NoPlaceError(f"{draft.source.recording}: {what}. Look at the result again, and repeat the edit.")


def _whole_voice(draft: Draft, voice: Voice) -> str:
    """Where a new model has put the voice inside a larger one, its own speech is taken out again."""
    if (id := draft.speaker(voice)) is None:
        raise _no_place(draft, f"the voice {voice.name or voice.id} is not there")
    own = solo_lines(draft.result(), {id})
    if not voice.spans or 2 * covered(own, np.array(voice.spans)).sum() >= np.diff(own).sum():
        return id
    new = _new_speaker(draft, "")
    for start, end in voice.spans:
        for index in draft.isolate(Line(start, end), id):
            if state_of(draft.lines[index]) not in SET_BY_USER:
                _give(draft, index, new, "followed")
    if all(line.speaker != new for line in draft.lines):
        raise _no_place(draft, f"the voice {voice.name or voice.id} is not there")
    return new


def _target(draft: Draft, to: Voice | str) -> str:
    if isinstance(to, str):
        name = " ".join(to.split())
        return draft.named(name) or (name if name in draft.speakers else _new_speaker(draft, name))
    if id := (to.name and draft.named(to.name)) or draft.speaker(to):
        return id
    raise _no_place(draft, f"the voice {to.name or to.id} is not there")


def _new_speaker(draft: Draft, name: str) -> str:
    """An id such as `unknown_3` is no name, so it makes an unnamed speaker."""
    id = name if name and name not in draft.speakers else _spare_id(draft)
    is_named = name and not _NUMBERED.fullmatch(name)
    draft.speakers[id] = Speaker(id, name, 1.0, "correction") if is_named else Speaker(id)
    return id


def _spare_id(draft: Draft) -> str:
    """Not `unknown_N`, which stands for one voice in all the results of a run."""
    return next(id for number in count(1) if (id := f"unnamed_{number}") not in draft.speakers)


def _name(draft: Draft, id: str, name: str) -> None:
    if name and (holder := draft.named(name)) not in (None, id):
        _merge(draft, id, id := holder)
    old, new_id = draft.speakers[id], id
    if old.name and name != id and not {*name_key(id).split()}.isdisjoint(name_key(old.name).split()):
        new_id = name if name and name not in draft.speakers else _spare_id(draft)  # The id was the name.
    voice = (name or None) if old.name and old.voice == old.name else old.voice
    speaker = Speaker(new_id, name or None, float(bool(name)), "correction", voice)
    draft.speakers = {s.id: s for s in (speaker if each is old else each for each in draft.speakers.values())}
    _relabel(draft, id, new_id)


def _merge(draft: Draft, source: str, target: str) -> None:
    """If only the source has a name, the merged speaker keeps it."""
    if source != target:
        gone, kept = draft.speakers.pop(source), draft.speakers[target]
        if gone.name and not kept.name:
            draft.speakers[target] = attrs.evolve(gone, id=target)
        _relabel(draft, source, target)


def _relabel(draft: Draft, old: str, new: str) -> None:
    for index, line in enumerate(draft.lines if old != new else ()):
        if line.speaker == old or any(word.speaker == old for word in line.words):
            words = tuple(attrs.evolve(w, speaker=new) if w.speaker == old else w for w in line.words)
            speaker = new if line.speaker == old else line.speaker
            draft.lines[index] = changed(line, speaker=speaker, words=words)


def _give(draft: Draft, index: int, id: str, state: State, confidence: float | None = None) -> None:
    line = draft.lines[index]
    words = tuple(attrs.evolve(word, speaker=word.speaker and id) for word in line.words)
    confidence = line.confidence if confidence is None else confidence
    draft.lines[index] = changed(line, state, speaker=id, words=words, confidence=confidence)


def _move(draft: Draft, move: Move) -> None:
    target = _target(draft, move.to)
    if not (indices := draft.isolate(move.line)):
        raise _no_place(draft, "the line is not there")
    for index in indices:
        line = draft.lines[index]
        stays = line.speaker == target and state_of(line) in (None, "confirmed")
        _give(draft, index, target, "confirmed" if stays else "moved", 1.0)
    pairs = [(draft.speaker(each.source), draft.speaker(each.to)) for each in move.followers]
    for followers, (source, to) in zip(move.followers, pairs, strict=True):
        for part, confidence in zip(followers.lines, followers.confidences, strict=True):
            # The source picks between overlapping lines, but a new run may have given the part to another.
            owner = source if draft.find(part, source) else None
            if all(state_of(draft.lines[index]) not in SET_BY_USER for index in draft.find(part, owner)):
                for index in draft.isolate(part, owner):
                    if to and draft.lines[index].speaker != to:
                        _give(draft, index, to, "followed", confidence)


def _split(draft: Draft, split: Split) -> None:
    """Where a new run has other lines, the time decides, and a line that starts there needs no cut."""
    time = split.time
    for index in draft.find(split.line):
        line = draft.lines[index]
        if line.text and line.text == split.line.text and split.word:
            parts = cut_at_word(line, split.word)
        else:
            parts = None if time is None else cut_at_time(line, time)
        if parts:
            draft.split(index, parts)
            return
    if time is None or draft.exactly(split.line) is not None or not (abs(draft.times - time) < SLACK).any():
        raise NoPlaceError(f"{draft.source.recording}: a line can be split only between two of its words.")


def _reword(draft: Draft, edit: Reword) -> None:
    """Where a new run has other lines, each changed phrase is looked for in those that cover the time."""
    if (index := draft.exactly(edit.line)) is not None:
        draft.lines[index] = reworded(draft.lines[index], edit.text)
        return
    indices = sorted(draft.find(edit.line))
    owners = [index for index in indices for _ in draft.lines[index].text.split()]
    present = [word for index in indices for word in draft.lines[index].text.split()]
    old, new = edit.line.text.split(), edit.text.split()
    if new and f" {' '.join(new)} " in f" {' '.join(present)} " and len(new) >= len(old):
        return
    blocks = SequenceMatcher(None, old, present, autojunk=False).get_matching_blocks()
    places = {block.a + step: block.b + step for block in blocks for step in range(block.size)}
    becomes = [[word] for word in present]
    for tag, first, last, new_first, new_last in SequenceMatcher(None, old, new, False).get_opcodes():
        needed = range(first, last) or [max(first - 1, 0)]
        if tag == "equal":
            continue
        if not all(each in places for each in needed):
            raise _no_place(draft, "the words that were corrected are not there")
        phrase, place = new[new_first:new_last], places[needed[0]]
        if tag == "insert":
            phrase = becomes[place] + phrase if first else phrase + becomes[place]
        for each in needed:
            becomes[places[each]] = []
        becomes[place] = phrase
    for index in indices:
        own = (words for owner, words in zip(owners, becomes, strict=True) if owner == index)
        if (text := " ".join(word for words in own for word in words)) != draft.lines[index].text:
            draft.lines[index] = reworded(draft.lines[index], text)
