"""The `gmm` extractor."""

from collections.abc import Iterable, Sequence
from functools import cache
from zlib import crc32

import attrs
import numpy as np

from spkplug import SAMPLE_RATE, Analysis, Array, Cast, Extractor, Floats, Ints, Observations, Voiceprint
from spkplug.arrays import sigmoid
from spkplug.spans import merge_spans
from spkplug_gmm import evidence
from spkplug_gmm.calibration import terms
from spkplug_gmm.detection import near_voicing, speech_frames
from spkplug_gmm.features import FRAME_SECONDS, blocks, frame_spans, measure
from spkplug_gmm.models import SHIPPED, Models, shipped
from spkplug_gmm.scoring import Recording, statistics_of, voices_of
from spkplug_gmm.segmentation import segment

SHORTEST_VOICE_FRAMES = 10
# The 192-Gaussian models use at most this much of a voice (2 minutes), evenly spread.
MOST_TIMBRE_FRAMES = 7500
COMPARED_AT_ONCE = 512
# Log-odds of caution moved from the labeler to the voice match. The labeler's doubt is partly about who the
# voice is, which the match already counts, and a real stranger's best match is the likelier way to be wrong.
VOICE_MARGIN = 1.0


@attrs.frozen(kw_only=True, slots=False)
class GmmExtractor(Extractor):
    """The SEARN paper's baseline, on Gaussian mixtures. Needs no download.

    Override `models` to use backgrounds of your own, and `fingerprint` with it.
    """

    name = "gmm"
    role = "fallback"
    evidence_names = evidence.NAMES

    @property
    def models(self) -> Models:
        return shipped()

    def fingerprint(self) -> str:
        return _shipped_checksum()

    def analyze(self, audio: Iterable[Floats], threads: int = 1) -> Analysis:
        table, samples = measure(audio)
        return Analysis(samples / SAMPLE_RATE, self.arrays_from(table))

    def arrays_from(self, table: Array) -> dict[str, Array]:
        """Stages 1 and 2, and the clustering, from a table of measurements."""
        ratios = self.models.detector.ratios(table)
        speech = speech_frames(ratios)
        spans = segment(table, speech) * FRAME_SECONDS
        recording = Recording.cut(self.models, table, ratios, speech & near_voicing(table), spans)
        return attrs.asdict(recording, recurse=False)

    def voiceprint(self, analysis: Analysis, spans: Floats | None = None) -> Voiceprint | None:
        recording, models = Recording.of(analysis), self.models
        bounds = frame_spans(merge_spans(recording.spans if spans is None else spans), len(recording.table))
        spoken = [start + np.flatnonzero(recording.voice[start:stop]) for start, stop in bounds.tolist()]
        chosen = np.concatenate([np.zeros(0, int), *spoken])
        if len(chosen) < SHORTEST_VOICE_FRAMES:
            return None
        batches = models.identifier.statistics(recording.table, recording.voice, bounds)
        spectral = sum(batch.sum(axis=0) for batch in batches)
        timbre = models.genders.statistics(recording.table, chosen[:: len(chosen) // MOST_TIMBRE_FRAMES + 1])
        return self._voiceprint(np.append(spectral, timbre), len(chosen) * FRAME_SECONDS)

    def pool(self, voiceprints: Sequence[Voiceprint]) -> Voiceprint:
        pooled = super().pool(voiceprints)
        return self._voiceprint(np.asarray(pooled.statistics), pooled.seconds)

    def _voiceprint(self, statistics: Floats, seconds: float) -> Voiceprint:
        bare = Voiceprint(np.zeros(0), seconds, statistics)
        return attrs.evolve(bare, vector=self.models.space.vectors(statistics_of(self.models, [bare])[0])[0])

    def compare(self, first: Sequence[Voiceprint], second: Sequence[Voiceprint]) -> Floats:
        ratios = np.zeros((len(first), len(second)))
        for top, bottom in blocks(len(first), COMPARED_AT_ONCE):
            for left, right in blocks(len(second), COMPARED_AT_ONCE):
                parts = self.comparison_terms(first[top:bottom], second[left:right])
                ratios[top:bottom, left:right] = parts @ self.models.calibration.comparison
        return ratios

    def comparison_terms(self, first: Sequence[Voiceprint], second: Sequence[Voiceprint]) -> Floats:
        """[first, second, terms]: the CLR and the PLDA score, before calibration."""
        models = self.models
        sides = [statistics_of(models, side)[1] for side in (first, second)]
        own = np.sqrt(np.outer(*(models.genders.own_ratios(side).clip(1e-3) for side in sides)))
        one, other = (voices_of(side, len(models.space.centre)) for side in (first, second))
        parts = terms(
            models.space.ratios(one, other), models.genders.cross_ratios(*sides), one.seconds, other.seconds
        )
        # Unusual audio has a high CLR with all audio like it, so the CLR also counts as a share of their own.
        return np.dstack([parts, parts[..., 1] / own])

    def name_confidence(self, by_voice: float, by_labeler: float) -> float:
        """The chance that the voice is that person's, times the chance that a segment is that voice's.

        Neither may make up for the other. A cluster that mixes two people can match the clips well, and the
        labeler can be sure of a stranger who is merely the closest to them.
        """
        return float(sigmoid(by_voice - VOICE_MARGIN) * sigmoid(by_labeler + VOICE_MARGIN))

    def female_probability(self, voiceprint: Voiceprint) -> float:
        score = self.models.genders.female_scores(statistics_of(self.models, [voiceprint])[1])[0]
        return float(sigmoid(self.models.calibration.gender @ [score, 1]))

    def observe(self, analysis: Analysis, cast: Cast, spans: Floats | None = None) -> Observations:
        recording = Recording.of(analysis)
        if spans is not None:
            spans = np.array(spans, float).reshape(-1, 2)
            recording = Recording.cut(self.models, recording.table, recording.ratios, recording.voice, spans)
        return evidence.observe(self.models, recording, cast)

    def turns(self, analysis: Analysis, observations: Observations, speakers: Ints) -> dict[int, Floats]:
        recording = Recording.of(analysis)
        if not np.array_equal(observations.spans, recording.spans):  # Boundaries that were given stay.
            return super().turns(analysis, observations, speakers)
        return self.models.resegmenter.turns(recording.table, recording.ratios, recording.bounds, speakers)


@cache
def _shipped_checksum() -> str:
    return f"{crc32(SHIPPED.read_bytes()):08x}"
