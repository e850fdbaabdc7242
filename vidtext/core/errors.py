"""The errors that a user can act on. Each message names the cause and, where there is one, the cure."""

import importlib
from types import ModuleType


class VidtextError(Exception):
    """The base of them all. The command line prints one as a single line, with no traceback."""


class VideoError(VidtextError):
    """A clip cannot be read."""


class DetectorError(VidtextError):
    """A detector cannot be loaded, raised, or gave invalid evidence."""


class ModelError(VidtextError):
    """A model or a knowledge folder is missing, damaged or of an unknown version."""


class InputError(VidtextError):
    """A corpus, label list, data set, annotation file or option is unusable."""


class Cancelled(VidtextError):
    """The event that a call was given as `cancel` was set."""


def require(module: str, *, extra: str) -> ModuleType:
    """Import a module that comes with one of the optional extras."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise VidtextError(f"this needs {error.name}: in the vidtext folder, run pip install '.[{extra}]'") from error
