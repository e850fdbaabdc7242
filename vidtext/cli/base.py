"""What all commands share: lazy loading, one-line errors, and where text goes."""

import atexit
import gc
import importlib
import json
import logging
import os
import re
import signal
import sys
from contextlib import redirect_stdout
from typing import Any

import click

from vidtext.core.errors import VidtextError
from vidtext.core.streams import Results, guard_streams

# These unwind on SIGTERM, to remove what they were writing. The others stop at once, even inside a stuck library.
CLEAN_UP_ON_SIGTERM = ("export", "report", "train", "mine")


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        warn(record.getMessage())


class LazyGroup(click.Group):
    """Imports only the module of the command that runs. Each module calls its command `command`."""

    def __init__(self, *args: Any, modules: dict[str, str], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.modules = modules

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.modules)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return importlib.import_module(self.modules[cmd_name]).command if cmd_name in self.modules else None

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        if args[0] in CLEAN_UP_ON_SIGTERM:
            signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
        return super().resolve_command(ctx, args)

    def main(self, *args: Any, **kwargs: Any) -> Any:
        guard_streams()
        # Else its idle threads spin, and starve the models. It must be set before NumPy is imported.
        os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
        gc.set_threshold(100_000)  # loading makes objects by the hundred thousand, and no garbage
        atexit.register(gc.freeze)  # nor need they be gone through on the way out
        logging.getLogger("vidtext").handlers = logging.getLogger("vidtext_detectors").handlers = [_Warnings()]
        try:
            return super().main(*args, **kwargs)  # which ends quietly on a closed pipe
        except VidtextError as error:
            warn(f"error: {error}")
        except OSError as error:
            warn(f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}")
        sys.exit(1)


class ClipCommand(click.Command):
    """Keeps detectors' prints out of the results, and takes a file whose name starts with a dash as a file."""

    def invoke(self, ctx: click.Context) -> Any:
        with redirect_stdout(sys.stderr):
            return super().invoke(ctx)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Move the clips, in their order, behind a "--", where click takes nothing for an option."""
        known = [parameter for parameter in self.get_params(ctx) if isinstance(parameter, click.Option)]
        takes_value = {name: not option.is_flag for option in known for name in option.opts}
        options, clips, rest = list[str](), list[str](), iter(args)
        for arg in rest:
            if arg == "--":
                clips += rest
            elif takes_value.get(arg):
                if (value := next(rest, None)) is None:
                    return super().parse_args(ctx, [*options, arg])  # click reports the missing value
                options += [arg, value]
            elif arg in takes_value or (arg.startswith("-") and arg != "-" and not os.path.lexists(arg)):
                options.append(arg)
            else:
                clips.append(arg)
        return super().parse_args(ctx, [*options, "--", *clips])


def printable(text: str) -> str:
    """Escape control characters and undecodable bytes, so that a file name cannot drive the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", lambda match: ascii(match[0])[1:-1], text)


def warn(message: str) -> None:
    click.echo(f"vidtext: {printable(message)}", err=True)


def print_result(text: str | bytes, *, end_line: bool = True) -> None:
    """To the true stdout, even while a detector's own prints are being sent to stderr."""
    stdout: Any = Results(sys.__stdout__)
    click.echo(text, file=stdout, nl=end_line)


def print_json(record: Any) -> None:
    print_result(json.dumps(record))
