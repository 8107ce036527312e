"""Check an edit that is about to be stored, and say in a sentence what it does."""

import attrs

from spkplug import InputError, Result, Seconds
from spkplug_align.speaker_times import talk_time
from spkplug_edits.draft import Draft
from spkplug_edits.lines import cut_at_word
from spkplug_edits.records import Edit, Line, Merge, Move, Name, Reword, Split, Voice

MAX_NAME = 200  # Characters.


def checked(result: Result, edit: Edit) -> Edit:
    """The edit as it is stored: with tidy text, and anchored in the result as it is now."""
    draft = Draft(result)
    match edit:
        case Name():
            return Name(_current(draft, edit.voice), _name(edit.name))
        case Merge():
            voice, into = _current(draft, edit.voice), _current(draft, edit.into)
            if voice.id == into.id:
                raise InputError(
                    f"{result.recording}: both are {_label(voice)}, so there is nothing to merge."
                )
            return Merge(voice, into.brief())
        case Move(to=str(name)):
            id = draft.named(name) or (name if name in draft.speakers else None)
            return Move(edit.line, _name(name) if id is None else Voice.of(result, id).brief())
        case Move(to=Voice() as voice):
            return Move(edit.line, _current(draft, voice).brief())
        case Split() if edit.word and (index := draft.exactly(edit.line)) is not None:
            parts = cut_at_word(result.segments[index], edit.word)
            return attrs.evolve(edit, time=parts[1].start if parts else None)
        case Reword():
            return Reword(edit.line, _tidy(edit.text))
    return edit


def summary_of(result: Result, edit: Edit, followed: int) -> str:
    """`result` is from before the edit."""
    draft = Draft(result)
    match edit:
        case Name() | Merge():
            who = f"{_label(edit.voice)} ({amount(talk_time(result).get(edit.voice.id, 0))} of speech)"
            if isinstance(edit, Merge):
                return f"Merged {who} into {_label(edit.into)}."
            if edit.name and draft.named(edit.name) not in (None, edit.voice.id):
                return f"Merged {who} into {edit.name}."
            if edit.name and edit.name == edit.voice.name:
                return f"Confirmed the name of {who}."
            if edit.name and edit.voice.name:
                return f"Renamed {who} to {edit.name}."
            return f"Named {who} {edit.name}." if edit.name else f"Unnamed {who}."
        case Move():
            more = f" {counted(followed, 'line')} followed." if followed else ""
            if isinstance(edit.to, str):
                return f"Moved {_line(edit.line)} to a new speaker{', ' * bool(edit.to)}{edit.to}.{more}"
            if all(draft.lines[index].speaker == edit.to.id for index in draft.find(edit.line)):
                return f"Confirmed {_line(edit.line)} as {_label(edit.to)}.{more}"
            return f"Moved {_line(edit.line)} to {_label(edit.to)}.{more}"
    return f"{'Split' if isinstance(edit, Split) else 'Corrected the words of'} {_line(edit.line)}."


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def amount(seconds: Seconds) -> str:
    return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s"


def clock(time: Seconds | None) -> str:
    if time is None:
        return ""
    minutes, tenths = divmod(round(time * 10), 600)
    return (f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else f"{minutes}") + f":{tenths / 10:04.1f}"


def _current(draft: Draft, voice: Voice) -> Voice:
    if (id := draft.speaker(voice)) is None or id not in draft.speakers:
        raise InputError(f"{draft.source.recording} has no speaker {_label(voice)}.")
    return Voice.of(draft.source, id)


def _tidy(text: str) -> str:
    """As the result's reader would give it back, so that the record and the file agree."""
    return " ".join("".join(char for char in text if char.isspace() or " " <= char != "\x7f").split())


def _name(name: str) -> str:
    if len(name := _tidy(name)) > MAX_NAME:
        raise InputError(f"The name {name[:40]}... is longer than {MAX_NAME} characters. Give a shorter one.")
    return name


def _label(voice: Voice) -> str:
    return voice.name or voice.id


def _line(line: Line) -> str:
    return f'the line "{line.text[:40]}"' if line.start is None else f"the line at {clock(line.start)}"
