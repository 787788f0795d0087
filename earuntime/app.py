"""The list of commands, and how failures become one line and an exit status."""

import gc
import sys
from typing import NoReturn

import typer

from earuntime.commands import bound, check, exact, optimize, rates, simulate, sweep, verify

app = typer.Typer(
    help="""Exact runtimes of evolutionary algorithms, confirmed by fast simulation.

    Exit status: 0 done, 1 a check failed, 2 bad input or out of reach.""",
    epilog="Example: earuntime check 'EA(1/(i+1))' 'LeadingOnes(100)'",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
app.command()(exact.exact)
app.command()(simulate.simulate)
app.command()(check.check)
app.command()(bound.bound)
app.command()(rates.rates)
app.command()(optimize.optimize)
app.command()(verify.verify)
app.command()(sweep.sweep)


def run(arguments: list[str]) -> int:
    """The exit status of one command."""
    try:
        return int(app(arguments or ["--help"], prog_name="earuntime", standalone_mode=False) or 0)
    except typer.TyperException as error:
        message = error.format_message()
    except MemoryError:
        message = "the memory ran out; use a smaller size"
    except Exception as error:
        from theory import OutOfReach

        if not isinstance(error, ValueError | TypeError | OverflowError | OSError | OutOfReach):
            raise
        message = str(error)
    print("error:", " ".join(message.split()), file=sys.stderr)
    return 2


def main() -> NoReturn:
    # Results hold Greek letters, which not every terminal or pipe can take.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    status = run(sys.argv[1:])
    # Collecting sympy's objects at exit would take a tenth of a second.
    gc.freeze()
    sys.exit(status)
