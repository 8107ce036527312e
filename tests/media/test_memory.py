"""Samples and binary files in memory, and the tags of a file."""

import hashlib
import io
import pickle
from fractions import Fraction
from types import SimpleNamespace

import av
import numpy as np
import pytest

from media_files import BEEPS, amplitude_at, beeps, encode, heard, write_media
from spkplug import Audio, InputError, probe_media
from spkplug_media import memory
from spkplug_media.memory import InMemory

TONE = beeps(44100)


class Tensor:
    """As torch's: one that needs gradients gives no array until it is detached."""

    def detach(self):
        return SimpleNamespace(cpu=lambda: TONE[None])


@pytest.mark.parametrize(
    "samples",
    [
        TONE,
        TONE.astype(">f8"),
        TONE.astype(np.float16),
        np.stack([TONE, TONE]),
        np.stack([TONE] * 6, axis=1),
        TONE[:, None],
        (TONE * 2**15).astype(np.int16),
        (TONE * 2**15).astype(int).tolist(),
        (TONE * 2**23).astype(np.int32),
        (TONE * 2**31).astype(np.int32),
        (TONE * 128 + 128.5).astype(np.uint8),
        Tensor(),
    ],
)
def test_samples_of_any_type_and_shape(samples):
    media = InMemory.from_samples(samples, 44100)
    decoded = Audio(media).samples()
    assert media.duration == 6
    assert heard(decoded) == pytest.approx(np.array(BEEPS), abs=0.011)
    assert amplitude_at(decoded, 440, 1.2, 1.8) == pytest.approx(0.3, rel=0.01)


def test_samples_decode_as_their_file_does_and_are_copied(tmp_path):
    quiet = np.stack([TONE, -TONE]) / 300
    media, path = (
        InMemory.from_samples(quiet, 44100),
        write_media(tmp_path / "a.wav", quiet, "pcm_f32le", 44100),
    )
    assert media.content_hash != InMemory.from_samples(quiet, 48000).content_hash
    quiet[:] = 0
    assert np.array_equal(Audio(pickle.loads(pickle.dumps(media))).samples(), Audio(path).samples())


@pytest.mark.parametrize(
    ("samples", "rate", "message"),
    [
        (TONE, 16, "sample rate must be"),
        (TONE, 16000.5, "sample rate must be"),
        (16000, TONE, "sample rate must be"),
        (TONE, None, "sample rate must be"),
        ([], 16000, "holds no samples"),
        (np.zeros((1, 1, 99)), 16000, r"shape \(1, 1, 99\)"),
        (np.zeros((80, 3000)), 16000, "at most 32 channels"),
        (np.zeros(9, complex), 16000, "not complex128"),
        ([[1, 2], [3]], 16000, "cannot be read as an array"),
        (np.broadcast_to(0.0, 2 * 10**9), 16000, "larger than 4 GB"),
    ],
)
def test_bad_samples_are_refused(samples, rate, message):
    with pytest.raises(InputError, match=f"^audio: .*{message}"):
        InMemory.from_samples(samples, rate)


@pytest.mark.parametrize(("suffix", "codec"), [("wav", "pcm_s16le"), ("m4a", "aac"), ("opus", "libopus")])
def test_a_binary_file_or_a_pipe_decodes_as_its_path_does(tmp_path, suffix, codec):
    path = write_media(tmp_path / f"a.{suffix}", beeps(), codec)
    pipe = SimpleNamespace(read=io.BytesIO(path.read_bytes()).read)
    with path.open("rb") as file:
        file.seek(7)
        for media in map(InMemory.from_file, (file, pipe)):
            assert media.content_hash == hashlib.sha256(path.read_bytes()).hexdigest()
            assert np.array_equal(Audio(media).samples(), Audio(path).samples())
        assert file.tell() == 7


def test_bad_binary_files(tmp_path, monkeypatch):
    whole = write_media(tmp_path / "a.wav", beeps()).read_bytes()
    audio = Audio(InMemory(whole[:64044], "upload"))
    assert len(audio.samples()) > 31_000 and "upload: the audio ends early, at 2.0 s" in audio.notices[0]
    playlist = f"ffconcat version 1.0\nfile {tmp_path / 'a.wav'}\n".encode()
    for data, message in [(b"", "is empty"), (b"words" * 99, "not audio"), (playlist, "not audio")]:
        with pytest.raises(InputError, match=f"^upload: .*{message}"):
            Audio(InMemory.from_file(io.BytesIO(data), "upload")).samples()
    with pytest.raises(InputError, match="open as text"):
        InMemory.from_file(io.StringIO("words"))
    monkeypatch.setattr(memory, "MAX_BYTES", 10_000)
    with pytest.raises(InputError, match="larger than"):
        InMemory.from_file(SimpleNamespace(read=bytes))


def tagged(path, codec, tags, chapters=()):
    with av.open(path, "w") as output:
        stream = output.add_stream(codec, 16000, layout="mono")
        output.metadata.update(tags)
        spans = [
            {"id": n + 1, "start": n, "end": n + 1, "time_base": Fraction(1)} for n in range(len(chapters))
        ]
        output.set_chapters(
            [span | {"metadata": {"title": t}} for span, t in zip(spans, chapters, strict=True)]
        )
        output.mux(encode(stream, beeps()))
    return path


@pytest.mark.parametrize(
    ("suffix", "codec"), [("mp3", "libmp3lame"), ("m4a", "aac"), ("opus", "libopus"), ("mka", "flac")]
)
def test_tags_and_chapter_titles_are_the_notes(tmp_path, suffix, codec):
    tags = {"title": "Tea Time", "artist": "Zoë Ward", "comment": "With Ben Okri.", "date": "2024"}
    notes = probe_media(tagged(tmp_path / f"a.{suffix}", codec, tags, ["Ada joins", "Tea Time"])).notes
    assert sorted(notes.splitlines()) == ["Ada joins", "Tea Time", "With Ben Okri.", "Zoë Ward"]


def test_a_tag_in_latin_1(tmp_path):
    data = tagged(tmp_path / "a.wav", "pcm_s16le", {"artist": "H?l?ne"}).read_bytes()
    assert probe_media(InMemory(data.replace(b"H?l?ne", "Hélène".encode("latin-1")))).notes == "Hélène"
