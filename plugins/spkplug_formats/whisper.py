"""Lists of segments in JSON: Whisper, WhisperX and the many tools that copy them."""

import json
import re
from collections.abc import Mapping
from typing import Any

import attrs

from spkplug import Document, Format, InputError, Result, Segment, Word, read_text
from spkplug_formats.assembly import assemble, recognised, segments_of, with_words
from spkplug_formats.pieces import keeps_spaces, piece_runs
from spkplug_formats.values import first, label, one_line, probability, seconds, table, tables, time_unit, top

_LISTS = ("segments", "speakers", "chunks", "transcription", "sentences", "lines", "word_segments", "words")
_TEXT = ("text", "word", "transcript", "sentence")
_START = ("start", "start_time", "startTime", "begin", "start_ms", "t0")
_END = ("end", "end_time", "endTime", "stop", "end_ms", "t1")
_TIMES = (*_START, "timestamp", "offsets", "timestamps")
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
        items = [item for item in items if item.get("text") != "\ufffd"]  # Half a character is no speech.
        unit = _unit(items)
        if items and (
            items[0].get("word") is not None or items[0].get("type") == "word" or _is_words(data, items)
        ):
            segments = segments_of(_words(items, unit))
        else:
            segments = [_segment(item, unit) for item in _uncut(items)]
            segments = with_words(segments, _words(tables(data.get("words")), unit))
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
    if data.get("words") == items:
        return True
    texts = [str(item.get("text")) for item in items]
    if any(len(text.split()) > 1 for text in texts):
        return False
    in_pieces = keeps_spaces(texts) and len(piece_runs(items, texts)) < len(items)
    return in_pieces or (len(items) > 20 and any(map(str.isascii, texts[:3])))


def _uncut(items: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """whisper.cpp's `--max-len` may end a segment inside a word, which the next one then finishes."""
    if not all("offsets" in item and isinstance(item.get("text"), str) for item in items):
        return items
    if not keeps_spaces(texts := [item["text"] for item in items]):
        return items
    return [
        run[0]
        | {
            "text": "".join(item["text"] for item in run),
            "offsets": {"from": _raw_times(run[0])[0], "to": _raw_times(run[-1])[1]},
            "tokens": [token for item in run for token in _tokens(item)],
        }
        if len(run) > 1
        else run[0]
        for run in piece_runs(items, texts)
    ]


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
    # Programs built on whisper.cpp's library pass on its centiseconds, under these keys.
    slowest = 150 if any("stop" in item or "t0" in item for item in items[:1]) else 65
    return time_unit(((*_raw_times(item), first(item, *_TEXT)) for item in items), slowest)


def _speaker(item: dict[str, Any]) -> str | None:
    value = first(item, "speaker", "speaker_id", "speaker_label", "speaker_name")
    if isinstance(value, dict):
        value = first(value, "name", "id")
    return None if value == "?" else label(value)


def _words(items: list[dict[str, Any]], unit: float, are_tokens: bool = False) -> list[Word]:
    texts = ["" if (text := first(item, *_TEXT)) is None else str(text) for item in items]
    pieces = [word_from(item, first(item, *_TEXT), unit) for item in items]
    if not are_tokens and not keeps_spaces(texts):
        return [word for word in pieces if word.text]
    words = (
        attrs.evolve(run[0], text="".join(piece.text for piece in run), end=run[-1].end)
        if run[1:]
        else run[0]
        for run in piece_runs(pieces, texts)
    )
    return [word for word in words if word.text]


def _tokens(item: dict[str, Any]) -> list[dict[str, Any]]:
    """whisper.cpp's timed pieces of words. Whisper's own tokens are bare numbers."""
    tokens = item["tokens"] if isinstance(item.get("tokens"), list) else ()
    return [t for t in tokens if isinstance(t, dict) and not _CONTROL_TOKEN.match(str(t.get("text", "")))]


def _segment(item: dict[str, Any], unit: float) -> Segment:
    words = _words(tables(item.get("words")), unit) or _words(_tokens(item), unit, are_tokens=True)
    text = one_line(_CONTROL_TOKEN.sub("", one_line(first(item, *_TEXT))))
    if any("\ufffd" in word.text for word in words) and text:  # A token may hold half a character.
        words = []
    start, end = _times(item, unit)
    if end is None and start is not None and (length := seconds(item.get("duration"), unit)):
        end = start + length
    return Segment(start, end, _speaker(item), text, words=tuple(words))
