"""What both resolvers share: a learned vocabulary, and a shipped model."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self, cast

import attrs

from spkplug import Candidate, Conversation, InputError, Model, ModelError, NamedConversation, NameResolver

# Every start imports the resolvers' classes, so the modules that do their work wait until use.
if TYPE_CHECKING:
    from spkplug_names.answers import Belief
    from spkplug_names.scene import Scene
    from spkplug_names.vocabulary import Vocabulary


@attrs.frozen(kw_only=True, slots=False)
class TextResolver(NameResolver):
    """Finds the names in a conversation, and leaves it to `beliefs` to weigh them."""

    needs_training = True

    @abstractmethod
    def beliefs(self, scene: Scene) -> Iterable[Belief]:
        """Called only for a scene with mentions."""

    def resolve(self, conversation: Conversation) -> dict[str, list[Candidate]]:
        from spkplug_names.answers import candidates_of

        scene = self._scene(conversation)
        return candidates_of(scene, self.beliefs(scene) if scene.mentions else ())

    def respellings(self, conversation: Conversation) -> dict[str, str]:
        from spkplug_names.advice import respellings_of

        return respellings_of(self._scene(conversation))

    def notice(self, conversation: Conversation) -> str | None:
        from spkplug_names.advice import why_nobody

        return why_nobody(self._scene(conversation), self.vocabulary.glosses)

    def _scene(self, conversation: Conversation) -> Scene:
        """A run asks for a conversation's names and then for its notice, so the last scene is kept."""
        from spkplug_names.scene import Scene

        scene = self._recent.get("scene")
        if scene is None or scene.conversation is not conversation:
            scene = self._recent["scene"] = Scene.read(conversation, self.vocabulary)
        return scene

    @cached_property
    def _recent(self) -> dict[str, Scene]:
        return {}

    @cached_property
    def vocabulary(self) -> Vocabulary:
        from spkplug_names.vocabulary import Vocabulary

        if "words" not in self.weights:
            raise ModelError(f"The resolver {self.name} is untrained. Load a model, or run `spkplug train`.")
        return Vocabulary(self.weights["words"], self.weights.get("glosses", False))

    def with_vocabulary(self, examples: Sequence[NamedConversation]) -> Self:
        """The first step of any `fit`. A model trained on English reads other languages by their gloss."""
        from spkplug_names.language import english, language_of
        from spkplug_names.text import tokens_of
        from spkplug_names.vocabulary import learn_words

        if not any(example.names for example in examples):
            raise InputError(
                "No transcript gives a speaker's name. Label the speakers with their true names."
            )
        texts = (
            (tokens_of(each.text) for each in example.conversation.segments[:40]) for example in examples
        )
        in_english = [
            each for each, text in zip(examples, texts, strict=True) if language_of(text) is english()
        ]
        glosses = 2 * len(in_english) > len(examples)
        return attrs.evolve(
            self, weights={"words": learn_words(in_english if glosses else examples), "glosses": glosses}
        )

    @classmethod
    def shipped_model(cls) -> Path | None:
        path = Path(__file__).parent / "models" / f"{cls.name}.zip"
        return path if path.exists() else None

    @classmethod
    def shipped(cls) -> Self:
        """The trained resolver that comes with spkplug."""
        if (path := cls.shipped_model()) is None:
            raise ModelError(f"The resolver {cls.name} has no shipped model. `spkplug train` makes one.")
        return cast(Self, Model.load(path).component)


def nothing_to_learn() -> InputError:
    return InputError(
        "No speaker's name is said in these transcripts, so there is nothing to learn from. "
        "Label the speakers with their names as they are spoken."
    )
