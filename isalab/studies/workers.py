"""Running jobs: in this process, on the local cores, or on a Dask cluster."""

import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice

import loky
from loky.process_executor import ShutdownExecutorError

from isalab.diagnostics import InputError
from isalab.studies.points import Job, Outcome, run_job

JOBS_AHEAD = 4  # for each worker: enough to keep it busy, and few enough to bound memory
POLL_SECONDS = 0.1
CONNECT_SECONDS = 10


@dataclass(frozen=True)
class Pool:
    executor: Callable[[], Executor]  # asked each time, since a crash replaces the local one
    size: Callable[[], int]  # a cluster grows and shrinks


@contextmanager
def pool(scheduler: str | None, workers: int | None) -> Iterator[Pool]:
    if scheduler is not None:
        with _cluster(scheduler) as cluster:
            yield cluster
        return
    count = loky.cpu_count() if workers is None else workers
    if count < 1:
        raise InputError(f"error: a sweep needs at least one worker, not {count}")
    try:
        # loky's workers need no `if __name__` guard, and stay warm for the next sweep.
        yield Pool(lambda: loky.get_reusable_executor(count, timeout=60), lambda: count)
    except BaseException:
        loky.get_reusable_executor(count, timeout=60).shutdown(kill_workers=True)
        raise


@contextmanager
def _cluster(address: str) -> Iterator[Pool]:
    from distributed import Client

    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"error: no Dask scheduler answers at {address}: {error}") from None
    with client:
        executor = client.get_executor(pure=False)
        yield Pool(lambda: executor, lambda: max(sum(client.nthreads().values()), 1))


class Stopped(Exception):
    """The sweep was stopped. What it had measured is in the cache."""


def run_all(
    jobs: Iterator[tuple[int, Job]], workers: Pool, stop: threading.Event | None
) -> Iterator[tuple[int, Job, Outcome, bool]]:
    """Each job's number and outcome, as they finish, and whether the outcome is worth keeping.

    When a local worker dies, every job in flight fails with it. Those are run again one at a time,
    so only the one that kills its worker is reported.
    """
    running: dict[Future[Outcome], tuple[int, Job]] = {}
    suspects: deque[tuple[int, Job]] = deque()
    is_alone, room = False, JOBS_AHEAD * workers.size()
    while True:
        if not running:
            is_alone = bool(suspects)
        if is_alone:
            ready = [] if running else [suspects.popleft()]
        else:
            ready = [] if suspects else list(islice(jobs, max(room - len(running), 0)))
        for number, job in ready:
            running[workers.executor().submit(run_job, job)] = number, job
        if not running:
            return
        done, _ = wait(running, POLL_SECONDS, FIRST_COMPLETED)
        if stop and stop.is_set():
            raise Stopped("the sweep was stopped; run it again to go on from here")
        if not done:
            room = JOBS_AHEAD * workers.size()
        for future in done:
            number, job = running.pop(future)
            error = future.exception()
            if isinstance(error, InputError):
                raise error
            # Sweeps on other threads share the workers, and one that is stopped shuts them down.
            if isinstance(error, BrokenExecutor | ShutdownExecutorError) and not is_alone:
                suspects.append((number, job))
            elif error:
                reason = str(error).strip().partition("\n")[0]
                yield number, job, Outcome(error=f"{type(error).__name__}: {reason}"), False
            else:
                yield number, job, future.result(), True
