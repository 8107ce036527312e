"""What every name resolver must do. Each check takes one that `trained` returned."""

import attrs

from spkplug.base.resolver import Conversation, NamedConversation, NameResolver
from spkplug.contracts import expect
from spkplug.model import Model
from spkplug.result import Candidate, Segment
from spkplug.testing.expect import alike, expect_repeatable, expect_untouched, reloaded
from spkplug.testing.synthetic import make_conversation


def _examples() -> list[NamedConversation]:
    return [make_conversation(seed) for seed in range(1, 21)]


def trained(resolver: NameResolver) -> NameResolver:
    fitted = attrs.evolve(resolver, weights={}).fit(_examples())
    expect(
        isinstance(fitted, NameResolver), "`fit` must return a resolver: `attrs.evolve(self, weights=...)`."
    )
    return fitted


def _expect_valid(resolver: NameResolver, conversation: Conversation) -> None:
    speakers = {segment.speaker for segment in conversation.segments} - {None}
    for speaker, candidates in resolver.resolve(conversation).items():
        expect(speaker in speakers, f"`resolve` answers for {speaker!r}, who is not a speaker.")
        expect(all(isinstance(each, Candidate) for each in candidates), "`resolve` must give `Candidate`s.")
        confidences = [each.confidence for each in candidates]
        expect(all(0 <= each <= 1 for each in confidences), "Confidences must lie from 0 to 1.")
        expect(confidences == sorted(confidences, reverse=True), "The likeliest candidate must come first.")
        allowed = {*conversation.cast, *conversation.known.values()}
        expect(
            not conversation.cast or all(each.name in allowed for each in candidates),
            "With a `cast`, every candidate must be one of its names, as spelt there.",
        )


def typical_input(resolver: NameResolver) -> None:
    """Also without times, with a cue that nobody speaks, and with evidence from audio."""
    conversation = make_conversation().conversation
    untimed = tuple(attrs.evolve(each, start=None, end=None) for each in conversation.segments)
    _expect_valid(resolver, conversation)
    _expect_valid(resolver, Conversation(segments=(Segment(None, None, text="[music]"), *untimed)))
    scores = {"SPEAKER_00": {"Maria Lopez": -3.0}}
    _expect_valid(resolver, attrs.evolve(conversation, female={"SPEAKER_00": 1.0}, voice_scores=scores))


def empty_input(resolver: NameResolver) -> None:
    _expect_valid(resolver, Conversation(segments=()))
    _expect_valid(resolver, Conversation(segments=(Segment(0, 1, "SPEAKER_00", ""),)))


def one_segment(resolver: NameResolver) -> None:
    _expect_valid(resolver, Conversation(segments=make_conversation().conversation.segments[:1]))


def unseen_cast(resolver: NameResolver) -> None:
    _expect_valid(resolver, attrs.evolve(make_conversation().conversation, cast=("Zoë O'Neill", "Ngozi Eze")))


def determinism(resolver: NameResolver) -> None:
    expect_repeatable(resolver.resolve, make_conversation().conversation)
    expect(alike(trained(resolver).weights, resolver.weights), "`fit` must draw its randomness from `seed`.")


def untouched_inputs(resolver: NameResolver) -> None:
    known = attrs.evolve(make_conversation().conversation, known={"SPEAKER_00": "Ngozi Eze"})
    expect_untouched(resolver.resolve, known)
    expect_untouched(type(resolver).fit, resolver, _examples())


def save_and_load(resolver: NameResolver) -> None:
    loaded, conversation = reloaded(Model(resolver)).component, make_conversation().conversation
    expect(
        isinstance(loaded, NameResolver)
        and alike(loaded.resolve(conversation), resolver.resolve(conversation)),
        "A saved model names differently. Keep all that `fit` learns in `weights`.",
    )


CHECKS = (typical_input, empty_input, one_segment, unseen_cast, determinism, untouched_inputs, save_and_load)
