"""The entry point: finds the command, and turns every expected failure into one message."""

import logging
import os
import signal
import sys
import threading
import time
from importlib import import_module
from typing import NoReturn

import click

from cnseg.app.jobs import COMMANDS, job_type, summary
from cnseg.app.terminal import printable
from cnseg.model import __version__
from cnseg.model.errors import CnsegError, suggestion

BAD_INPUT = 2
INTERRUPTED = 130
_SECONDS_TO_END = 0.5
OTHER_COMMANDS = {"run": "config", "schema": "config", "methods": "method", "plugin": "method"}
"""Each is `NAME_command` in one of the modules `*_commands`."""

logger = logging.getLogger("cnseg")


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*COMMANDS, *OTHER_COMMANDS]

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        others = [(n, self.get_command(ctx, n).get_short_help_str(100)) for n in OTHER_COMMANDS]
        with formatter.section("Commands"):
            formatter.write_dl([*((name, summary(name)) for name in COMMANDS), *others])

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name in COMMANDS:
            from cnseg.app.job_command import JobCommand

            return JobCommand(job_type(cmd_name))
        if cmd_name in OTHER_COMMANDS:
            module = import_module(f"cnseg.app.{OTHER_COMMANDS[cmd_name]}_commands")
            return getattr(module, f"{cmd_name}_command")
        hint = suggestion(cmd_name, self.list_commands(ctx))
        raise CnsegError(f"unknown command '{cmd_name}'. {hint}")


@click.group(
    cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(__version__, prog_name="cnseg")
@click.option("--debug", is_flag=True, help="Show the whole traceback of each error.")
def cli(debug: bool) -> None:
    """Find DNA copy-number changes in log-ratio profiles, and compare the methods that do."""
    logger.setLevel(logging.DEBUG if debug else logging.INFO)


def run(arguments: list[str]) -> int:
    """Run one command and return its exit status."""
    notices, level = _Notices(), logger.level
    logger.addHandler(notices)
    try:
        return int(cli.main(arguments, "cnseg", standalone_mode=False) or 0)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return BAD_INPUT
    except click.ClickException as error:
        return _complain(error.format_message())
    except CnsegError as error:
        return _complain(str(error))
    except OSError as error:
        cause = error.strerror or str(error)
        return _complain(f"{error.filename}: {cause}" if error.filename else cause)
    except (KeyboardInterrupt, click.Abort):
        print("cnseg: interrupted", file=sys.stderr)
        return INTERRUPTED
    finally:
        logger.removeHandler(notices)
        logger.setLevel(level)


def _complain(message: str) -> int:
    logger.debug("the error came from here:", exc_info=True)
    print(f"cnseg: error: {printable(message)}", file=sys.stderr)
    return BAD_INPUT


class _Notices(logging.Handler):
    """Prints each notice once, however many samples give rise to it."""

    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (text := self.format(record)) not in self._said:
            self._said.add(text)
            print(f"cnseg: {printable(text)}", file=sys.stderr)


def _threads_end() -> bool:
    """Whether they do so within a moment."""
    deadline = time.monotonic() + _SECONDS_TO_END
    others = [t for t in threading.enumerate() if not t.daemon and t is not threading.main_thread()]
    for thread in others:
        thread.join(max(deadline - time.monotonic(), 0))
    return not any(thread.is_alive() for thread in others)


def main() -> NoReturn:
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # a batch scheduler's time limit
    status = run(sys.argv[1:])
    if status == INTERRUPTED and not _threads_end():
        os._exit(status)  # a normal exit would wait for the kernels that are still running
    sys.exit(status)
