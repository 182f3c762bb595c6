"""The command line: a thin layer over the Python API.

Command modules import only click at the top, so that `--help` and completion are instant.
"""

import atexit
import errno
import gc
import io
import os
import re
import signal
import sys

import click

from foreflex.cli import device, labs, learn, live, results, settings, study, wifi
from foreflex_base.errors import ForeflexError
from foreflex_base.interrupts import ending_signals

UNWRITABLE = errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.EBADF


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="foreflex")
def foreflex() -> None:
    """A wheeled robot that learns to act before its reflexes fire. Start with `foreflex demo`."""


for module in (device, labs, learn, live, results, settings, study, wifi):
    for command in vars(module).values():
        if isinstance(command, click.Command):
            foreflex.add_command(command)


def main() -> None:
    _spare_the_processor()
    for number in ending_signals():
        signal.signal(number, signal.default_int_handler)
    sys.stderr = sys.stderr or io.StringIO()  # a launcher may have closed it
    if isinstance(sys.stdout, io.TextIOWrapper):  # a Windows pipe cannot hold every name
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        _mend_words()
        sys.exit(foreflex.main(prog_name="foreflex", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(2)
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "foreflex"
        sentence = re.sub(r"(?<![.?])\Z", ".", error.format_message().strip())
        _fail(f"{sentence} See `{command} --help`.", 2)
    except ForeflexError as error:
        _fail(str(error), 1)
    except OSError as error:
        if error.filename:
            _fail(f"{error.filename}: {error.strerror}; check the path", 1)
        if error.errno not in UNWRITABLE:  # click itself ends quietly on a closed pipe
            raise
        sys.stdout = io.StringIO()  # or Python tries the write again on leaving, and complains
        _fail(f"cannot write the output: {error.strerror}; make room, or send it elsewhere", 1)
    except click.Abort:
        _fail("interrupted", 130)


def _spare_the_processor() -> None:
    """Nearly all that imports make lasts to the end, so searching it for garbage is wasted."""
    gc.set_threshold(30_000)
    atexit.register(gc.freeze)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # or numpy starts a spinning thread a core


def _mend_words() -> None:
    """What a shell leaves behind: nothing for an unset variable, and the ~ in --log=~/a.mcap."""
    for at, word in enumerate(sys.argv[1:], 1):
        option, equals, value = word.partition("=") if word.startswith("--") else ("", "", word)
        if not value and (equals or not option):
            raise click.UsageError(f"The value after {option or sys.argv[at - 1]} is empty.")
        sys.argv[at] = option + equals + os.path.expanduser(value)  # noqa: PTH111 (not all are paths)


def _fail(message: str, status: int) -> None:
    click.echo(f"foreflex: {' '.join(message.split())}", err=True)
    sys.exit(status)
