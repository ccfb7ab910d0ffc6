"""Examining files on several cores, when there is enough work to pay for that."""

import gc
import os
import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from codemend.project.engine import Engine, Outcome
from codemend.project.files import ProjectFiles
from codemend.project.project import Project
from codemend.project.signals import leave_interrupts_to_parent, uninterrupted
from codemend.source.syntax import SourceError

BYTES_A_WORKER = 400_000
"""Less code than this is checked sooner than a worker starts and loads its packs."""
MOST_WORKERS = 8
BATCH_BYTES = 250_000

_engine: Engine
"""In a worker, the engine that it was started with."""


def can_fork() -> bool:
    """Whether workers can start as copies of this process. Others import the program's main module again."""
    return sys.platform == "linux" and threading.active_count() == 1


def examine_all(
    engine: Engine, sizes: Mapping[Path, int], fix: bool, note: Callable[[str], None]
) -> Iterator[tuple[Path, Outcome]]:
    """Yield each file's outcome as it comes."""
    paths, jobs = list(sizes), engine.project.settings.jobs
    workers = min(jobs or min(_cores(), MOST_WORKERS, sum(sizes.values()) // BYTES_A_WORKER), len(paths))
    if workers < 2:
        yield from ((path, engine.examine(path, fix)) for path in paths)
        return
    left = dict.fromkeys(paths)
    batches = list(_batches(sizes, min(BATCH_BYTES, sum(sizes.values()) // (workers * 4))))
    # After a worker dies, the rest go to one worker a file at a time, so that a file which kills it can be named.
    careful = False
    while left:
        try:
            for path, outcome in _pooled(engine, batches, workers, fix):
                del left[path]
                yield path, outcome
        except (OSError, NotImplementedError):
            # Some systems allow no processes or semaphores.
            yield from ((path, engine.examine(path, fix)) for path in left)
            return
        if left and careful:
            del left[path := next(iter(left))]
            reason = "a worker died while reading it, perhaps for lack of memory; split or exclude it"
            yield path, Outcome(errors=(SourceError(path, reason),))
        elif left:
            note("A worker died, so its files were checked again.")
        careful, workers, batches = True, 1, [[path] for path in left]


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _batches(sizes: Mapping[Path, int], limit: int) -> Iterator[list[Path]]:
    """Group neighbours, which tend to import the same files."""
    batch, total = [], 0
    for path, size in sizes.items():
        batch.append(path)
        if (total := total + size) >= limit:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def _pooled(engine: Engine, batches: list[list[Path]], workers: int, fix: bool) -> Iterator[tuple[Path, Outcome]]:
    """Yield outcomes in order, and stop early if a worker dies."""
    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    context = multiprocessing.get_context("fork" if can_fork() else "spawn")
    if context.get_start_method() == "fork":
        engine.warm_up()
    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(workers, context, _start, (_Parcel(engine),))
    try:
        with uninterrupted():
            futures = [pool.submit(_examine, batch, fix) for batch in batches]
        for batch, future in zip(batches, futures, strict=True):
            yield from zip(batch, future.result(), strict=True)
    except BrokenProcessPool:
        pass
    except BaseException:
        # Workers write nothing, so there is no need to let them finish.
        for worker in set(multiprocessing.active_children()) - others:
            worker.kill()
        raise
    finally:
        pool.shutdown()


class _Parcel:
    """An engine on its way to a worker: inherited as it is by a copy of this process, else built anew."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine

    def __reduce__(self) -> tuple[Any, ...]:
        project, files = self.engine.project, self.engine.files
        return _rebuild, (
            project.root,
            project.options,
            self.engine.libraries,
            files.mentions.paths,
            files.contents.held,
        )


def _rebuild(
    root: Path, options: dict[str, Any], libraries: Sequence[str], paths: list[Path], held: dict[Path, bytes]
) -> _Parcel:
    project = Project(root, options)
    files = ProjectFiles(project)
    files.include(paths, whole_project=True)
    for path, data in held.items():
        files.hold(path, data)
    return _Parcel(Engine(project, files, libraries))


def _start(parcel: _Parcel) -> None:
    global _engine
    _engine = parcel.engine
    leave_interrupts_to_parent()
    gc.disable()
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    import multiprocessing

    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _examine(batch: list[Path], fix: bool) -> list[Outcome]:
    return [_engine.examine(path, fix) for path in batch]
