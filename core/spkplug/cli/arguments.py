"""The COMPONENTS arguments, which several commands share."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace

from spkplug.components import Components
from spkplug.registry import Registry


def add_component_arguments(parser: ArgumentParser, several: bool = False) -> None:
    """With `several`, --labeler and --resolver may repeat, and go to `labelers` and `resolvers`."""
    group = parser.add_argument_group("components", "`spkplug list` shows their names and options.")
    group.add_argument("--extractor", metavar="NAME", help="what turns audio into evidence")
    for kind, purpose in (("labeler", "what labels each segment"), ("resolver", "what finds names in text")):
        if several:
            group.add_argument(
                f"--{kind}", metavar="NAME", action="append", default=[], dest=f"{kind}s", help=purpose
            )
        else:
            group.add_argument(f"--{kind}", metavar="NAME", help=purpose)
    group.add_argument(
        "--template", metavar="NAME", action="append", default=[], help="a history template; may repeat"
    )
    group.add_argument(
        "--set",
        metavar="KIND.OPTION=VALUE",
        action="append",
        default=[],
        type=_assignment,
        help="set a component's option; may repeat",
    )


def components_from(arguments: Namespace, registry: Registry) -> Components:
    """What those arguments chose, with --model if the command has it."""
    return Components(
        extractor=arguments.extractor,
        labeler=getattr(arguments, "labeler", None),
        templates=arguments.template,
        resolver=getattr(arguments, "resolver", None),
        model=getattr(arguments, "model", None),
        options=dict(arguments.set),
        registry=registry,
    )


def _assignment(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals or "." not in key:
        raise ArgumentTypeError(f"expected KIND.OPTION=VALUE, such as labeler.beta_step=0.2, not {text!r}")
    return key.strip(), value
