import itertools

import attrs
import numpy as np
import pytest

import spkplug
from spkplug import Candidate, Format, HistoryTemplate, Labeling, NameResolver, UnavailableError
from spkplug.arrays import unit
from spkplug.testing import ConformanceError, assert_conforms, check
from tone_voices import Plain

REGISTRY = spkplug.default_registry()
KINDS = ("extractor", "labeler", "template", "resolver", "format")


@pytest.mark.parametrize(
    ("kind", "name"), [(kind, name) for kind in KINDS for name in REGISTRY.of_kind(kind)]
)
def test_every_installed_component_conforms(kind, name, monkeypatch, request):
    if (kind, name) == ("extractor", "neural"):
        request.getfixturevalue("neural_models")
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    try:
        assert_conforms(REGISTRY.find(kind, name)())
    except UnavailableError as error:
        pytest.skip(str(error))


class NoEmpty(Plain):
    def label(self, observations):
        observations.spans.max()
        return super().label(observations)


class FixedCast(Plain):
    def label(self, observations):
        return Labeling(np.full(len(observations), 4), np.ones(len(observations)))


class Scribbler(Plain):
    def label(self, observations):
        observations.vectors[:] = 0
        return super().label(observations)


class Unseeded(Plain):
    counter = itertools.count()

    def fit(self, examples, seed=0):
        return attrs.evolve(self, weights={"draw": next(self.counter)})


class Unsaveable(Plain):
    def fit(self, examples, seed=0):
        return attrs.evolve(self, weights={"function": len})


class Stillborn(Plain):
    def fit(self, examples, seed=0):
        return None


class Previous(HistoryTemplate):
    name, reach, back = "previous", 1, 1

    def features(self, observations, history, positions):
        before = np.where(positions >= self.back, history.labels[(positions - self.back).clip(0)], -1)
        return (before[:, None] == np.arange(observations.candidates))[:, :, None].astype(float)


class FarSighted(Previous):
    back = 2


class CastWide(Previous):
    def features(self, observations, history, positions):
        return super().features(observations, history, positions).repeat(observations.candidates, axis=2)


class IgnoresCast(NameResolver):
    name = "ignores-cast"

    def resolve(self, conversation):
        return {each.speaker: [Candidate("Ada", 0.5)] for each in conversation.segments if each.speaker}


class Ascii(Format):
    name, suffixes = "ascii", (".asc",)

    def recognizes(self, document):
        return True

    def read(self, document):
        return spkplug.Result("", (spkplug.Segment(None, None, text=document.text),))

    def write(self, result, destination=None):
        return " ".join(each.text for each in result.segments).encode("ascii", "ignore").decode()


class Loudness(spkplug.Extractor):
    """One segment for the whole recording; a voice is its spectrum."""

    name = "loudness"

    def samples(self, audio):
        return np.concatenate([np.zeros(0), *audio])

    def analyze(self, audio, threads=1):
        samples = self.samples(audio)
        return spkplug.Analysis(len(samples) / spkplug.SAMPLE_RATE, {"samples": samples})

    def voiceprint(self, analysis, spans=None):
        start, end = (0, None) if spans is None else (spans[0] * spkplug.SAMPLE_RATE).astype(int)
        samples = analysis.arrays["samples"][start:end]
        return spkplug.Voiceprint(unit(abs(np.fft.rfft(samples, 2048))), 1) if samples.any() else None

    def compare(self, first, second):
        return np.array([[a.vector @ b.vector for b in second] for a in first])

    def observe(self, analysis, cast, spans=None):
        spans = np.zeros((0, 2)) if spans is None else spans
        even, zeros = np.full((len(spans), len(cast) + 2), 1 / (len(cast) + 2)), np.zeros(len(spans), int)
        fields = {"probabilities": even, "evidence": even[..., None], "vectors": even}
        return spkplug.Observations(names=tuple(cast), spans=spans, decision=zeros, groups=zeros, **fields)


class ChunkBound(Loudness):
    def samples(self, audio):
        return super().samples(chunk / (1 + chunk.std()) for chunk in audio)


@pytest.mark.parametrize(
    ("faulty", "failing", "advice"),
    [
        (NoEmpty, "empty input", "ValueError at test_check.py"),
        (FixedCast, "unseen cast", "must lie from 0 to 1"),
        (Scribbler, "untouched inputs", "changed its input"),
        (Unseeded, "determinism", "from `seed`"),
        (Unsaveable, "save and load", "JSON values"),
        (Stillborn, "training", "must return a labeler"),
        (FarSighted, "honest reach", "further than `reach`"),
        (CastWide, "unseen cast", "per_label"),
        (IgnoresCast, "unseen cast", "one of its names"),
        (Ascii, "save and load", "très"),
        (ChunkBound, "determinism", "whatever the chunks"),
    ],
)
def test_each_fault_fails_its_own_check_with_advice(faulty, failing, advice):
    problems = {each.check: each.problem for each in check(faulty()) if each.problem}
    assert list(problems) == [failing]
    assert advice in problems[failing]


def test_assert_conforms_names_the_component():
    with pytest.raises(ConformanceError, match="The template previous fails:\nhonest reach"):
        assert_conforms(FarSighted())


def test_the_command(command):
    assert "FAILED" not in command("check", "previous", plugins=[Previous])[0]
    assert "FAILED" in command("check", "previous", plugins=[FarSighted], status=1)[0]
    assert "No component is named" in command("check", "nope", status=2)[1]
