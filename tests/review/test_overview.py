"""The index reads only the start of each row, and must show what the whole result gives."""

import json

import attrs
import pytest

import spkplug
from spkplug import Result, Segment, Speaker
from spkplug_formats import Json
from spkplug_review.archive import Archive

LAYOUTS = {
    "as written": lambda text: text,
    "with Windows line ends": lambda text: text.replace("\n", "\r\n"),
    "indented": lambda text: json.dumps(json.loads(text), indent=1),
    "with a row on two lines": lambda text: text.replace(', "text": "b"', ',\n"text": "b"'),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_an_overview_has_each_speaker_s_time_turns_and_sample(tmp_path, layout):
    turns = [(0.0, 3.0, "a"), (4.0, 9.0, "b"), (5.0, 6.0, "é"), (10.0, 11.0, "a")]
    result = Result("ep", tuple(Segment(*each, each[2]) for each in turns), tuple(map(Speaker, "abé")))
    (tmp_path / "ep.json").write_bytes(LAYOUTS[layout](Json().write(result)).encode())
    (overview,) = Archive.open(tmp_path, None, spkplug.default_registry()).recordings()
    assert overview.duration == 11
    assert [(each.speaker.id, *attrs.astuple(each)[2:]) for each in overview.talkers] == [
        ("b", 5, 1, (6, 9), False),
        ("a", 4, 2, (0, 3), False),
        ("é", 1, 1, (5, 6), True),
    ]
