"""Turns a detector's name into a detector."""

import importlib
import inspect
import os
import runpy
import sys
from dataclasses import replace
from importlib.metadata import entry_points
from operator import attrgetter
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from vidtext.core.errors import DetectorError, InputError, ModelError, VidtextError
from vidtext.core.evidence import Detector
from vidtext.detection.settings import Settings
from vidtext.models.trained_file import detector_for

GROUP = "vidtext.detectors"
SUFFIX_GROUP = "vidtext.model_suffixes"  # a file suffix, with no dot: the detector that opens such files
TRAINABLE_GROUP = "vidtext.trainable_detectors"  # a kind of features: the detector that `vidtext train` fits
TRACKER_GROUP = "vidtext.trackers"


def find_detector(name: str) -> Any:
    """What an installed package registers under this name."""
    registered = entry_points(group=GROUP)
    if name not in registered.names:
        raise DetectorError(
            f"no detector is called {name!r}; give one of {', '.join(sorted(registered.names))}, "
            "MODULE:ATTR, or the path of a model"
        )
    return registered[name].load()


def find_tracker() -> Any:
    """The built-in one, for `--actors`."""
    return entry_points(group=TRACKER_GROUP)["default"].load()


def trainable_detector_name(features: str) -> str:
    """The name of the detector that learns activities from this kind of features."""
    if name := _declared_detector(TRAINABLE_GROUP, features):
        return name
    kinds = ", ".join(sorted(entry_points(group=TRAINABLE_GROUP).names))
    raise InputError(f"features is {features!r}; it must be one of {kinds}")


def build_detector(wanted: Detector | str | Path, settings: Settings) -> Detector:
    """From an object, a class, NAME, NAME:MODEL, MODULE:ATTR, FILE.py:ATTR or a model's path."""
    found: Any
    try:
        found, model = _locate(str(wanted)) if isinstance(wanted, str | Path) else (wanted, None)
        if isinstance(found, type) or (callable(found) and not hasattr(found, "detect")):
            takes_settings = "settings" in inspect.signature(found).parameters
            found = found(**({"settings": replace(settings, model=model)} if takes_settings else {}))
    except VidtextError:
        raise
    except Exception as error:  # a user's module may raise anything
        raise DetectorError(f"detector {name_of(wanted)} cannot be loaded: {type(error).__name__}: {error}") from error
    if not callable(getattr(found, "detect", None)):
        raise DetectorError(f"detector {name_of(wanted)} has no detect(frames) method")
    return found


def name_of(wanted: Any) -> str:
    if isinstance(wanted, str | Path):
        return str(wanted)
    return getattr(wanted, "__name__", type(wanted).__name__)


def _declared_detector(group: str, key: str) -> str | None:
    """The name of the detector that an entry point of another group points to. Nothing is imported."""
    targets = {entry.value for entry in entry_points(group=group, name=key)}
    return min((entry.name for entry in entry_points(group=GROUP) if entry.value in targets), default=None)


def _detector_for_file(model: Path) -> str:
    """The name of the detector that runs a model file."""
    if model.is_dir():
        raise DetectorError(f"{model}: is a folder, not a model file; name its detector too, as in NAME:{model}")
    if name := detector_for(model) or _declared_detector(SUFFIX_GROUP, model.suffix.lower().removeprefix(".")):
        return name
    suffixes = ", ".join(f".{suffix}" for suffix in sorted(entry_points(group=SUFFIX_GROUP).names))
    raise ModelError(f"{model}: not a model from `vidtext train`, or damaged; other models end in {suffixes}")


def _locate(text: str) -> tuple[Any, str | None]:
    """The class, function or object that the text names, and the model to give it."""
    name, colon, model = text.partition(":")
    if not text.strip():
        raise DetectorError("the detector's name is empty; give a name such as siglip, or the path of a model")
    if name in entry_points(group=GROUP).names:
        if colon and not model.strip():
            raise DetectorError(f"{text!r} names no model; give one after the colon, or just {name}")
        return find_detector(name), model or None
    if os.path.exists(text) and not text.endswith(".py"):  # noqa: PTH110 (Path.exists raises on an over-long name)
        return find_detector(_detector_for_file(Path(text))), text
    module, _, attribute = text.rpartition(":")
    if text.endswith(".py"):
        raise DetectorError(f"{text}: name the detector in it too, as in {text}:MyDetector")
    if not module or module + ":" == Path(text).drive:
        return find_detector(text), None
    # An installed command does not import from the current folder or a script's own, but users expect it to.
    folder = str(Path(module).resolve().parent) if module.endswith(".py") else ""
    if folder not in sys.path:
        sys.path.append(folder)
    loaded = SimpleNamespace(**runpy.run_path(module)) if module.endswith(".py") else importlib.import_module(module)
    if not hasattr(loaded, attribute.split(".")[0]):
        raise DetectorError(f"{module} has no {attribute}")
    found = attrgetter(attribute)(loaded)
    is_detect_function = inspect.isfunction(found) and "frames" in inspect.signature(found).parameters
    return SimpleNamespace(detect=found) if is_detect_function else found, None
