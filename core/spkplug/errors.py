"""Errors that a user can act on. Each message names the file, the cause and the next step."""


class SpkplugError(Exception):
    """The command line prints these without a traceback."""


class UsageError(SpkplugError):
    """Options that do not fit together; exit status 2."""


class InputError(SpkplugError):
    """A file that cannot be read, or that is past a limit."""


class OutputError(SpkplugError):
    """A destination that cannot, or must not, be written."""


class ModelError(SpkplugError):
    """A model that is damaged, too new, or made for something else."""


class UnavailableError(SpkplugError):
    """A component lacks something that it needs, such as its pretrained networks."""


class PluginError(SpkplugError):
    """A plugin failed to load, or broke its contract."""


def described(error: BaseException) -> str:
    """For a message, where a plugin's own exception stands in for its traceback."""
    return f"{type(error).__name__}: {error}"
