"""How well a transcript's times fit the speech that was heard, and each speaker's clean spans."""

import attrs
import numpy as np

from spkplug.arrays import Array, Floats, Ints, Seconds
from spkplug.dialogue import is_speech
from spkplug.result import Result
from spkplug.spans import true_runs

STEP: Seconds = 0.02
SILENCE, SEVERAL = -1, -2
# Cues are judged this many at a time: enough to tell fit from chance, few enough to find a cut scene.
BLOCK = 40
LAGS = np.arange(-480, 481) / 4
NEAR_LAGS = LAGS[np.abs(LAGS) <= 0.5]
# Skill runs from 0, the fit of cues placed at random, to 1, where each cue holds one voice and no silence.
POOR_SKILL, GOOD_SKILL, CLEARLY_BETTER = 0.15, 0.5, 0.3
SHORTEST_SPAN: Seconds = 0.25


@attrs.frozen
class Fit:
    """For each segment, the seconds to add to reach its speech, and whether it seems to have none."""

    lags: Floats
    lost: Array
    notices: tuple[str, ...]


def fit_of(transcript: Result, heard: Result) -> Fit:
    """`heard` holds the audio's own speaker turns."""
    lags, lost = np.zeros(len(transcript.segments)), np.zeros(len(transcript.segments), bool)
    found = [
        (number, s.start, s.end)
        for number, s in enumerate(transcript.segments)
        if s.start is not None and s.end is not None and s.end > s.start and (not s.text or is_speech(s.text))
    ]
    if not found:
        untimed = transcript.segments and all(segment.start is None for segment in transcript.segments)
        return Fit(lags, lost, ("The transcript has no times to match with the speech.",) * bool(untimed))
    rows, cues = np.array(found)[:, 0].astype(int), np.array(found)[:, 1:]
    voice = _owners(heard.turns(), _length(heard), alone=False)[0]
    for block in np.array_split(np.arange(len(cues)), max(len(cues) // BLOCK, 1)):
        lags[rows[block]], lost[rows[block]] = _judge(cues[block], voice)
    notices = []
    if lags.any():
        typical = float(np.median(lags[lags != 0]))
        notices.append(
            f"The cues do not fit the speech: {np.count_nonzero(lags)} of {len(cues)} come about "
            f"{abs(typical):.1f} s {'early' if typical > 0 else 'late'}, as with subtitles from another cut. "
            "Speakers were matched allowing for that; the cues keep their times."
        )
    if lost.any():
        notices.append(
            f"The cues do not fit the speech: {lost.sum()} of {len(cues)} follow neither its pauses nor its "
            "voices, so their speakers are unreliable. Is the transcript from another cut or recording?"
        )
    if late := int((cues[:, 0] + lags[rows] > _length(heard) + 1).sum()):
        notices.append(f"The cues do not fit the recording: {late} of {len(cues)} start after its end.")
    return Fit(lags, lost, tuple(notices))


def fit_notices(transcript: Result, heard: Result) -> tuple[str, ...]:
    """What to tell the user if the transcript's times do not fit the audio's turns."""
    return fit_of(transcript, heard).notices


def speaker_spans(transcript: Result, heard: Result) -> dict[str, Floats]:
    """[spans, 2] by the transcript's speaker id, where it and the audio agree that one person speaks.

    Only the voice that is heard most under a speaker counts, so a diarizer's slips stay out of a voiceprint.
    """
    fit = fit_of(transcript, heard)
    turns = []
    for segment, lag, lost in zip(transcript.segments, fit.lags.tolist(), fit.lost, strict=True):
        if (
            segment.start is None
            or segment.end is None
            or lost
            or (segment.text and not is_speech(segment.text))
        ):
            continue
        if segment.speaker is not None:
            turns.append((segment.start + lag, segment.end + lag, segment.speaker))
        turns += [
            (word.start + lag, word.end + lag, word.speaker)
            for word in segment.words
            if word.start is not None and word.end is not None and word.speaker not in (None, segment.speaker)
            if word.speaker is not None
        ]
    writer, ids = _owners(turns, _length(heard), alone=True)
    voice = _owners(heard.turns(), _length(heard), alone=True)[0]
    spans = {}
    for number, id in enumerate(ids):
        theirs = (writer == number) & (voice >= 0)
        if theirs.any():
            runs = true_runs(theirs & (voice == np.bincount(voice[theirs]).argmax())) * STEP
            if len(runs := runs[runs[:, 1] - runs[:, 0] >= SHORTEST_SPAN]):
                spans[id] = runs
    return spans


def _length(heard: Result) -> Seconds:
    return heard.duration or max((end for _, end, _ in heard.turns()), default=0.0)


def _owners(
    turns: list[tuple[Seconds, Seconds, str]], length: Seconds, alone: bool
) -> tuple[Ints, list[str]]:
    """Who speaks in each frame, as an index into the ids. In overlap, `SEVERAL` or the longer turn's."""
    owners = np.full(round(length / STEP) + 1, SILENCE, np.int32)
    numbers: dict[str, int] = {}
    for start, end, speaker in sorted(turns, key=lambda turn: turn[1] - turn[0]):
        number = numbers.setdefault(speaker, len(numbers))
        frames = owners[max(round(start / STEP), 0) : max(round(end / STEP), 0)]
        frames[:] = np.where((frames == SILENCE) | (frames == number), number, SEVERAL) if alone else number
    return owners, list(numbers)


def _judge(cues: Floats, voice: Ints) -> tuple[Seconds, bool]:
    """The lag at which these cues fit, and whether they fit at none."""
    points = cues[:, :1] + (cues[:, 1:] - cues[:, :1]) * np.linspace(0.05, 0.85, 8)

    def heard_at(lags: Floats, wrap: bool = False) -> Ints:
        """[lags, cues, points]"""
        frames = ((points + lags[:, None, None]) / STEP).astype(int)
        heard = voice[frames % len(voice)]
        return heard if wrap else np.where((frames >= 0) & (frames < len(voice)), heard, SILENCE)

    def one_voice(heard: Ints) -> Floats:
        """By lag, how often the first half of a cue has speech, and the second the same voice."""
        return np.asarray(
            ((heard[..., :4] == heard[..., 4:]) & (heard[..., :4] != SILENCE)).mean(axis=(1, 2))
        )

    near = heard_at(NEAR_LAGS)
    silent = bool((near == SILENCE).mean() > 0.7)
    # Lags that push the cues off the recording would make chance look worse than it is.
    chance = float(np.median(one_voice(heard_at(LAGS[::24], wrap=True))))
    if chance > 0.8 or len(cues) < BLOCK // 4:  # One voice that never stops, or too few cues to tell.
        return 0.0, silent
    now = (one_voice(near).max() - chance) / (1 - chance)
    luck = np.sqrt(BLOCK / len(cues))  # The fewer the cues, the better some wrong lag will fit.
    needed = max(now + CLEARLY_BETTER * luck, GOOD_SKILL * luck)
    if needed < 1:
        skills = (one_voice(heard_at(LAGS)) - chance) / (1 - chance)
        if skills.max() > needed:
            return float(LAGS[skills.argmax()]), False
    return 0.0, silent or bool(now < POOR_SKILL and len(cues) >= BLOCK // 2)
