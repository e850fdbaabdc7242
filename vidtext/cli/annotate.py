"""`vidtext annotate`: a folder of clips to JSON Lines, CSV and captions."""

import shutil
import sys
import time
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from vidtext.cli.base import warn
from vidtext.cli.options import describe_options

if TYPE_CHECKING:
    from vidtext.collection.annotate.run import Run

_FILE = click.Path(path_type=Path, readable=False)
_BLANK = "with nothing to see"
_LOG_INTERVAL_SECONDS = 30  # between progress lines, when they go to a file


@click.command()
@click.argument("clips", metavar="DIR")
@click.option(
    "-o", "--output", type=_FILE, required=True, metavar="FILE", help="JSON Lines to write, or to go on with."
)
@click.option("--csv", "csv_file", type=_FILE, metavar="FILE", help="Also write a table for spreadsheets.")
@click.option(
    "--captions",
    "captions_folder",
    type=_FILE,
    metavar="FOLDER",
    help="Also write a .txt for each clip. Give DIR to put them beside the clips.",
)
@click.option("--redo", is_flag=True, help="Describe again the clips whose records are from another release.")
@click.option("--workers", type=click.IntRange(min=1), metavar="N", help="Clips at once.  [default: one a core]")
@click.option("--ray", metavar="ADDRESS", help="Run on the Ray cluster at HOST:PORT, or auto.")
@click.option(
    "--timeout",
    "timeout_seconds",
    type=float,
    metavar="S",
    help="Give up on a clip after this long without progress.  [default: 120]",
)
@describe_options
def command(
    clips: str,
    output: Path,
    csv_file: Path | None,
    captions_folder: Path | None,
    setup: dict[str, Any],
    request: dict[str, Any],
    **running: Any,
) -> None:
    """Describe every video under DIR. Run it again to go on after a stop.

    DIR may also be a text file with one path a line, or - to read such a list from standard input.
    """
    from vidtext.collection.annotate.run import Run
    from vidtext.collection.export import captions, clip_table
    from vidtext.core.files import is_stream
    from vidtext.video.folders import counted

    if is_stream(output):
        raise click.BadParameter("resuming needs a file; `describe --json` prints records", param_hint="-o")
    if output.suffix.lower() == ".csv" and not csv_file:  # resuming needs the JSON Lines all the same
        output, csv_file = output.with_suffix(".jsonl"), output
    started = time.monotonic()
    given = {name: value for name, value in running.items() if value is not None}
    run = Run(clips, output, **given, **setup, **request)
    exports = [(export, target) for export, target in ((clip_table, csv_file), (captions, captions_folder)) if target]
    for export, target in exports:
        export.check(output, target)
    counts: Counter[str] = Counter()
    try:
        with run:
            counts["done before"] = run.total - len(run.waiting)
            _work(run, counts)
            written = [str(output), *(export.write(output, target) for export, target in exports)]
    except KeyboardInterrupt:
        warn(f"stopped after {counts.total()} of {run.total} clips; the same command will go on")
        sys.exit(130)
    others = f". Passed over: {counted(run.clips.passed_over)}" if run.clips.passed_over else ""
    warn(f"{_summary(counts, time.monotonic() - started)}{others}. See {', '.join(written)}")
    sys.exit(1 if counts["failed"] else 0)


def _work(run: "Run", counts: Counter[str]) -> None:
    from tqdm import tqdm

    on_terminal = sys.stderr.isatty()
    started = next_log = time.monotonic()
    style: dict[str, Any] = {"initial": counts.total(), "unit": "clip"}
    columns, rows = shutil.get_terminal_size()  # tqdm draws nothing on a terminal that reports no size
    hidden = not (on_terminal and run.waiting)
    with tqdm(**style, total=run.total, ncols=columns - 1, nrows=rows, smoothing=0, disable=hidden) as bar:
        for annotation in run:
            notes = [f"warning: {annotation.path}: {warning}" for warning in annotation.warnings]
            for note in notes + ([f"error: {annotation.error}"] if annotation.error else []):
                bar.clear()
                warn(note)
                bar.refresh()
            counts["failed" if annotation.error else "described" if annotation.sentence else _BLANK] += 1
            bar.total = run.total
            bar.update()
            if not on_terminal and (now := time.monotonic()) >= next_log:
                next_log = now + _LOG_INTERVAL_SECONDS
                warn(tqdm.format_meter(counts.total(), run.total, elapsed=now - started, ascii=True, **style))


def _summary(counts: Counter[str], seconds: float) -> str:
    kinds = ("described", _BLANK, "done before", "failed")
    parts = ", ".join(f"{counts[kind]} {kind}" for kind in kinds if counts[kind])
    total, done_now = counts.total(), counts.total() - counts["done before"]
    rate = f" ({done_now / seconds:.2f} clips/s)" if done_now else ""
    return f"{total} clip{'s' * (total != 1)} in {seconds:.1f} s{rate}: {parts}"
