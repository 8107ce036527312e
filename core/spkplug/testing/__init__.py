"""For plugin authors: a conformance kit, and makers of test data."""

from spkplug.contracts import ConformanceError
from spkplug.testing.conformance import Outcome, assert_conforms, check
from spkplug.testing.synthetic import make_audio, make_conversation, make_example, make_result

__all__ = [
    "ConformanceError",
    "Outcome",
    "assert_conforms",
    "check",
    "make_audio",
    "make_conversation",
    "make_example",
    "make_result",
]
