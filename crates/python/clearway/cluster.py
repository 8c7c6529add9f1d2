"""Sweeps of queries and settings on a Dask cluster. They need the extra `clearway[dask]`."""

from __future__ import annotations

import functools
import hashlib
import itertools
import pickle
import threading
import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike, NDArray

from clearway._native import Plan, Planner
from clearway.errors import InputError, PlanError
from clearway.keywords import Settings

if TYPE_CHECKING:
    from distributed import Client, Future

Ends = Sequence[ArrayLike] | NDArray[Any]
Keep = Callable[[Plan | PlanError], Any]
# A variant's index, the index of the task's first query, and its results.
_Task = tuple[int, int, "Future[list[Any]]"]

# Enough tasks wait that no thread idles behind a slow one, and few enough to bound the memory.
_TASKS_A_THREAD = 8


def sweep(
    client: Client,
    planner: Planner,
    starts: Ends,
    goals: Ends,
    variants: Iterable[Settings] = ({},),
    *,
    keep: Keep | None = None,
    chunk_size: int = 250,
) -> Iterator[tuple[int, int, Any]]:
    """Plan every query under every variant of `planner`, on the workers of a Dask client.

    A variant is a dict of keywords for `Planner.replace`, which the workers apply. Each worker
    prepares the map once, and the work of one that dies is done again by another.

    Yields (variant's index, query's index, result) in that order, as the work is done, so memory
    does not grow with the sweep. A result is a Plan or a PlanError, or what `keep` makes of it on
    the worker. `chunk_size` is the number of queries in a task.
    """
    if len(starts) != len(goals):
        raise InputError(f"there are {len(starts)} starts but {len(goals)} goals; pair them")
    if chunk_size < 1:
        raise InputError(f"chunk_size is {chunk_size}; give 1 or more")
    packed = zlib.compress(pickle.dumps(planner), 1)

    def tasks() -> Iterator[_Task]:
        # Unlike scattered data, a task's result is made again if every copy of it is lost.
        site = client.submit(_Site, hashlib.sha256(packed).hexdigest(), packed, pure=False)
        for index, variant in enumerate(variants):
            settings = pickle.dumps(variant)
            for first in range(0, len(starts), chunk_size):
                rows = slice(first, first + chunk_size)
                # As bytes, the queries are not searched for futures one number at a time.
                ends = pickle.dumps((starts[rows], goals[rows]))
                yield index, first, client.submit(_solve, site, settings, ends, keep, pure=False)

    return _in_order(client, tasks())


def _in_order(client: Client, tasks: Iterator[_Task]) -> Iterator[tuple[int, int, Any]]:
    waiting: deque[_Task] = deque()
    while True:
        # Asked afresh, since a cluster may grow.
        capacity = _TASKS_A_THREAD * max(sum(client.nthreads().values()), 1)
        waiting.extend(itertools.islice(tasks, max(capacity - len(waiting), 0)))
        if not waiting:
            return
        oldest = [waiting.popleft() for _ in range(min(len(waiting), capacity // 2))]
        chunks = client.gather([future for _, _, future in oldest])
        for (variant, first, _), results in zip(oldest, chunks, strict=True):
            for query, result in enumerate(results, first):
                yield variant, query, result


@dataclass(frozen=True)
class _Site:
    """A pickled planner. The scheduler passes it on without preparing it."""

    digest: str
    packed: bytes = field(compare=False, repr=False)


_preparing = threading.Lock()


@functools.lru_cache(maxsize=2)
def _prepared(site: _Site) -> Planner:
    planner: Planner = pickle.loads(zlib.decompress(site.packed))
    return planner


@functools.lru_cache(maxsize=4)
def _varied(site: _Site, settings: bytes) -> Planner:
    variant = pickle.loads(settings)
    return _prepared(site).replace(**variant) if variant else _prepared(site)


def _solve(site: _Site, settings: bytes, ends: bytes, keep: Keep | None) -> list[Any]:
    # Without the lock, each of a worker's threads would prepare the map for itself.
    with _preparing:
        planner = _varied(site, settings)
    starts, goals = pickle.loads(ends)
    results = planner.plan_batch(starts, goals, threads=1)
    return results if keep is None else [keep(result) for result in results]
