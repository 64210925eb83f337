"""Running jobs: in this process, on the local cores, or on a Dask cluster."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import groupby, islice

import loky
from loky.process_executor import ShutdownExecutorError

from isalab.diagnostics import InputError
from isalab.sim import Stopped
from isalab.studies.points import Job, Outcome, run_job

BATCH_JOBS = 64
BATCH_SECONDS = 0.5  # then a worker hands in what it has, for progress and the cache
POLL_SECONDS = 0.1
CONNECT_SECONDS = 10

Batch = list[tuple[int, Job]]  # with their numbers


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


def _run_some(jobs: list[Job], seconds: float) -> list[Outcome]:
    """The outcomes of the first few jobs. This is what a worker does."""
    outcomes: list[Outcome] = []
    deadline = time.monotonic() + seconds
    while len(outcomes) < len(jobs) and not (outcomes and time.monotonic() > deadline):
        outcomes.append(run_job(jobs[len(outcomes)]))
    return outcomes


def _batches(jobs: Iterator[tuple[int, Job]]) -> Iterator[Batch]:
    """Jobs of one program stay together, so that only one worker has to compile it."""
    for _, group in groupby(jobs, lambda each: each[1].workload_digest):
        while batch := list(islice(group, BATCH_JOBS)):
            yield batch


def _take(count: int, begun: deque[Batch], fresh: Iterator[Batch]) -> list[Batch]:
    """Work for some idle workers. When too few batches are left, they share the longest."""
    taken = [begun.popleft() for _ in range(min(count, len(begun)))]
    taken += islice(fresh, max(count - len(taken), 0))
    while 0 < len(taken) < count and len(longest := max(taken, key=len)) > 1:
        taken.append(longest[len(longest) // 2 :])
        del longest[len(longest) // 2 :]
    return taken


def run_all(
    jobs: Iterator[tuple[int, Job]], workers: Pool, stop: threading.Event | None
) -> Iterator[tuple[int, Job, Outcome, bool]]:
    """Each job's number and outcome, as they finish, and whether the outcome is worth keeping.

    When a local worker dies, every job in flight fails with it. Those are run again one at a time,
    so only the one that kills its worker is reported.
    """
    running: dict[Future[list[Outcome]], Batch] = {}
    begun: deque[Batch] = deque()
    suspects: deque[tuple[int, Job]] = deque()
    fresh, is_alone, room = _batches(jobs), False, workers.size()
    while True:
        if not running:
            is_alone = bool(suspects)
        if is_alone:
            ready = [] if running else [[suspects.popleft()]]
        else:
            ready = [] if suspects else _take(room - len(running), begun, fresh)
        for batch in ready:
            some = [job for _, job in batch]
            running[workers.executor().submit(_run_some, some, BATCH_SECONDS)] = batch
        if not running:
            return
        done, _ = wait(running, POLL_SECONDS, FIRST_COMPLETED)
        if stop and stop.is_set():
            raise Stopped("the sweep was stopped; run it again to go on from here")
        if not done:
            room = workers.size()
        for future in done:
            batch, error = running.pop(future), future.exception()
            if isinstance(error, InputError):
                raise error
            # Sweeps on other threads share the workers, and one that is stopped shuts them down.
            if isinstance(error, BrokenExecutor | ShutdownExecutorError) and not is_alone:
                suspects += batch
            elif error and len(batch) > 1:
                begun += ([each] for each in batch)  # to find the one that failed
            elif error:
                reason = str(error).strip().partition("\n")[0]
                yield *batch[0], Outcome(error=f"{type(error).__name__}: {reason}"), False
            else:
                outcomes = future.result()
                begun += [batch[len(outcomes) :]] if len(outcomes) < len(batch) else []
                for (number, job), outcome in zip(batch, outcomes, strict=False):
                    yield number, job, outcome, True
