"""Running one sandboxed job for each student, several at a time."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed

import psutil
from tqdm import tqdm

from bandits.engine import cores
from bandits.teaching.sandbox import ExecutionContext


def map_concurrently[Task, Result](
    function: Callable[[Task], Result],
    tasks: Sequence[Task],
    context: ExecutionContext,
    job_count: int | None,
) -> list[Result]:
    """Return the results in order. `job_count` defaults to the cores, within the memory."""
    max_job_count = int(psutil.virtual_memory().total) // (context.limits.megabytes * 2**20)
    with ThreadPoolExecutor(job_count or max(1, min(cores(), max_job_count))) as pool:
        try:
            futures = [pool.submit(function, task) for task in tasks]
            for future in tqdm(as_completed(futures), total=len(tasks), unit=" students"):
                future.result()
            return [future.result() for future in futures]
        finally:
            context.stop.set()
            pool.shutdown(cancel_futures=True)
