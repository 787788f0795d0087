"""Tell a refusal from a crash, and slow work from a hang."""

import contextlib
import dis
import signal
import traceback

from numba.core.compiler_lock import global_compiler_lock

import theory

REFUSALS = (theory.OutOfReach, ValueError, TypeError, OverflowError)


def is_ours(error):
    """Whether a `raise` statement of the product made it, rather than a library or Python itself."""
    last = error.__traceback__
    while last.tb_next:
        last = last.tb_next
    frame = last.tb_frame
    is_raise = dis.opname[frame.f_code.co_code[last.tb_lasti]] == "RAISE_VARARGS"
    return is_raise and frame.f_globals["__name__"].split(".")[0] in ("theory", "sim") and len(str(error)) > 15


class Hang(BaseException):
    """No `except Exception` swallows it."""


@contextlib.contextmanager
def time_limit(seconds):
    """In CPU time, so that a busy machine does not matter. Compilation and imports are not counted."""
    ticks = iter(range(int(4 * seconds)))

    def tick(_, frame):
        is_importing = any("importlib" in caller.f_code.co_filename for caller, _ in traceback.walk_stack(frame))
        if not is_importing and not global_compiler_lock.is_locked() and next(ticks, None) is None:
            raise Hang(f"no answer within {seconds} s")

    before = signal.signal(signal.SIGPROF, tick)
    signal.setitimer(signal.ITIMER_PROF, 0.25, 0.25)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, before)
