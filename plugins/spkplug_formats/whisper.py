"""Lists of segments in JSON: Whisper, WhisperX and the many tools that copy them."""

import json
import re
from collections.abc import Mapping
from typing import Any

import attrs

from spkplug import Document, Format, InputError, Result, Segment, Word, read_text
from spkplug_formats.assembly import assemble, recognised, segments_of
from spkplug_formats.values import first, label, one_line, probability, seconds, table, tables, time_unit, top

_LISTS = ("segments", "speakers", "chunks", "transcription", "sentences", "lines", "word_segments", "words")
_TEXT = ("text", "word", "transcript", "sentence")
_START = ("start", "start_time", "startTime", "begin", "start_ms")
_END = ("end", "end_time", "endTime", "stop", "end_ms")
_TIMES = (*_START, "timestamp", "offsets", "timestamps")
# Scripts without spaces would otherwise make one word of a whole segment.
_LONGEST_WORD = 30
_CONTROL_TOKEN = re.compile(r"\[_[A-Z]+_\d*\]|<\|[\w.]{1,30}\|>|\[SPEAKER_TURN\]")


class Whisper(Format):
    """JSON from Whisper, WhisperX, faster-whisper, whisper.cpp, Transformers and their like."""

    name = "whisper"
    suffixes = (".json",)

    def recognizes(self, document: Document) -> bool:
        data = top(document)
        return _items(data) is not None or (isinstance(data, dict) and _is_wordless(data))

    def read(self, document: Document) -> Result:
        data = root if isinstance(root := top(document), dict) else {}
        items = tables(_items(root))
        unit = _unit(items)
        if items and (items[0].get("word") or items[0].get("type") == "word" or _is_words(data, items)):
            segments = segments_of(_words(items, unit))
        else:
            segments = [_segment(item, unit) for item in items]
            segments = _with_words(segments, _words(tables(data.get("words")), unit))
        if not items and (text := one_line(data.get("text"))):
            segments = [Segment(None, None, text=text)]
        duration = (
            data.get("duration") if unit == 1 and isinstance(data.get("duration"), int | float) else None
        )
        result = recognised(assemble(document.recording, segments, seconds(duration)), _language(document))
        # Without times, a list of speakers and their words may as well be a person's work.
        typed = result.speakers and result.segments[0].start is None
        return attrs.evolve(result, pipeline={}) if typed else result


def read_parsed(transcript: Mapping[str, Any] | list[Any], recording: str) -> Result:
    """A recogniser's result that is already in memory, such as WhisperX's dict."""
    try:
        text = json.dumps(transcript, default=_plain)
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"{recording}: the transcript must be made of dicts and lists ({error}).") from error
    return read_text(text, ".json", recording)


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):  # Aligners leave numpy's and torch's numbers among the times.
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"it holds a {type(value).__name__}")


def _language(document: Document) -> Any:
    if "translate" in (top(document, "task"), top(document, "params", "translate") and "translate"):
        return "en"  # The file names the language that was spoken, but Whisper translates into English.
    keys = ("language", "language_code", "detected_language")
    return next(filter(None, (top(document, key) for key in keys)), top(document, "result", "language"))


def word_from(item: dict[str, Any], text: Any, unit: float = 1.0, speaker: str | None = None) -> Word:
    """A word from an object with `start`, `end` and `speaker`, under any of their usual names."""
    score = probability(first(item, "score", "probability", "confidence", "p"))
    start, end = _times(item, unit)
    end = end if start is None or end is None else max(start, end)
    return Word(
        one_line(text), start, end, _speaker(item) or speaker, {} if score is None else {"score": score}
    )


def _items(data: Any) -> list[Any] | None:
    """The first list of things said. Timed ones may be under any name; untimed, they need speakers."""
    for items in [data.get(key) for key in _LISTS] if isinstance(data, dict) else [data]:
        if not isinstance(items, list):
            continue
        for item in items[:20]:
            if not isinstance(item, dict) or "body" in item:
                break
            said = isinstance(first(item, *_TEXT), str) or "words" in item
            if said + any(key in item for key in _TIMES) + ("speaker" in item) >= 2:
                return items
    return None


def _is_wordless(data: dict[str, Any]) -> bool:
    """A recording of silence, or the answer of an API that was not asked for times."""
    only_text = isinstance(data.get("text"), str) and set(data) <= {"text", "usage", "language", "duration"}
    return only_text or any(data.get(key) == [] for key in ("segments", "chunks", "transcription"))


def _is_words(data: dict[str, Any], items: list[dict[str, Any]]) -> bool:
    if any("words" in item for item in items):
        return False
    return data.get("words") == items or (
        len(items) > 20
        and all(len(str(item.get("text")).split()) <= 1 for item in items)
        and any(str(item.get("text")).isascii() for item in items[:3])
    )


def _raw_times(item: dict[str, Any]) -> tuple[Any, Any]:
    if (start := first(item, *_START)) is not None:
        return start, first(item, *_END)
    if isinstance(pair := item.get("timestamp"), list) and len(pair) == 2:
        return pair[0], pair[1]
    times = table(first(item, "offsets", "timestamps"))
    return times.get("from"), times.get("to", first(item, *_END))


def _times(item: dict[str, Any], unit: float) -> tuple[float | None, float | None]:
    start, end = _raw_times(item)
    return seconds(start, unit), seconds(end, unit)


def _unit(items: list[dict[str, Any]]) -> float:
    if any("offsets" in item or "start_ms" in item for item in items[:1]):
        return 0.001
    return time_unit((*_raw_times(item), first(item, *_TEXT)) for item in items)


def _speaker(item: dict[str, Any]) -> str | None:
    value = first(item, "speaker", "speaker_id", "speaker_label", "speaker_name")
    if isinstance(value, dict):
        value = first(value, "name", "id")
    return None if value == "?" else label(value)


def _words(items: list[dict[str, Any]], unit: float) -> list[Word]:
    return [word for item in items if (word := word_from(item, first(item, *_TEXT), unit)).text]


def _joined_tokens(tokens: Any, unit: float) -> list[Word]:
    """whisper.cpp times pieces of words; one that starts with a space starts a word."""
    words: list[Word] = []
    for token in tokens if isinstance(tokens, list) else ():
        if not isinstance(token, dict) or _CONTROL_TOKEN.match(text := str(token.get("text", ""))):
            continue
        word = word_from(token, text, unit)
        if words and not text.startswith(" ") and len(words[-1].text) < _LONGEST_WORD:
            words[-1] = attrs.evolve(words[-1], text=words[-1].text + word.text, end=word.end)
        elif word.text:
            words.append(word)
    return words


def _segment(item: dict[str, Any], unit: float) -> Segment:
    words = _words(tables(item.get("words")), unit) or _joined_tokens(item.get("tokens"), unit)
    text = one_line(_CONTROL_TOKEN.sub("", one_line(first(item, *_TEXT))))
    start, end = _times(item, unit)
    if end is None and start is not None and (length := seconds(item.get("duration"), unit)):
        end = start + length
    return Segment(start, end, _speaker(item), text, words=tuple(words))


def _with_words(segments: list[Segment], words: list[Word]) -> list[Segment]:
    """OpenAI's API lists the words apart from the segments."""
    if not words or any(segment.words for segment in segments):
        return segments
    filled, at = [], 0
    for segment in segments:
        begin, end = at, float("inf") if segment is segments[-1] else segment.end or 0
        while at < len(words) and ((words[at].start or 0) + (words[at].end or 0)) / 2 <= end:
            at += 1
        filled.append(attrs.evolve(segment, words=tuple(words[begin:at])))
    return filled
