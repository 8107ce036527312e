import types

import attrs
import numpy as np
import pytest

from spkplug import (
    HistoryTemplate,
    Labeler,
    Labeling,
    PluginError,
    Registry,
    UsageError,
    hookimpl,
    option,
    registry,
)
from spkplug.contracts import checked_labeling
from spkplug.testing import make_example
from spkplug_searn import EasyFirst


@attrs.frozen(kw_only=True, slots=False)
class Fixed(Labeler):
    name = "fixed"

    rate: float = option(0.5, "A rate.", validator=attrs.validators.le(1))
    loud: bool = option(False, "A switch.")
    sizes: tuple[int, ...] = option((1,), "Some sizes.")

    def label(self, observations):
        return Labeling(observations.decision, np.ones(len(observations)))


class Undecorated(Fixed):
    name = "undecorated"

    power: float = option(1.0, "An exponent.")


def plugin(classes, hook="spkplug_labelers"):
    module = types.ModuleType("plugin")
    setattr(module, hook, hookimpl(lambda: classes))
    return lambda: module


def exits():
    raise SystemExit("no licence")


@pytest.mark.parametrize(
    ("load", "cause"),
    [
        (lambda: __import__("no_such_module"), "no_such_module"),
        (exits, "no licence"),
        (plugin([], "spkplug_labellers"), "spkplug_labellers"),
        (plugin([Fixed()]), "subclasses of Labeler"),
        (plugin([type("Abstract", (Labeler,), {"name": "abstract"})]), "abstract"),
        (plugin([type("Nameless", (Labeler,), {})]), "needs a `name`"),
        (plugin([Undecorated]), "Undecorated declares options, so it needs `@attrs.frozen("),
        (plugin([type("Good", (Fixed,), {"name": "good"}), type("Clash", (Fixed,), {})]), "already has"),
    ],
)
def test_a_broken_plugin_adds_nothing_and_breaks_nothing(load, cause):
    found = Registry()
    found.add("fine", plugin([Fixed]))
    found.add("faulty", load)
    assert found.of_kind("labeler") == {"fixed": Fixed} and cause in found.broken["faulty"]
    with pytest.raises(PluginError, match="faulty"):
        found.create(Labeler, "missing")


def test_shipped_plugins_load_through_entry_points(monkeypatch):
    loaded = Registry.load()
    assert not loaded.broken
    assert {"neural", "gmm"} <= set(loaded.of_kind("extractor")) and {"ngram", "maxent"} <= set(
        loaded.of_kind("resolver")
    )
    assert {"baseline", "svm", "crf", "searn-left-to-right", "searn-easy-first"} <= set(
        loaded.of_kind("labeler")
    )
    monkeypatch.setattr(registry, "entry_points", lambda group: [])
    assert Registry.load() == Registry()


def test_options_are_read_as_their_types():
    made = Registry().create(Labeler, Fixed(), {"rate": "1e-1", "loud": "True", "sizes": "2, 3"})
    assert made.options() == {"rate": 0.1, "loud": True, "sizes": (2, 3)}


def test_a_float_option_with_a_whole_default_takes_a_fraction():
    @attrs.frozen(kw_only=True, slots=False)
    class Powered(Fixed):
        power: float = option(1, "An exponent.")
        powers: tuple[float, ...] = option((1, 2), "Some exponents.")

    made = Registry().create(Labeler, Powered(), {"power": "0.5", "powers": "0.5,3"})
    assert (made.power, made.powers) == (0.5, (0.5, 3))


@pytest.mark.parametrize(
    "options", [{"rate": "2"}, {"rate": "nan"}, {"loud": "2"}, {"sizes": "a"}, {"weights": "1"}]
)
def test_a_bad_option_is_named(options):
    with pytest.raises(UsageError, match=f"fixed.*{next(iter(options))}"):
        Registry().create(Labeler, Fixed(), options)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (lambda: Labeling(np.zeros(2, int), np.ones(3)), "shape"),
        (lambda: Labeling(np.full(3, 5), np.ones(3)), "from 0 to 4"),
        (lambda: Labeling(np.zeros(3), np.ones(3)), "integers"),
        (lambda: Labeling(np.zeros(3, int), np.full(3, np.nan)), "not finite"),
        (lambda: None, "must return a `Labeling`"),
        (lambda: 1 / 0, "ZeroDivisionError"),
    ],
)
def test_a_labeler_that_breaks_its_contract_is_named(answer, cause):
    faulty = type("Faulty", (Fixed,), {"label": lambda self, observations: answer()})()
    with pytest.raises(PluginError, match=f"labeler fixed.*{cause}"):
        checked_labeling(faulty, make_example(3).observations)


def test_a_templates_exception_is_blamed_on_the_template():
    faulty = type("Faulty", (HistoryTemplate,), {"name": "faulty", "features": lambda *_: 1 / 0})()
    labeler = EasyFirst(templates=(faulty,), iterations=1)
    example = make_example(20)
    with pytest.raises(PluginError, match=r"^The template faulty.*ZeroDivisionError"):
        labeler.fit([example])
    trained = attrs.evolve(attrs.evolve(labeler, templates=()).fit([example]), templates=(faulty,))
    with pytest.raises(PluginError, match=r"^The template faulty.*ZeroDivisionError"):
        checked_labeling(trained, example.observations)
