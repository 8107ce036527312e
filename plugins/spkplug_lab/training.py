"""Train a labeler on a labelled corpus, and save the model."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from spkplug import (
    Components,
    Extractor,
    HistoryTemplate,
    InputError,
    Labeler,
    Model,
    Registry,
    default_registry,
)
from spkplug_lab.corpus import load_episodes, ready_extractor, separate_voices, sources_in
from spkplug_lab.fine_tuning import fine_tune, fitted
from spkplug_lab.systems import PAPER_LABELERS, Start, with_templates
from spkplug_media.workers import Workers
from spkplug_outputs.outputs import Outputs


def train(
    corpus: Path | str,
    *,
    voices: Path | str | None = None,
    extractor: str | Extractor | None = None,
    labeler: str | Labeler | None = None,
    templates: Sequence[str | HistoryTemplate] = (),
    options: Mapping[str, Any] | None = None,
    seed: int = 0,
    uem: Path | str | None = None,
    default_templates: bool = True,
    from_scratch: bool = False,
    registry: Registry | None = None,
    workers: Workers | None = None,
) -> Model:
    """Train a labeler on media with same-stem labels. `templates` are added to its usual ones."""
    registry, workers = registry or default_registry(), workers or Workers()
    components = Components(
        extractor=extractor, templates=templates, options=options or {}, registry=registry
    )
    library = separate_voices(voices, [Path(corpus)])
    sources = sources_in(Path(corpus), library, uem, registry)
    extractor = ready_extractor(components)
    start = Start(components, extractor, default_templates, not from_scratch)
    (usual,), added = start.labelers([labeler or PAPER_LABELERS[-1]])
    usual.prepare()
    examples = [episode.example for episode in load_episodes(sources, library, extractor, registry, workers)]
    if not any(example.known.any() for example in examples):
        raise InputError(f"{corpus}: the labels match no speech in the audio. Check their times.")
    chosen = with_templates(usual, added)
    if default_templates and (shipped := start.shipped(usual)):
        return Model(fine_tune(chosen, shipped, examples, seed, workers), extractor)
    return Model(fitted(chosen, [examples], seed, workers)[0], extractor)


def save_model(model: Model, path: Path, force: bool = False) -> None:
    """Like any output, it replaces only a file that spkplug wrote."""
    with TemporaryDirectory() as folder:
        model.save(Path(folder, "model"))
        Outputs(path, (), force=force).save(path, Path(folder, "model").read_bytes())
