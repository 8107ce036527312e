"""The `neural` extractor."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import attrs
import numpy as np
from attrs import validators

from spkplug import (
    SAMPLE_RATE,
    Analysis,
    Cast,
    Extractor,
    Floats,
    Ints,
    ModelError,
    Observations,
    Voiceprint,
    option,
)
from spkplug.arrays import sigmoid, unit
from spkplug.spans import covered, merge_spans
from spkplug_neural import networks
from spkplug_neural.clustering import cluster_embeddings
from spkplug_neural.downloads import SEGMENTATION, SPEAKER
from spkplug_neural.evidence import EVIDENCE_NAMES, observations_of
from spkplug_neural.scorers import EMBEDDING_SPECIFIC, SHIPPED, Scorers
from spkplug_neural.scoring import Voices, match_features
from spkplug_neural.segments import segments_at, segments_of, subsegment_seconds, subsegment_spans

# In an enrolment clip, a second cluster this unlike the main one is somebody else's.
INTRUDER_COSINE = 0.35
# Clips cut from a show hold its laughter too. A segment less likely than this to be a voice counts for less.
CLEAR_VOICE = 0.9
# Where the mean embedding of a few different voices is longer than this, the model is not centred.
UNCENTRED = 0.75
PROBE_SPEEDS = (0.7, 0.85, 1.0, 1.15, 1.3)
# A name that the labeler has chosen is likelier than either of its scores says.
CHOSEN_LOG_ODDS = 0.9
# The share of its log-odds that a narrow-band match loses. Real calls confuse more than simulated ones do.
NARROW_BAND_DOUBT = 0.55
AFTER_THE_ANALYSIS = ("clustering_threshold", "name_margin", "min_pause", "scorers")
PROBABILITY = [validators.gt(0), validators.lt(1)]


@attrs.frozen(kw_only=True, slots=False)
class NeuralExtractor(Extractor):
    """Neural segmentation and CAM++ speaker embeddings, on onnxruntime.

    For another embedding model, set `embedding_model`, or override `embed` in a subclass.
    """

    name = "neural"
    role = "default"
    version = 3
    thread_safe = True
    family = "neural"
    evidence_names = EVIDENCE_NAMES

    int8: bool = option(True, "Run the networks in 8 bits, twice as fast, where this processor agrees.")
    speech_threshold: float = option(
        0.5, "A frame is speech above this posterior of the segmenter's.", validator=PROBABILITY
    )
    overlap_threshold: float = option(
        0.25, "A frame has a second speaker above this posterior of the segmenter's.", validator=PROBABILITY
    )
    clustering_threshold: float = option(
        0.5,
        "Two clusters merge above this probability of being one speaker. A higher one finds more speakers.",
        validator=PROBABILITY,
    )
    name_margin: float = option(
        0.5,
        "The log-odds taken from every match to an enrolled voice. More names fewer strangers.",
        validator=validators.ge(0),
    )
    min_pause: float = option(
        0.5, "A shorter pause, in seconds, does not end a speaker's turn.", validator=validators.ge(0)
    )
    embedding_model: str = option(
        "", "An ONNX file to use in place of CAM++, from filterbanks [clips, frames, 80] to embeddings."
    )
    scorers: str = option("", "A file of scorers from the training recipe, in place of the shipped ones.")

    def embed(self, clips: Floats) -> Floats:
        """[clips, dimensions], from mono clips [clips, samples] of 0.3 to 2 s at `SAMPLE_RATE`.

        Several threads may call it at once.
        """
        path, features = self._embedder_file(), networks.filterbanks(clips)
        with networks.loading:
            network = networks.load_embedder(path, self.int8 and not self.embedding_model)
        try:
            return network(features).reshape(len(clips), -1)
        except Exception as error:  # The errors of onnxruntime share no base class.
            raise ModelError(
                f"{path}: this network does not take filterbanks [clips, frames, 80]. For other inputs, "
                "override `embed` in a subclass of NeuralExtractor."
            ) from error

    def prepare(self) -> None:
        """Only finds the files: a run that the cache can serve never loads them."""
        self._files()

    def fingerprint(self) -> str:
        return " ".join([*map(networks.file_hash, self._files()), type(self).embed.__qualname__])

    def cache_key(self) -> tuple[Any, ...]:
        options = {key: value for key, value in self.options().items() if key not in AFTER_THE_ANALYSIS}
        return self.name, self.version, options, self.fingerprint()

    def analyze(self, audio: Iterable[Floats], threads: int = 1) -> Analysis:
        from spkplug_neural.analysis import analysis_of

        with networks.loading:
            segmenter = networks.load_segmenter(SEGMENTATION.path(), self.int8)
            if self._is_campplus:  # On this thread, the memory of quantising is reused.
                networks.load_embedder(SPEAKER.path(), self.int8)
        centre, thresholds = self._centre, (self.speech_threshold, self.overlap_threshold)
        return analysis_of(
            audio, segmenter, lambda clips: unit(self.embed(clips)) - centre, thresholds, threads
        )

    def voiceprint(self, analysis: Analysis, spans: Floats | None = None) -> Voiceprint | None:
        if not len(analysis.arrays["subsegments"]):
            return None
        if spans is None:
            segments = segments_of(analysis, self.fitted)
            clusters, _ = cluster_embeddings(segments, self.fitted, self.clustering_threshold)
            centroids = unit(clusters.sums)
            shares = (centroids @ centroids[clusters.seconds.argmax()] > INTRUDER_COSINE)[
                clusters.choices[:, 0]
            ]
            shares = shares * np.minimum(sigmoid(segments.voiced) / CLEAR_VOICE, 1)
        else:  # A subsegment that lies half outside may well be the next speaker's.
            own = subsegment_spans(analysis)
            shares = (covered(own, spans) / np.diff(own)[:, 0].clip(1e-3)) ** 2
        seconds = subsegment_seconds(analysis) * shares
        if not len(used := np.flatnonzero(seconds > 1e-3)):
            return None
        vector = unit(seconds[used] @ self.fitted.compensated(analysis.arrays["embeddings"][used]))
        narrow = seconds @ analysis.arrays["clips"][:, 2:]
        return Voiceprint(vector.astype(np.float32), float(seconds.sum()), narrow)

    def compare(self, first: Sequence[Voiceprint], second: Sequence[Voiceprint]) -> Floats:
        if not first or not second:
            return np.zeros((len(first), len(second)))
        sides = [Voices.of(side, len(first[0].vector)) for side in (first, second)]
        odds = self.fitted.linear("match", match_features(*sides))
        odds -= NARROW_BAND_DOUBT * np.maximum.outer(*(side.narrow for side in sides)) * odds.clip(0)
        # Murmurs and noises resemble each other whoever makes them.
        clarity = (sigmoid(2 * self.fitted.voiced(side.vectors) + 2) for side in sides)
        return np.minimum(odds, odds * np.minimum.outer(*clarity))

    def observe(self, analysis: Analysis, cast: Cast, spans: Floats | None = None) -> Observations:
        if not len(analysis.arrays["embeddings"]) and spans is not None:  # Silence does not show their size.
            size = self.embed(networks.probe_samples()[None, :SAMPLE_RATE]).shape[1]
            analysis = attrs.evolve(analysis, arrays={**analysis.arrays, "embeddings": np.zeros((0, size))})
        segments = segments_of(analysis, self.fitted)
        segments = segments if spans is None else segments_at(segments, spans, self.fitted)
        return observations_of(segments, cast, self.fitted, self.clustering_threshold, self.name_margin)

    def turns(self, analysis: Analysis, observations: Observations, speakers: Ints) -> dict[int, Floats]:
        """Short pauses are closed, unless someone else speaks in them."""
        turns = super().turns(analysis, observations, speakers)
        speech = merge_spans(observations.spans[speakers >= 0])
        for speaker, own in turns.items():
            pauses = np.column_stack([own[:-1, 1], own[1:, 0]])
            lengths = pauses[:, 1] - pauses[:, 0]
            closed = (lengths < self.min_pause) & (covered(pauses, speech) < lengths / 4)
            turns[speaker] = merge_spans(np.vstack([own, pauses[closed]]))
        return turns

    def name_confidence(self, by_voice: float, by_labeler: float) -> float:
        return super().name_confidence(by_voice + CHOSEN_LOG_ODDS, by_labeler + CHOSEN_LOG_ODDS)

    def female_probability(self, voiceprint: Voiceprint) -> float | None:
        if "female" not in self.fitted.layers:
            return None
        return float(sigmoid(self.fitted.log_odds("female", voiceprint.vector)))

    @cached_property
    def fitted(self) -> Scorers:
        """With another embedding model, those of the shipped scorers that read only cosines."""
        if self.scorers:
            return Scorers.load(Path(self.scorers))
        return Scorers.load(SHIPPED, without=() if self._is_campplus else EMBEDDING_SPECIFIC)

    @property
    def _is_campplus(self) -> bool:
        return not self.embedding_model and type(self).embed is NeuralExtractor.embed

    @cached_property
    def _centre(self) -> Floats:
        """Cosine scoring needs strangers near 0. The built-in clip, at several speeds, gives a few."""
        if self._is_campplus:
            return np.zeros(1, np.float32)
        samples, length = networks.probe_samples(), 2 * SAMPLE_RATE
        places = [np.arange(0, len(samples), speed) for speed in PROBE_SPEEDS]
        voices = np.concatenate([np.interp(each, np.arange(len(samples)), samples) for each in places])
        clips = voices[: len(voices) // length * length].reshape(-1, length).astype(np.float32)
        mean = unit(self.embed(clips)).mean(axis=0)
        return np.asarray(mean * (np.linalg.norm(mean) > UNCENTRED))

    def _embedder_file(self) -> Path:
        if self.embedding_model and not Path(self.embedding_model).is_file():
            raise ModelError(
                f"{self.embedding_model}: no such file. extractor.embedding_model names an ONNX file."
            )
        return Path(self.embedding_model) if self.embedding_model else SPEAKER.path()

    def _files(self) -> list[Path]:
        """Those that the analysis depends on. A subclass that overrides `embed` needs no CAM++."""
        own = type(self).embed is not NeuralExtractor.embed
        return [*([] if own else [self._embedder_file()]), SEGMENTATION.path(), networks.RANGES]
