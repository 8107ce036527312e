"""Clips that are cut by seeking are those that decoding from the start gives."""

import numpy as np
import pytest

from media_files import beeps, heard, write_media
from spkplug import SAMPLE_RATE, cut
from spkplug_media.seeking import cut_by_seeking
from spkplug_media.sources import Mix, Source

BEEPS = [(6, 7), (11, 12), (61, 62), (116, 117)]
SPANS = [(5.0, 8.0), (10.0, 13.0), (60.0, 63.0), (115.0, 118.0)]


def assert_same(clips, wanted):
    assert [len(each) for each in clips] == [len(each) for each in wanted]
    for clip, other in zip(clips, wanted, strict=True):
        assert heard(clip) == pytest.approx(heard(other), abs=0.04)


@pytest.mark.parametrize(
    ("name", "codec"),
    [("a.wav", "pcm_s16le"), ("a.mp3", "libmp3lame"), ("a.opus", "libopus"), ("a.m4a", "aac")],
)
def test_clips_are_cut_without_decoding_from_the_start(tmp_path, monkeypatch, name, codec):
    source = Source(write_media(tmp_path / name, beeps(SAMPLE_RATE, BEEPS, 120), codec))
    wanted = cut(source, SPANS)
    monkeypatch.delattr(Source, "__iter__")
    assert_same(cut_by_seeking(source, SPANS, 120), wanted)


def test_streams_joined_end_to_end_are_decoded_from_the_start(tmp_path):
    part = write_media(tmp_path / "part.ts", beeps(spans=[(1, 2), (56, 57)], seconds=60), "mp2")
    (path := tmp_path / "joined.ts").write_bytes(part.read_bytes() * 2)
    spans = [(0.0, 3.0), *SPANS[2:]]
    assert_same(cut_by_seeking(Source(path), spans, 120), cut(Source(path), spans))


def test_microphones_are_summed_although_one_stops_early(tmp_path):
    files = [write_media(tmp_path / f"{n}.wav", beeps(SAMPLE_RATE, BEEPS[:3], n)) for n in (62, 120)]
    mix = Mix([Source(each) for each in files])
    assert np.allclose(np.concatenate(cut_by_seeking(mix, SPANS, 120)), np.concatenate(cut(mix, SPANS)))
