"""For plugin authors: a conformance kit, and makers of test data."""

from spkplug.testing.synthetic import make_conversation, make_example, make_result

__all__ = ["make_conversation", "make_example", "make_result"]
