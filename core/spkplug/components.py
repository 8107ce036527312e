"""Choose the components of a run, from names, instances, options and models."""

import logging
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import attrs

from spkplug.base.component import Component, Trainable
from spkplug.base.extractor import Extractor
from spkplug.base.labeler import HistoryTemplate, Labeler
from spkplug.base.resolver import NameResolver
from spkplug.base.transcriber import Transcriber
from spkplug.errors import UnavailableError, UsageError
from spkplug.hookspec import KINDS
from spkplug.model import Model
from spkplug.registry import Registry, default_registry

log = logging.getLogger("spkplug")
C = TypeVar("C", bound=Component)
T = TypeVar("T", bound=Trainable)


@attrs.frozen(kw_only=True, slots=False)
class Components:
    """What the user chose. Each is a name, an instance, or None for the default.

    `options` has keys such as "labeler.beta_step". Nothing is loaded until it is asked for.
    """

    extractor: str | Extractor | None = None
    labeler: str | Labeler | None = None
    templates: Sequence[str | HistoryTemplate] = ()
    resolver: str | NameResolver | None = None
    transcriber: str | Transcriber | None = None
    model: Path | str | Model | None = None
    options: Mapping[str, Any] = attrs.field(factory=dict)
    registry: Registry = attrs.field(factory=default_registry, repr=False)

    def __attrs_post_init__(self) -> None:
        for key in self.options:
            if key.partition(".")[0] not in KINDS:
                raise UsageError(f"{key}: an option is KIND.OPTION, where KIND is one of {', '.join(KINDS)}.")

    def check(self) -> None:
        """Raise now for whatever the user chose that does not fit, even if the run would not need it."""
        kinds = {key.partition(".")[0] for key in self.options}
        trained = self.loaded and self.loaded.component.kind
        if self.labeler or self.templates or {"labeler", "template"} & {*kinds, trained}:
            self.create_labeler(self.create_extractor())
        elif self.extractor or "extractor" in kinds:
            self.create_extractor()
        if self.resolver or "resolver" in kinds:
            self.create_resolver()
        if self.transcriber or "transcriber" in kinds:
            self.create_transcriber()

    def default(self, kind: str) -> str:
        if name := self.registry.in_role(kind, "default"):
            return name
        raise UnavailableError(f"The default {kind} did not load; `spkplug list` says why.")

    def options_for(self, kind: str) -> dict[str, Any]:
        keys = (key.partition(".") for key in self.options)
        return {name: self.options[start + dot + name] for start, dot, name in keys if start == kind}

    def create_each(self, base: type[C], choices: Sequence[str | C]) -> tuple[C, ...]:
        """Several of one kind. Each takes the options that it has; one that none has is an error."""
        made = [self.registry.create(base, choice) for choice in choices]
        for name, value in self.options_for(base.kind).items():
            if not made:
                raise UsageError(f"{base.kind}.{name} is set, but no {base.kind} is in use.")
            for index in [i for i, each in enumerate(made) if name in each.options()] or [0]:
                made[index] = self.registry.create(base, made[index], {name: value})
        return tuple(made)

    def create_extractor(self) -> Extractor:
        """Not yet prepared."""
        choice = self.extractor
        if recorded := self.loaded and self.loaded.extractor:
            self._agree("extractor", self.extractor, recorded)
            choice = self.extractor if isinstance(self.extractor, Extractor) else recorded
        return self._create(Extractor, choice)

    def create_transcriber(self) -> Transcriber:
        """Not yet prepared."""
        return self._create(Transcriber, self.transcriber)

    def fallback(self, reason: Exception) -> "Components":
        """The same with the fallback extractor, unless the user asked for another: then raise `reason`."""
        asked = self.extractor or (self.loaded and self.loaded.extractor)
        if asked or not (name := self.registry.in_role("extractor", "fallback")):
            raise reason
        log.warning(f"Going on with the less accurate `{name}` extractor. {reason}")
        options = {key: value for key, value in self.options.items() if not key.startswith("extractor.")}
        return attrs.evolve(self, extractor=name, options=options)

    def untrained_labeler(self) -> Labeler:
        """The labeler with its options and templates, and no weights but those of a given instance."""
        labeler = self._create(Labeler, self.labeler)
        if self.templates and labeler.default_templates is None:
            raise UsageError(f"The labeler {labeler.name} takes no templates.")
        templates = self.templates or labeler.templates or labeler.default_templates or ()
        return attrs.evolve(labeler, templates=self.create_each(HistoryTemplate, templates))

    def create_labeler(self, extractor: Extractor) -> Labeler:
        """Ready to label: with the weights of `model`, its own, or those shipped for `extractor`."""
        if self.loaded and isinstance(self.loaded.component, Labeler):
            self._agree("labeler", self.labeler, self.loaded.component)
            return self._with_templates(self._trained(Labeler, self.labeler, self.loaded), self.loaded)
        default = self.registry.of_kind("labeler").get(self.registry.in_role("labeler", "default") or "")
        plain = self.registry.in_role("labeler", "fallback")
        if plain and self.labeler is None and not (default and default.shipped_model(extractor.family)):
            log.warning(
                f"No shipped model fits the extractor {extractor.name}, so its own decisions are used "
                f"(`{plain}`). `spkplug train` makes a model for it."
            )
            return attrs.evolve(self, labeler=plain).create_labeler(extractor)
        labeler = self.registry.create(Labeler, choice := self.labeler or self.default("labeler"))
        if not labeler.weights and (path := labeler.shipped_model(extractor.family)):
            model = Model.load(path, self.registry)
            return self._with_templates(self._trained(Labeler, choice, model), model)
        return _usable(self.untrained_labeler(), f" --extractor {extractor.name}")

    def untrained_resolver(self) -> NameResolver:
        return self._create(NameResolver, self.resolver)

    def create_resolver(self) -> NameResolver | None:
        """Ready to name speakers. None if none was chosen and the default is not installed."""
        if self.loaded and isinstance(self.loaded.component, NameResolver):
            self._agree("resolver", self.resolver, self.loaded.component)
            return self._trained(NameResolver, self.resolver, self.loaded)
        if not self.resolver_name:
            log.warning("No names are taken from words: `spkplug list` says why the resolver is missing.")
            return None
        resolver = self.untrained_resolver()
        if not resolver.weights and (path := resolver.shipped_model()):
            model = Model.load(path, self.registry)
            return self._trained(NameResolver, self.resolver or resolver.name, model)
        return _usable(resolver)

    @property
    def resolver_name(self) -> str | None:
        """That of `create_resolver()`, without loading a shipped model."""
        if self.loaded and isinstance(self.loaded.component, NameResolver):
            return self.loaded.component.name
        if self.resolver is None:
            return self.registry.in_role("resolver", "default")
        return self.resolver if isinstance(self.resolver, str) else self.resolver.name

    @cached_property
    def loaded(self) -> Model | None:
        """The user's `model`."""
        if self.model is None or isinstance(self.model, Model):
            return self.model
        given = (self.extractor, self.labeler, self.resolver, *self.templates)
        return Model.load(self.model, self.registry, [each for each in given if isinstance(each, Component)])

    def _create(self, base: type[C], choice: str | C | None) -> C:
        return self.registry.create(base, choice or self.default(base.kind), self.options_for(base.kind))

    def _trained(self, base: type[T], choice: str | T | None, model: Model) -> T:
        """`choice` with the model's weights. A name also takes its options; an instance keeps its own."""
        trained: Any = model.component
        inherited = trained.options() if isinstance(choice, str) else {}
        made = self.registry.create(base, choice or trained, inherited | self.options_for(base.kind))
        return attrs.evolve(made, weights=trained.weights)

    def _with_templates(self, labeler: Labeler, model: Model) -> Labeler:
        """Weights only mean something with the templates that they were trained on."""
        templates = getattr(model.component, "templates", ())
        # `train --template` adds to the usual ones, so naming some of the model's again changes nothing.
        given = {
            each if isinstance(each, str) else each.name: each for each in self.templates or labeler.templates
        }
        choices: dict[str, Any] = {each.name: each for each in templates}
        choices |= {name: each for name, each in given.items() if name not in choices or each != name}
        asked = self.create_each(HistoryTemplate, list(choices.values()))
        if [(each.name, each.options()) for each in asked] != [(t.name, t.options()) for t in templates]:
            raise UsageError(
                f"The {labeler.name} model was trained with other templates. "
                "Train one with yours (`spkplug train --template ...`) and give it with --model."
            )
        return attrs.evolve(labeler, templates=asked)

    def _agree(self, kind: str, choice: str | Component | None, recorded: Component) -> None:
        name = choice if choice is None or isinstance(choice, str) else choice.name
        if name not in (None, recorded.name):
            where = "The model" if isinstance(self.model, Model) else self.model
            raise UsageError(f"{where} was made for the {kind} {recorded.name}, not {name}. Drop --{kind}.")


def _usable(component: T, more_options: str = "") -> T:
    if component.needs_training and not component.weights:
        raise UsageError(
            f"The {component.kind} {component.name} has to be trained first: run `spkplug train CORPUS "
            f"--{component.kind} {component.name}{more_options} -o MODEL`, then give --model MODEL."
        )
    return component
