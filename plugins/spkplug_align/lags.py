"""Find how far each stretch of subtitles lies from its speech: not at all, by some lag, or nowhere near."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from spkplug import Array, Floats, Ints, Seconds

STEP: Seconds = 0.2
LONGEST_LAG: Seconds = 120
# Subtitlers lead or trail the speech by this much on purpose.
TOLERANCE: Seconds = 0.6
BLOCK = 8
# The log odds, for a cue that fits perfectly, of the right lag against one taken at random.
SHARPNESS = 1.5
# In log odds: to change lag, to give up on the cues, to drift one step, and to be off zero for a block.
# Lower costs find shorter cuts, and more that are not there.
JUMP, GIVE_UP, DRIFT, OFF_ZERO = 14.0, 7.0, 0.4, 0.1
# A file that lags from its first cue on is more usual than a cut, and short files have little evidence.
START_OFF = 9.0
# Another frame rate moves subtitles by 4%, which is so many steps in a block.
MOST_DRIFT = 10


def find_lags(cues: Floats, voice: Ints) -> tuple[Floats, Array]:
    """For each of [cues, 2], the seconds to add to reach its speech, and whether it fits at no lag.

    `voice` says who speaks at each `STEP`, and is negative in silence.
    """
    reach = min(round(LONGEST_LAG / STEP), len(voice) // 2)
    lags = np.arange(-reach, reach + 1) * STEP
    # The recording repeats, so that every lag has the same chance of meeting speech by luck.
    windows = sliding_window_view(np.pad(voice.astype(np.int16), reach, mode="wrap"), len(lags))
    blocks = np.array([_log_odds(cues[at : at + BLOCK], windows) for at in range(0, len(cues), BLOCK)])
    near = np.abs(lags) <= TOLERANCE + 1e-9
    path = np.repeat(_best_lags(blocks, near), BLOCK)[: len(cues)]
    return np.where(np.append(near, True)[path], 0.0, np.append(lags, 0)[path]), path == len(lags)


def _log_odds(cues: Floats, windows: Ints) -> Floats:
    """[lags]. A cue fits where it holds one voice and no silence, and that voice starts and stops with it."""
    inside = cues[:, :1] + (cues[:, 1:] - cues[:, :1]) * np.linspace(0.1, 0.8, 6)
    points = np.hstack([cues[:, :1] - 0.3, inside, cues[:, 1:] + 0.2])
    labels = windows[np.round(points / STEP).astype(int) % len(windows)]
    speech = labels >= 0
    one_voice = ((labels[:, 1:4] == labels[:, 4:7]) & speech[:, 1:4]).mean(axis=1)
    starts, stops = (
        speech[:, 2] & (labels[:, 0] != labels[:, 2]),
        speech[:, 5] & (labels[:, 7] != labels[:, 5]),
    )
    odds = np.exp(SHARPNESS * (one_voice + 0.25 * starts + 0.25 * stops))
    # In the middle of a monologue every lag fits alike, and the cue says nothing.
    return np.asarray(np.log(odds / odds.mean(axis=1, keepdims=True)).sum(axis=0))


def _best_lags(blocks: Floats, near: Array) -> Ints:
    """Viterbi over each block's lag. One more state, the last, is for cues that fit no better than chance."""
    count = len(near)
    gains = np.column_stack([blocks - OFF_ZERO * ~near, np.full(len(blocks), -OFF_ZERO)])
    entry = np.append(np.where(near, GIVE_UP, JUMP), GIVE_UP)
    steps = np.arange(-MOST_DRIFT, MOST_DRIFT + 1)
    sources = np.vstack(
        [np.clip(np.arange(count)[:, None] + steps, 0, count - 1), np.full(len(steps), count)]
    )
    # A lag from the first cue on must cost no more than one that the cues drift into afterwards.
    drift = DRIFT * (np.abs(np.arange(count) - count // 2) - near.sum() // 2).clip(0)
    totals, back = gains[0] - np.append(np.minimum(drift, START_OFF), GIVE_UP), []
    for gain in gains[1:]:
        drifted = totals[sources] - DRIFT * np.abs(steps)
        best = np.arange(count + 1), drifted.argmax(axis=1)
        jumped = totals.max() - entry
        back.append(np.where(jumped > drifted[best], totals.argmax(), sources[best]))
        totals = np.maximum(jumped, drifted[best]) + gain
    return np.array(traced_back(totals, back))


def traced_back(totals: Floats, back: Sequence[Ints]) -> list[int]:
    """Viterbi's best path, from the last step's `totals` and each step's best predecessors."""
    path = [int(totals.argmax())]
    for pointers in reversed(back):
        path.append(int(pointers[path[-1]]))
    return path[::-1]
