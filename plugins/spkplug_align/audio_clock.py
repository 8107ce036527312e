"""Lines keep their transcript's times. Whatever reads or plays their audio adds the lag that was found."""

from typing import TypeVar

import attrs

from spkplug import Result, Seconds, Segment, Word

LAG = "lag"
_Timed = TypeVar("_Timed", Segment, Word)


def lag_of(segment: Segment) -> Seconds:
    """The seconds to add to the line's times to reach its speech."""
    lag = segment.extra.get(LAG)
    return lag if isinstance(lag, int | float) and abs(lag) < 1e6 else 0.0


def with_lag(segment: Segment, lag: Seconds) -> Segment:
    if not lag and LAG not in segment.extra:
        return segment
    others = {key: value for key, value in segment.extra.items() if key != LAG}
    return attrs.evolve(segment, extra={**others, LAG: round(lag, 3)} if lag else others)


def shifted(item: _Timed, shift: Seconds) -> _Timed:
    start, end = (None if time is None else round(max(time + shift, 0), 3) for time in (item.start, item.end))
    return attrs.evolve(item, start=start, end=end)


def on_audio_clock(result: Result) -> Result:
    """The same lines in the same order, each at the time of its speech."""
    return attrs.evolve(result, segments=tuple(map(_at_its_speech, result.segments)))


def audio_time(result: Result, time: Seconds) -> Seconds:
    """Where in the audio a time of the transcript lies."""
    begun = (
        each for each in reversed(result.segments) if each.start is not None and each.start <= time + 1e-3
    )
    return max(time + next(map(lag_of, begun), 0.0), 0.0)


def _at_its_speech(segment: Segment) -> Segment:
    if not (lag := lag_of(segment)):
        return segment
    words = tuple(shifted(word, lag) for word in segment.words)
    return attrs.evolve(shifted(with_lag(segment, 0), lag), words=words)
