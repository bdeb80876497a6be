"""Spreads files over processes. Workers only read, so a dead one can simply be tried again."""

import gc
import os
import signal
import sys
from collections import deque
from collections.abc import Iterator, Sequence

from sqlalias.project.job import Job, Result, Workbench, failed
from sqlalias.project.settings import Profile

Work = tuple[str, Profile]
WORTH_WORKERS = 150_000
"""Characters of input. Below this, starting processes costs more than it gains."""
BATCH_SIZE = 100_000
BATCHES_AHEAD = 4
WORTH_COLLECTING = 1000

_workbench: Workbench | None = None


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_all(
    workbench: Workbench, work: Sequence[Work], size: int, jobs: int | None
) -> Iterator[Result]:
    """Results in the order of the work."""
    gc.freeze()
    jobs = min(jobs or (core_count() if size > WORTH_WORKERS else 1), len(work))
    if jobs < 2:
        return (_run_one(workbench, *item) for item in work)
    files = max(1, min(len(work) * BATCH_SIZE // max(size, 1), len(work) // (jobs * 4), 500))
    return _in_parallel(
        workbench, deque(work[i : i + files] for i in range(0, len(work), files)), jobs
    )


def _run_one(workbench: Workbench, path: str, profile: Profile) -> Result:
    if gc.get_count()[0] > WORTH_COLLECTING:
        gc.collect(1)  # Between files every tree is garbage, and still in the processor's cache.
    try:
        return workbench.run(path, profile)
    except Exception as error:  # A fault of ours costs one file, which stays as it is.
        if os.environ.get("SQLALIAS_TRACEBACK"):
            raise
        message = f"sqlalias failed on this file ({type(error).__name__}), and left it as it is"
        return failed(
            path, "internal-error", message, "please report it, with SQLALIAS_TRACEBACK=1"
        )


def _start(job: Job | None, parent: int) -> None:
    import threading
    import time

    global _workbench
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    _workbench = Workbench(job) if job else _workbench

    def exit_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    threading.Thread(target=exit_with_parent, daemon=True).start()


def _run_batch(batch: Sequence[Work]) -> list[Result]:
    assert _workbench
    return [_run_one(_workbench, *item) for item in batch]


def _in_parallel(
    workbench: Workbench, batches: deque[Sequence[Work]], jobs: int
) -> Iterator[Result]:
    from concurrent.futures import Future, ProcessPoolExecutor
    from concurrent.futures.process import BrokenProcessPool
    from multiprocessing import get_context

    global _workbench
    _workbench, forks = workbench, sys.platform == "linux"
    arguments = (None if forks else workbench.job, os.getpid())
    suspects = 0
    while batches:
        pool = ProcessPoolExecutor(
            jobs, get_context("fork" if forks else "spawn"), _start, arguments
        )
        running: deque[Future[list[Result]]] = deque()
        try:
            while batches:
                # After a death, the files that were under way go alone, to find the one at fault.
                while len(running) < min(len(batches), 1 if suspects else jobs * BATCHES_AHEAD):
                    running.append(pool.submit(_run_batch, batches[len(running)]))
                results = running[0].result()
                running.popleft()
                batches.popleft()
                suspects = max(suspects - 1, 0)
                yield from results
        except BrokenProcessPool:
            if suspects:
                path, suspects = batches.popleft()[0][0], suspects - 1
                yield failed(
                    path, "unreadable", "the process that read this file died; it is left as it is"
                )
            else:
                files = [item for _ in range(max(len(running), 1)) for item in batches.popleft()]
                batches.extendleft([item] for item in reversed(files))
                suspects = len(files)
        finally:
            pool.shutdown(wait=not batches, cancel_futures=True)
