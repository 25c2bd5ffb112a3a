"""The work on one chunk of trials, wherever it runs."""

import time
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._exact import pvalue
from .._options import PlannedOrdering
from .._posterior_test import posterior_pvalue
from .outcomes import Counts, Trial, draw, tabulate

# Outcomes whose p-values are kept from chunk to chunk: about 25 MB at most.
_REMEMBERED = 2**17


@dataclass(frozen=True)
class Settings:
    """Everything but the trial that decides what a chunk yields."""

    n_trials: int
    chunk_size: int
    seed: int
    vectorized: bool
    tests: list[PlannedOrdering]
    alpha: list[float]

    @property
    def n_chunks(self) -> int:
        return -(-self.n_trials // self.chunk_size)

    def trials_in(self, start: int, stop: int) -> int:
        """The number of trials in chunks `start` to `stop` - 1. The last chunk may be short."""
        return min(stop * self.chunk_size, self.n_trials) - start * self.chunk_size


class Chunk(NamedTuple):
    number: int
    rejections: Counts  # [test, alpha]
    seconds: float


@dataclass(eq=False)
class Job:
    trial: Trial
    settings: Settings
    _known: dict[bytes, bytes] = field(default_factory=dict, init=False)

    def __getstate__(self) -> dict[str, Any]:
        return vars(replace(self))  # the remembered p-values stay behind

    def run(self, number: int) -> Chunk:
        start = time.perf_counter()
        settings = self.settings
        stream = np.random.PCG64(np.random.SeedSequence(settings.seed, spawn_key=(number,)))
        size = settings.trials_in(number, number + 1)
        counts = draw(self.trial, np.random.Generator(stream), size, settings.vectorized)
        outcomes, frequencies = tabulate(counts, size)
        pvalues = self._recall(outcomes)
        rejections = np.stack([frequencies @ (pvalues <= level) for level in settings.alpha], 1)
        return Chunk(number, rejections, time.perf_counter() - start)

    def _recall(self, outcomes: Counts) -> NDArray[np.float64]:
        """p-values [outcome, test]. Most outcomes recur in every chunk and are tested once."""
        keys = _rows_as_bytes(outcomes)
        rows = [self._known.get(key, b"") for key in keys]
        if new := [position for position, row in enumerate(rows) if not row]:
            pvalues = _pvalues(outcomes[new], self.settings.tests)
            for position, row in zip(new, _rows_as_bytes(pvalues), strict=True):
                rows[position] = row
            room = max(_REMEMBERED - len(self._known), 0)
            self._known.update({keys[position]: rows[position] for position in new[:room]})
        return np.frombuffer(b"".join(rows)).reshape(len(rows), -1)


def _rows_as_bytes(matrix: NDArray[Any]) -> list[bytes]:
    rows: list[bytes] = np.ascontiguousarray(matrix).view(f"V{matrix[0].nbytes}").ravel().tolist()
    return rows


def _pvalues(outcomes: Counts, tests: list[PlannedOrdering]) -> NDArray[np.float64]:
    tp, n_pos, tn, n_neg = outcomes.T
    try:
        columns = [
            posterior_pvalue(tp, n_pos, tn, n_neg)
            if test == "posterior"
            else pvalue(tp, n_pos, tn, n_neg, ordering=test)
            for test in tests
        ]
    except ValueError as error:
        reason = str(error).partition(" at index")[0]  # which numbers outcomes, not trials
        raise ValueError(f"trial returned counts that cannot be tested: {reason}") from None
    return np.stack(columns, axis=1)
