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
    """Score results against reference labels."""

    name = "eval"

    def configure(self, parser: ArgumentParser) -> None:
        parser.add_argument("reference", type=Path, help="the true labels: a file, or a folder of them")
        parser.add_argument("hypothesis", type=Path, help="the labels to score; folders are paired by stem")
        parser.add_argument(
            "--voices", type=Path, metavar="DIR", help="count all who are not here as one label"
        )
        _add_uem(parser)
        _add_scoring(parser)

    def run(self, arguments: Namespace, registry: Registry) -> int:
        from spkplug_lab.evaluation import evaluate

        scoring = _picked(arguments, "voices", "uem", "collar")
        _print(evaluate(arguments.reference, arguments.hypothesis, registry=registry, **scoring), arguments)
        return 0


class TrainCommand(Command):
    """Train a labeler or a name resolver on your own labels."""

    name = "train"

    def configure(self, parser: ArgumentParser) -> None:
        _add_learning(parser, several=False)
        parser.add_argument(
            "-o", "--output", type=Path, metavar="MODEL", required=True, help="the file to write"
        )

    def run(self, arguments: Namespace, registry: Registry) -> int:
        from spkplug_lab.naming import train_resolver
        from spkplug_lab.training import save_model, train
        from spkplug_outputs.outputs import Outputs

        Outputs(arguments.output, (), force=arguments.force).check(arguments.output)
        if _for_resolvers(arguments, arguments.resolver):
            model = train_resolver(resolver=arguments.resolver, **_common(arguments, registry))
        else:
            model = train(
                labeler=arguments.labeler, **_for_labelers(arguments), **_common(arguments, registry)
            )
        save_model(model, arguments.output, arguments.force)
        log.info(f"Wrote {arguments.output}. Give it to `spkplug run` with --model.")
        return 0


class CompareCommand(Command):
    """Cross-validate labelers, templates or name resolvers, side by side."""

    name = "compare"

    def configure(self, parser: ArgumentParser) -> None:
        _add_learning(parser, several=True)
        protocol = parser.add_mutually_exclusive_group()
        protocol.add_argument(
            "--folds", type=int, metavar="K", help="default: one an episode, up to 10; 5 for resolvers"
        )
        protocol.add_argument(
            "--test", type=Path, metavar="CORPUS", help="train once, and test on this corpus"
        )
        parser.add_argument(
            "--perfect-segmentation", action="store_true", help="label the reference's own turns"
        )
        _add_scoring(parser)
        parser.add_argument("--report", type=Path, metavar="DIR", help="also draw the papers' pictures there")

    def run(self, arguments: Namespace, registry: Registry) -> int:
        from spkplug_lab.comparison import compare
        from spkplug_lab.naming import compare_resolvers
        from spkplug_lab.report import check_report, write_report

        if arguments.report:
            check_report(arguments.report, arguments.force)
        shared = _common(arguments, registry) | _picked(arguments, "folds", "test")
        shared["curves"] = bool(arguments.report)
        if _for_resolvers(arguments, arguments.resolvers):
            comparison = compare_resolvers(resolvers=arguments.resolvers, **shared)
        else:
            own = _picked(arguments, "labelers", "collar", "perfect_segmentation")
            comparison = compare(**own, **_for_labelers(arguments), **shared)
        _print(comparison, arguments)
        if arguments.report:
            write_report(comparison, arguments.report, arguments.force)
            log.info(f"The pictures are in {arguments.report}.")
        return 1 if comparison.failed else 0


class CheckCommand(Command):
    """Test that a plugin's component keeps its contract."""

    name = "check"

    def configure(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", help="an extractor, labeler, template, resolver or format")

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
    parser.add_argument("--uem", type=Path, metavar="FILE", help="use only the spans that this file lists")


def _add_scoring(parser: ArgumentParser) -> None:
    help = "ignore this total width, half on each side, at each reference boundary"
    parser.add_argument("--collar", type=float, default=0.0, metavar="S", help=help)
    parser.add_argument("--json", action="store_true", help="print JSON in place of tables")


def _add_learning(parser: ArgumentParser, several: bool) -> None:
    parser.add_argument(
        "corpus", type=Path, help="media with same-stem labels, or transcripts with true names"
    )
    parser.add_argument("--voices", type=Path, metavar="DIR", help="default: the episodes enrol each other")
    add_component_arguments(parser, several)
    parser.add_argument("--no-default-templates", action="store_true", help="use only those of --template")
    parser.add_argument("--from-scratch", action="store_true", help="do not start from the shipped weights")
    parser.add_argument("--seed", type=_whole_number, default=0, metavar="N", help="for all random choices")
    _add_uem(parser)
    parser.add_argument(
        "--jobs", type=_whole_number, metavar="N", help="worker processes; default: one a core"
    )
    parser.add_argument("--force", action="store_true", help="replace files that spkplug did not write")


def _whole_number(text: str) -> int:
    if not text.isdecimal() or int(text) >= 1 << 31:
        raise ArgumentTypeError(f"expected a whole number below 2^31, not {text!r}")
    return int(text)


def _picked(arguments: Namespace, *names: str) -> dict[str, Any]:
    return {name: getattr(arguments, name) for name in names}


def _common(arguments: Namespace, registry: Registry) -> dict[str, Any]:
    from spkplug_media.workers import Workers

    workers = Workers(arguments.jobs, progress=progress)
    chosen = _picked(arguments, "corpus", "voices", "extractor", "seed")
    return chosen | {"options": dict(arguments.set), "registry": registry, "workers": workers}


def _for_labelers(arguments: Namespace) -> dict[str, Any]:
    templates = {"templates": arguments.template, "default_templates": not arguments.no_default_templates}
    return templates | _picked(arguments, "uem", "from_scratch")


def _for_resolvers(arguments: Namespace, named: object) -> bool:
    """A resolver was asked for, or nothing was and the corpus has no media."""
    from spkplug_lab.corpus import media_in

    flags = [flag for name, flag in LABELER_ONLY.items() if getattr(arguments, name, None)]
    resolving = bool(named) or not (flags or media_in(arguments.corpus, arguments.voices))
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
