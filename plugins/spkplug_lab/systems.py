"""The labelers to train or compare: with their templates, and the weights that they start from."""

import logging
from collections.abc import Sequence

import attrs

from spkplug import Components, Extractor, HistoryTemplate, Labeler, Model, UnavailableError, UsageError
from spkplug_lab.table import numbered

log = logging.getLogger("spkplug")

PAPER_LABELERS = ("baseline", "svm", "crf", "searn-left-to-right", "searn-easy-first")


@attrs.frozen
class System:
    """A row of a comparison. It is measured `against` the row of that name, or else the first."""

    name: str
    labeler: Labeler
    against: str | None = None

    def under(self, extractor: str, first: str | None) -> "System":
        """As a row of that extractor. A labeler's own row is measured against its row under `first`."""
        against = f"{extractor}/{self.against}" if self.against else first and f"{first}/{self.name}"
        return System(f"{extractor}/{self.name}", self.labeler, against)


@attrs.frozen
class Start:
    """What training starts from: by default, a labeler's usual templates and its shipped weights."""

    components: Components
    extractor: Extractor
    default_templates: bool = True
    shipped_weights: bool = True

    def labelers(self, choices: Sequence[str | Labeler]) -> tuple[list[Labeler], tuple[HistoryTemplate, ...]]:
        """Each with its usual templates, and apart from them the templates that the user added."""
        labelers = [self._usual(each) for each in self.components.create_each(Labeler, choices)]
        if self.components.templates and all(each.default_templates is None for each in labelers):
            raise UsageError(f"The labeler {' or '.join(each.name for each in labelers)} takes no templates.")
        # All at once, since `--set template.X` is an error only if no template at all has the option.
        usual = [template for each in labelers for template in each.templates]
        made = iter(self.components.create_each(HistoryTemplate, [*usual, *self.components.templates]))
        labelers = [
            attrs.evolve(each, templates=tuple(next(made) for _ in each.templates)) for each in labelers
        ]
        return labelers, tuple(made)

    def shipped(self, labeler: Labeler) -> Labeler | None:
        """The labeler as it ships for this extractor, if it does and that is wanted."""
        path = labeler.shipped_model(self.extractor.family) if self.shipped_weights else None
        component = Model.load(path, self.components.registry).component if path else None
        return component if isinstance(component, Labeler) else None

    def _usual(self, labeler: Labeler) -> Labeler:
        shipped = None if labeler.weights else self.shipped(labeler)
        templates = labeler.templates
        if not templates and self.default_templates:
            installed = (
                self.components.registry.find("template", name)() for name in labeler.default_templates or ()
            )
            templates = shipped.templates if shipped else tuple(installed)
        return attrs.evolve(labeler, templates=templates, weights=(shipped or labeler).weights)


def with_templates(labeler: Labeler, added: Sequence[HistoryTemplate]) -> Labeler:
    """An added template takes the place of one with its name."""
    return attrs.evolve(
        labeler, templates=tuple({each.name: each for each in (*labeler.templates, *added)}.values())
    )


def systems_for(start: Start, choices: Sequence[str | Labeler]) -> list[System]:
    """With no `choices`, every installed labeler that can run here."""
    installed = start.components.registry.of_kind("labeler")
    everything = [name for name in dict.fromkeys((*PAPER_LABELERS, *sorted(installed))) if name in installed]
    labelers, added = start.labelers(choices or everything)
    systems: list[System] = []
    for name, labeler in zip(numbered([each.name for each in labelers]), labelers, strict=True):
        try:
            labeler.prepare()
        except UnavailableError as error:
            if choices:
                raise
            log.warning(f"Going on without {labeler.name}. {error}")
            continue
        systems.append(System(name, labeler))
        if labeler.default_templates is not None:
            systems += _variants(name, labeler, added)
    return systems


def _variants(name: str, labeler: Labeler, added: Sequence[HistoryTemplate]) -> list[System]:
    """A row with each new template, one with all of them, and a row without each that is already in."""
    new = [each for each in added if each not in labeler.templates]
    groups = [[each] for each in new] + [new] * (len(new) > 1)
    variants = {
        "+".join([name, *(each.name for each in group)]): with_templates(labeler, group) for group in groups
    }
    for template in (each for each in added if each in labeler.templates):
        rest = tuple(each for each in labeler.templates if each != template)
        variants[f"{name} without {template.name}"] = attrs.evolve(labeler, templates=rest)
    return [System(title, variant, name) for title, variant in variants.items()]
