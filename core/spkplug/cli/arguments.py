"""The arguments that choose components, which several commands share."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace

from spkplug.components import Components
from spkplug.registry import Registry


def add_component_arguments(parser: ArgumentParser, several: bool = False) -> None:
    """With `several`, each kind may repeat, and goes to `extractors`, `labelers` or `resolvers`."""
    group = parser.add_argument_group(
        "components, for research", "`spkplug list` shows their names and options."
    )
    for kind, purpose in (
        ("extractor", "Diarize and embed speech with this extractor."),
        ("labeler", "Choose each segment's speaker with this labeler."),
        ("resolver", "Find names in the words with this resolver."),
    ):
        if several:
            help = f"{purpose} May repeat."
            group.add_argument(
                f"--{kind}", metavar="NAME", action="append", default=[], dest=f"{kind}s", help=help
            )
        else:
            group.add_argument(f"--{kind}", metavar="NAME", help=purpose)
    group.add_argument(
        "--template",
        metavar="NAME",
        action="append",
        default=[],
        help="Give the labeler this history template. May repeat.",
    )
    group.add_argument(
        "--set",
        metavar="KIND.OPTION=VALUE",
        action="append",
        default=[],
        type=_assignment,
        help="Set an option of a component. May repeat.",
    )


def components_from(arguments: Namespace, registry: Registry) -> Components:
    """What those arguments chose, with --model and --transcriber if the command has them."""
    return Components(
        extractor=getattr(arguments, "extractor", None),
        labeler=getattr(arguments, "labeler", None),
        templates=arguments.template,
        resolver=getattr(arguments, "resolver", None),
        transcriber=getattr(arguments, "transcriber", None),
        model=getattr(arguments, "model", None),
        options=dict(arguments.set),
        registry=registry,
    )


def _assignment(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals or "." not in key:
        raise ArgumentTypeError(f"expected KIND.OPTION=VALUE, such as labeler.beta_step=0.2, not {text!r}")
    return key.strip(), value
