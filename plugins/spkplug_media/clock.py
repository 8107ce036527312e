"""Lay mono pieces end to end at `SAMPLE_RATE`, each at the time that a player shows for it."""

import itertools
from collections.abc import Iterable, Iterator

import attrs
import numpy as np

from spkplug import SAMPLE_RATE, Floats, Seconds
from spkplug_media.pieces import JITTER, PIECE_SECONDS, Piece

# A jump this long is a splice between two recordings, unless the header's length leaves room for it.
_LONGEST_GAP: Seconds = 600.0
# Timestamps that go back further than this have restarted, as in files joined end to end.
_LONGEST_OVERLAP: Seconds = 0.5


def place(pieces: Iterable[Piece], zero: Seconds, trusted_until: Seconds) -> Iterator[Piece]:
    """Give each piece its start on the player's clock, and cut what would overlap.

    `zero` is the timestamp of 0:00. Up to `trusted_until`, a gap of any length is taken for real.
    """
    now = 0.0
    for piece, following in itertools.pairwise(itertools.chain(pieces, [None])):
        assert piece is not None
        gap = 0.0 if piece.start is None else piece.start - zero - now
        next_start = None if following is None else following.start
        # If the next piece carries on as though nothing had jumped, this timestamp alone is damaged.
        stray = next_start is not None and abs(next_start - zero - now - piece.duration) <= JITTER
        if now and (abs(gap) <= JITTER or stray):
            gap = 0.0
        elif (now and gap < -_LONGEST_OVERLAP) or (gap > _LONGEST_GAP and now + gap > trusted_until):
            zero, gap = zero + gap, 0.0
        kept = piece.samples[:, round(max(-gap, 0) * piece.rate) :]
        if kept.size:
            placed = Piece(now + max(gap, 0), piece.rate, kept)
            yield placed
            now += max(gap, 0) + placed.duration


def resample(pieces: Iterable[Piece]) -> Iterator[Floats]:
    """Placed pieces, and the silence between them, as one stream at `SAMPLE_RATE`."""
    import av

    for rate, group in itertools.groupby(_with_silence(pieces), lambda piece: piece.rate):
        if rate == SAMPLE_RATE:
            yield from (piece.samples[0] for piece in group)
            continue
        resampler = av.AudioResampler("fltp", "mono", SAMPLE_RATE)
        for piece in group:
            frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(piece.samples), "fltp", "mono")
            frame.sample_rate = rate
            yield from (done.to_ndarray()[0] for done in resampler.resample(frame))
        yield from (done.to_ndarray()[0] for done in resampler.resample(None))


def _with_silence(pieces: Iterable[Piece]) -> Iterator[Piece]:
    now = 0.0
    for piece in pieces:
        missing = round(((piece.start or 0) - now) * piece.rate)
        most = PIECE_SECONDS * piece.rate
        for done in range(0, missing, most):
            yield attrs.evolve(piece, samples=np.zeros((1, min(most, missing - done)), np.float32))
        yield piece
        now = (piece.start or 0) + piece.duration
