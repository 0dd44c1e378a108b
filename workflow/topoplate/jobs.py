"""A job's log, and the few lines of it that belong on the terminal."""

import os
import resource
import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path

from topoplate.errors import PROBLEM, UserError


@contextmanager
def job_log(path: str) -> Iterator[None]:
    """Send output to the log. A failure ends the log with one plain line, which the workflow repeats at its end."""
    start = time.monotonic()
    if opencv := sys.modules.get("cv2"):  # PyPI's build does not heed the limit that Snakemake sets
        opencv.setNumThreads(int(os.environ.get("OMP_NUM_THREADS", 1)))
    Path(path).write_bytes(b"")
    with Path(path).open("a", buffering=1, encoding="utf-8") as log, redirect_stdout(log), redirect_stderr(log):
        try:
            yield
        except UserError as error:
            print(f"{PROBLEM}{error}")
            sys.exit(1)
        except Exception as error:
            traceback.print_exc()
            print(f"{PROBLEM}{type(error).__name__}: {error} (the traceback is in {path})")
            sys.exit(1)
        usage = resource.getrusage(resource.RUSAGE_SELF)
        peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        processor = usage.ru_utime + usage.ru_stime
        print(f"Done in {time.monotonic() - start:.2f} s; {processor:.2f} s of processor; {peak:.0f} MB at most.")


def announce(log: str, *words: str) -> None:
    """Write to the terminal as well as to the log, from any of a job's processes."""
    print(*words, file=sys.__stderr__, flush=True)
    with Path(log).open("a", encoding="utf-8") as file:
        print(*words, file=file)


def problems_since(logs: Path, start: float) -> list[str]:
    """The distinct problems that jobs have logged since a time."""
    texts = (log.read_text(encoding="utf-8") for log in sorted(logs.rglob("*.log")) if log.stat().st_mtime >= start)
    return list(dict.fromkeys(text[text.index(PROBLEM) :].strip() for text in texts if PROBLEM in text))
