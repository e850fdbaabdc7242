"""Which clips to annotate, what each is called in the output, and what yt-dlp knew of it."""

import json
import logging
import os
import re
import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from vidtext.core.errors import InputError
from vidtext.video.folders import UNMERGED_FORMAT, VIDEO_SUFFIXES, Kind, counted, is_video, walk

log = logging.getLogger(__name__)

ClipSource = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

MAX_LIST_BYTES = 1 << 30


class Clips(NamedTuple):
    """Each key is a path relative to `folder`, or an absolute one if a list names a clip outside it."""

    folder: Path
    keys: list[str]
    named: set[str]  # the keys that were given one by one, not found in a folder
    passed_over: Counter[Kind]


def gather(source: ClipSource) -> Clips:
    """From a folder, one clip, a text file of paths ("-" is standard input), or the paths themselves."""
    if not isinstance(source, str | os.PathLike):
        name, folder, paths = "the paths given", Path.cwd(), [os.fspath(path) for path in source]
    elif (name := os.fspath(source)) == "-":
        name, folder, paths = "standard input", Path.cwd(), _listed(sys.stdin.buffer.read(), name)
    elif (given := Path(source)).is_dir():
        folder, paths = given, ["."]
    elif not given.is_file():
        raise InputError(f"{name}: {'not a folder or a regular file' if given.exists() else 'no such folder or file'}")
    elif is_video(given):
        folder, paths = given.parent, [given.name]
    else:
        folder, paths = _read_list(given)
    folder = folder.resolve()
    found: set[str] = set()
    named: set[str] = set()
    passed_over: Counter[Kind] = Counter()
    for path in dict.fromkeys(folder / path for path in paths):
        if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir can raise)
            clips, others = walk(path)
            found.update(_key(clip, folder) for clip in clips)
            passed_over += others
        else:
            named.add(_key(path, folder))
    if not (found or named):
        raise InputError(f"{name}: no videos found" + (f". Passed over: {counted(passed_over)}" if passed_over else ""))
    return Clips(folder, sorted(found | named), named, passed_over)


def _key(clip: Path, folder: Path) -> str:
    if ".." in clip.parts:
        clip = Path(os.path.realpath(clip.parent), clip.name)
    return clip.as_posix().removeprefix(f"{folder.as_posix().rstrip('/')}/")


def _read_list(file: Path) -> tuple[Path, list[str]]:
    """Paths start from the list's folder or, if none is found from there, from the current one."""
    if file.stat().st_size > MAX_LIST_BYTES:
        raise InputError(f"{file}: too large for a list of paths; the limit is 1 GiB")
    paths = _listed(file.read_bytes(), str(file))
    for folder in (file.parent, Path.cwd()):
        if any(os.path.lexists(folder / path) for path in paths if not Path(path).is_absolute()):
            break
    else:
        folder = file.parent
    if paths and not any(os.path.lexists(folder / path) for path in paths):
        raise InputError(
            f"{file}: read as a list of local paths, one a line, but none exists (such as {paths[0][:80]!r})"
        )
    while paths and not (os.path.lexists(folder / paths[0]) or Path(paths[0]).suffix.lower() in VIDEO_SUFFIXES):
        log.warning("%s: taking %r for a title, since there is no such file", file, paths.pop(0))
    return folder, paths


def _listed(content: bytes, name: str) -> list[str]:
    if b"\0" in content:
        raise InputError(f"{name}: not a folder, a video, or a list of paths in UTF-8")
    text = content.decode("utf-8-sig", errors="surrogateescape")  # on Linux, a name need not be valid text
    lines = (line.strip() for line in re.split(r"[\r\n]", text))
    unquoted = (re.sub(r'^"(.*)"$', r"\1", line) for line in lines)  # as Windows' "Copy as path" gives them
    return [line for line in unquoted if line and not line.startswith("# ")]


class Origin(NamedTuple):
    video_id: str | None = None
    title: str | None = None
    warning: str | None = None


def read_origin(clip: Path) -> Origin:
    """From yt-dlp's NAME.info.json. A download that was not merged is called NAME.f137.mp4."""
    for stem in (clip.stem, UNMERGED_FORMAT.sub("", clip.stem), clip.name):
        if os.path.isfile(file := clip.with_name(f"{stem}.info.json")):  # noqa: PTH113 (the name may be too long)
            try:
                info = json.loads(file.read_bytes())
                return Origin(*(None if info.get(name) is None else str(info[name]) for name in ("id", "title")))
            except (OSError, ValueError, AttributeError, RecursionError):
                return Origin(warning=f"{file.name} cannot be read as yt-dlp's JSON, so there is no id or title")
    return Origin()
