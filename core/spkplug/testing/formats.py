"""What every format must do, as far as it writes or reads."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import attrs

from spkplug.base.format import Format
from spkplug.contracts import expect
from spkplug.document import Document
from spkplug.errors import InputError
from spkplug.result import Result, Speaker
from spkplug.testing.expect import alike, expect_repeatable, expect_untouched
from spkplug.testing.synthetic import make_result

FOREIGN_TEXTS = (
    "",
    "\n",
    "Dear diary,\nnothing happened.\n",
    "{}",
    "[]",
    "[1, null]",
    '{"segments": 3}',
    "<a>",
)


def _document(format: Format, text: str | bytes) -> Document:
    return Document(Path(f"scene{format.suffixes[0]}"), text, "scene")


def _written(format: Format, result: Result) -> str | bytes:
    text = format.write(result)
    expect(isinstance(text, str | bytes), f"`write` must return text or bytes, not {type(text).__name__}.")
    return text


def typical_input(format: Format) -> None:
    expect(_written(format, make_result()).strip(), "`write` gave nothing for four turns.")


def empty_input(format: Format) -> None:
    _written(format, make_result(0))


def one_segment(format: Format) -> None:
    _written(format, make_result(1))


def unseen_cast(format: Format) -> None:
    """Speakers without a name, and names in other scripts."""
    result = make_result(names=("unknown_1", "李 明"))
    _written(format, attrs.evolve(result, speakers=(Speaker("unknown_1"), result.speakers[1]), duration=None))


def determinism(format: Format) -> None:
    expect_repeatable(format.write, make_result())


def untouched_inputs(format: Format) -> None:
    expect_untouched(format.write, make_result())


def save_and_load(format: Format) -> None:
    """It reads back what it wrote: the words, or for bare labels the times."""
    result = make_result()
    document = _document(format, _written(format, result))
    expect(format.recognizes(document), "`recognizes` must accept what `write` wrote.")
    read = format.read(document)
    speakers = {segment.speaker for segment in read.segments} - {None}
    expect(speakers <= read.labels().keys(), "Each segment's speaker needs an entry in `speakers`.")
    if format.labels_only:
        times = [[turn[:2] for turn in each.turns()] for each in (result, read)]
        expect(alike(*times), "Times changed between `write` and `read`.")
    else:
        text = " ".join(segment.text for segment in read.segments)
        lost = [segment.text for segment in result.segments if segment.text not in text]
        expect(not lost, f"Words changed between `write` and `read`: {lost}")


def foreign_files(format: Format) -> None:
    """It declines, reads, or raises `InputError` for files that others wrote with its suffix."""
    for text in FOREIGN_TEXTS:
        with suppress(InputError):
            if format.recognizes(document := _document(format, text)):
                expect(isinstance(format.read(document), Result), "`read` must return a `Result`.")


def declaration(format: Format) -> None:
    expect(format.can_read() or format.can_write(), "Override `read`, `write`, or both.")
    expect(
        all(
            len(suffix) > 1 and suffix.startswith(".") and suffix == suffix.lower()
            for suffix in format.suffixes
        ),
        '`suffixes` must be a tuple such as (".srt",): lower case, with the dot.',
    )


def checks(format: Format) -> list[Callable[[Format], None]]:
    writing = [typical_input, empty_input, one_segment, unseen_cast, determinism, untouched_inputs]
    return [
        declaration,
        *(writing if format.can_write() else []),
        *([foreign_files] if format.can_read() else []),
        *([save_and_load] if format.can_read() and format.can_write() else []),
    ]
