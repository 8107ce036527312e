"""The commands, each a thin layer over a function. Those are imported on use, to keep starts quick."""

import json
import logging
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from typing import Any

from spkplug import Command, Registry, UsageError, add_component_arguments, print_table, progress

log = logging.getLogger("spkplug")

LABELER_ONLY = {
    "labeler": "--labeler",
    "labelers": "--labeler",
    "template": "--template",
    "uem": "--uem",
    "collar": "--collar",
    "perfect_segmentation": "--perfect-segmentation",
    "no_default_templates": "--no-default-templates",
}


class EvalCommand(Command):
    """Score results against reference labels.

    It gives the identification (IER), diarization (DER) and Jaccard (JER) error rates.

    examples:
      spkplug eval reference.rttm result.json
      spkplug eval references/ out/ --voices voices/
      spkplug eval references/ ours/ theirs/ --collar 0.5 --metric der
    """

    name = "eval"

    def configure(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("reference", type=Path, help="This file or folder holds the true labels.")
        add(
            "hypotheses",
            type=Path,
            nargs="+",
            metavar="hypothesis",
            help="This file or folder holds one system's labels. Several systems are scored side by side.",
        )
        add(
            "--voices",
            type=Path,
            metavar="DIR",
            help="In the IER, count all who are not enrolled here as one.",
        )
        add(
            "--metric",
            choices=("ier", "der", "jer"),
            help="Compare several systems by this rate (default: ier, or der if a system has no names).",
        )
        _add_uem(parser)
        _add_scoring(parser)

    def run(self, arguments: Namespace, registry: Registry) -> int:
        from spkplug_lab.evaluation import evaluate, evaluate_systems

        scoring = _picked(arguments, "reference", "voices", "uem", "collar")
        scoring["registry"] = registry
        if len(arguments.hypotheses) == 1:
            _print(evaluate(hypothesis=arguments.hypotheses[0], **scoring), arguments)
        else:
            _print(evaluate_systems(**_picked(arguments, "hypotheses", "metric"), **scoring), arguments)
        return 0


class TrainCommand(Command):
    """Train a labeler or a name resolver on your own labels.

    examples:
      spkplug train episodes/ --voices voices/ -o show.model
      spkplug train out/ --voices voices/ -o show.model      (results that you have edited)
      spkplug train episodes/ --voices voices/ --template label-counts -o show.model
      spkplug train transcripts/ --resolver maxent -o names.model
    """

    name = "train"

    def configure(self, parser: ArgumentParser) -> None:
        _add_learning(parser, several=False)
        parser.add_argument(
            "-o", "--output", type=Path, metavar="MODEL", required=True, help="Write the model to this file."
        )

    def run(self, arguments: Namespace, registry: Registry) -> int:
        from spkplug_lab.naming import train_resolver
        from spkplug_lab.training import save_model, train
        from spkplug_outputs.outputs import Outputs

        Outputs(arguments.output, (), force=arguments.force).check(arguments.output)
        shared = _common(arguments, registry) | _picked(arguments, "extractor")
        if _for_resolvers(arguments, arguments.resolver, registry):
            model = train_resolver(resolver=arguments.resolver, **shared)
        else:
            model = train(labeler=arguments.labeler, **_for_labelers(arguments), **shared)
        save_model(model, arguments.output, arguments.force)
        log.info(f"Wrote {arguments.output}. Give it to `spkplug run` with --model.")
        return 0


class CompareCommand(Command):
    """Cross-validate labelers, templates, extractors or name resolvers, side by side.

    examples:
      spkplug compare episodes/ --voices voices/
      spkplug compare episodes/ --voices voices/ --labeler searn-easy-first --template label-counts
      spkplug compare episodes/ --voices voices/ --extractor neural --extractor gmm
      spkplug compare transcripts/ --resolver maxent --report pictures/
    """

    name = "compare"

    def configure(self, parser: ArgumentParser) -> None:
        _add_learning(parser, several=True)
        protocol = parser.add_mutually_exclusive_group()
        protocol.add_argument(
            "--folds",
            type=int,
            metavar="K",
            help="Use this many folds (default: one for each recording, up to 10; for resolvers, 5).",
        )
        protocol.add_argument(
            "--test", type=Path, metavar="CORPUS", help="Train once, and test on this corpus."
        )
        parser.add_argument(
            "--perfect-segmentation",
            action="store_true",
            help="Use the reference's turns as the segments, so that only the labels can be wrong.",
        )
        _add_scoring(parser)
        parser.add_argument(
            "--report",
            type=Path,
            metavar="DIR",
            help="Also write the figures and the papers' pictures to this folder. It needs spkplug[plots].",
        )

    def run(self, arguments: Namespace, registry: Registry) -> int:
        from spkplug_lab.comparison import compare
        from spkplug_lab.naming import compare_resolvers
        from spkplug_lab.report import check_report, write_report

        if arguments.report:
            check_report(arguments.report, arguments.force)
        shared = _common(arguments, registry) | _picked(arguments, "folds", "test")
        shared["curves"] = bool(arguments.report)
        if _for_resolvers(arguments, arguments.resolvers, registry):
            if len(arguments.extractors) > 1:
                raise UsageError(
                    "Resolvers are compared with one extractor at a time. Give --extractor once."
                )
            extractor = next(iter(arguments.extractors), None)
            comparison = compare_resolvers(resolvers=arguments.resolvers, extractor=extractor, **shared)
        else:
            own = _picked(arguments, "extractors", "labelers", "collar", "perfect_segmentation")
            comparison = compare(**own, **_for_labelers(arguments), **shared)
        _print(comparison, arguments)
        if arguments.report:
            write_report(comparison, arguments.report, arguments.force)
            log.info(f"The pictures are in {arguments.report}.")
        return 1 if comparison.failed else 0


class CheckCommand(Command):
    """Test that a plugin's component keeps its contract.

    examples:
      spkplug check viterbi
      spkplug check turn-taking
    """

    name = "check"

    def configure(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", help="This is the component to test, as `spkplug list` names it.")

    def run(self, arguments: Namespace, registry: Registry) -> int:
        from spkplug_lab.checking import check

        found = check(arguments.name, registry=registry)
        for title, outcomes in found.items():
            rows = [
                (each.check, "FAILED" if each.problem else "passed", each.problem or "") for each in outcomes
            ]
            print_table(title, ("Check", "Outcome", ""), rows)
        return 1 if any(each.problem for outcomes in found.values() for each in outcomes) else 0


def _add_uem(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--uem", type=Path, metavar="FILE", help="Use only the spans that this UEM file lists."
    )


def _add_scoring(parser: ArgumentParser) -> None:
    help = "Do not score this many seconds around each reference boundary, half on each side (default: 0)."
    parser.add_argument("--collar", type=float, default=0.0, metavar="S", help=help)
    parser.add_argument("--json", action="store_true", help="Print JSON in place of tables.")


def _add_learning(parser: ArgumentParser, several: bool) -> None:
    parser.add_argument(
        "corpus",
        type=Path,
        help="This folder holds media with same-stem labels, JSON results, or transcripts with true names.",
    )
    parser.add_argument(
        "--voices",
        type=Path,
        metavar="DIR",
        help="Enrol the people in this folder (default: take each voice from the other recordings).",
    )
    add_component_arguments(parser, several)
    parser.add_argument(
        "--no-default-templates", action="store_true", help="Use only the templates given with --template."
    )
    parser.add_argument(
        "--from-scratch", action="store_true", help="Start from zero, not from the shipped weights."
    )
    parser.add_argument(
        "--seed",
        type=_whole_number,
        default=0,
        metavar="N",
        help="Seed all random choices with this number (default: 0).",
    )
    _add_uem(parser)
    parser.add_argument(
        "--jobs",
        type=_whole_number,
        metavar="N",
        help="Use this many worker processes (default: one for each core).",
    )
    parser.add_argument("--force", action="store_true", help="Replace files that spkplug did not write.")


def _whole_number(text: str) -> int:
    if not text.isdecimal() or int(text) >= 1 << 31:
        raise ArgumentTypeError(f"expected a whole number below 2^31, not {text!r}")
    return int(text)


def _picked(arguments: Namespace, *names: str) -> dict[str, Any]:
    return {name: getattr(arguments, name) for name in names}


def _common(arguments: Namespace, registry: Registry) -> dict[str, Any]:
    from spkplug_media.workers import Workers

    workers = Workers(arguments.jobs, progress=progress)
    chosen = _picked(arguments, "corpus", "voices", "seed")
    return chosen | {"options": dict(arguments.set), "registry": registry, "workers": workers}


def _for_labelers(arguments: Namespace) -> dict[str, Any]:
    templates = {"templates": arguments.template, "default_templates": not arguments.no_default_templates}
    return templates | _picked(arguments, "uem", "from_scratch")


def _for_resolvers(arguments: Namespace, named: object, registry: Registry) -> bool:
    """Whether a resolver was asked for, or nothing was and the corpus has no audio."""
    from spkplug_lab.corpus import has_audio

    flags = [flag for name, flag in LABELER_ONLY.items() if getattr(arguments, name, None)]
    resolving = bool(named) or not (flags or has_audio(arguments.corpus, arguments.voices, registry))
    unused = ("labeler.", "template.", "format.") if resolving else ("resolver.", "format.")
    clashes = [f"--set {key}" for key, _ in arguments.set if key.startswith(unused)]
    clashes += flags if resolving else []
    if clashes:
        raise UsageError(
            f"{clashes[0]} does not apply to {'resolvers' if resolving else 'labelers'}. Drop it."
        )
    return resolving


def _print(found: Any, arguments: Namespace) -> None:
    if arguments.json:
        print(json.dumps(found.to_json(), indent=1, ensure_ascii=False))
    else:
        found.show()
