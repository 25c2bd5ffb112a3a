"""Side-by-side timing, shared by the benchmarks."""

import math
import time
from collections.abc import Callable


def best_times(*jobs: Callable[[], object], rounds: int = 5) -> list[float]:
    """Each job's least wall time in seconds. They take turns, so that noise meets all alike."""
    best = [math.inf] * len(jobs)
    for _ in range(rounds):
        for position, job in enumerate(jobs):
            start = time.perf_counter()
            job()
            best[position] = min(best[position], time.perf_counter() - start)
    return best


def duration(seconds: float) -> str:
    for unit, size in (("s", 1.0), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds * 1e9:.3g} ns"


def report(work: str, ours: float, peer_name: str, peer: float, target: str = "") -> None:
    """Print one comparison. The ratio is the peer's time over ours: above 1, we are faster."""
    ratio = f"{peer / ours:,.0f}" if peer / ours >= 100 else f"{peer / ours:.2f}"
    goal = f"  (target {target})" if target else ""
    print(
        f"{work:<52}{duration(ours):>10} | {peer_name:<22}{duration(peer):>10} |{ratio:>9}×{goal}"
    )
