"""The `neural` extractor."""

from collections.abc import Iterable, Sequence

import attrs
import numpy as np

from spkplug import Analysis, Cast, Extractor, Floats, Ints, Observations, Voiceprint, option
from spkplug.arrays import sigmoid, unit
from spkplug.spans import covered
from spkplug_neural.analysis import analysis_of
from spkplug_neural.clustering import cluster_embeddings
from spkplug_neural.downloads import SEGMENTATION, SPEAKER
from spkplug_neural.evidence import observations_of
from spkplug_neural.networks import RANGES, REFINER, file_hash, load_networks
from spkplug_neural.resegmentation import resegment
from spkplug_neural.scoring import clarity, log_odds, match_features
from spkplug_neural.segments import segments_at, segments_of, subsegment_seconds, subsegment_spans

# In an enrolment clip, a second voice this unlike the main one is somebody else's.
INTRUDER_COSINE = 0.35
# Clips cut from a show hold its laughter too. A subsegment less likely than this to be a voice counts less.
CLEAR_VOICE = 0.9
# A name that the labeler has chosen is likelier than either of its scores says.
CHOSEN_LOG_ODDS = 0.9


@attrs.frozen(kw_only=True, slots=False)
class NeuralExtractor(Extractor):
    """Neural segmentation and CAM++ speaker embeddings, on onnxruntime."""

    name = "neural"
    role = "default"
    version = 2
    thread_safe = True

    int8: bool = option(True, "Run the networks in 8 bits, twice as fast, where this processor agrees.")

    def prepare(self) -> None:
        """Only finds the files: a run that the cache can serve never loads them."""
        SPEAKER.path()
        SEGMENTATION.path()

    def fingerprint(self) -> str:
        return " ".join(file_hash(path) for path in (SPEAKER.path(), SEGMENTATION.path(), REFINER, RANGES))

    def analyze(self, audio: Iterable[Floats], threads: int = 1) -> Analysis:
        speaker = SPEAKER.path()
        return analysis_of(load_networks(SEGMENTATION.path(), speaker, self.int8), audio, threads)

    def voiceprint(self, analysis: Analysis, spans: Floats | None = None) -> Voiceprint | None:
        if not len(analysis.arrays["subsegments"]):
            return None
        if spans is None:
            groups = cluster_embeddings(segments := segments_of(analysis))
            centres = unit(groups.sums)
            shares = (centres @ centres[groups.seconds.argmax()] > INTRUDER_COSINE)[groups.choices[:, 0]]
            shares = shares * np.minimum(sigmoid(log_odds("voiced", segments.vectors)) / CLEAR_VOICE, 1)
        else:  # A subsegment that lies half outside may well be the next speaker's.
            subsegments = subsegment_spans(analysis)
            shares = (covered(subsegments, spans) / np.diff(subsegments)[:, 0].clip(1e-3)) ** 2
        seconds = subsegment_seconds(analysis) * shares
        used = np.flatnonzero(seconds > 1e-3)
        if not len(used):
            return None
        vector = unit(seconds[used] @ analysis.arrays["vectors"][used].astype(np.float32))
        return Voiceprint(vector.astype(np.float32), float(seconds.sum()))

    def compare(self, first: Sequence[Voiceprint], second: Sequence[Voiceprint]) -> Floats:
        if not first or not second:
            return np.zeros((len(first), len(second)))
        vectors, others = (np.array([each.vector for each in side]) for side in (first, second))
        seconds, other_seconds = (np.array([each.seconds for each in side]) for side in (first, second))
        odds = log_odds("match", match_features(vectors @ others.T, seconds, other_seconds))
        # Murmurs and noises resemble each other whoever makes them.
        return np.minimum(odds, odds * np.minimum.outer(clarity(vectors), clarity(others)))

    def observe(self, analysis: Analysis, cast: Cast, spans: Floats | None = None) -> Observations:
        return observations_of(segments_of(analysis) if spans is None else segments_at(analysis, spans), cast)

    def turns(self, analysis: Analysis, observations: Observations, speakers: Ints) -> dict[int, Floats]:
        return resegment(analysis, super().turns(analysis, observations, speakers))

    def name_confidence(self, by_voice: float, by_labeler: float) -> float:
        return super().name_confidence(by_voice + CHOSEN_LOG_ODDS, by_labeler + CHOSEN_LOG_ODDS)

    def female_probability(self, voiceprint: Voiceprint) -> float:
        return float(sigmoid(log_odds("female", voiceprint.vector)))
