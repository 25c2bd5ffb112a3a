"""The finished part of a run, in space that does not grow with the number of trials."""

from collections.abc import Iterator
from dataclasses import dataclass

from .chunks import Chunk, Settings
from .outcomes import Counts


@dataclass(frozen=True, eq=False)
class Tally:
    """Immutable, so that an interrupt cannot leave a chunk half counted."""

    finished: list[tuple[int, int]]  # ascending ranges [start, stop) of chunk numbers
    rejections: Counts  # [test, alpha], summed over those chunks

    def plus(self, chunk: Chunk) -> "Tally":
        merged: list[tuple[int, int]] = []
        for start, stop in sorted([*self.finished, (chunk.number, chunk.number + 1)]):
            if merged and merged[-1][1] == start:
                start = merged.pop()[0]
            merged.append((start, stop))
        return Tally(merged, self.rejections + chunk.rejections)

    def pending(self, settings: Settings) -> Iterator[int]:
        position = 0
        for start, stop in self.finished:
            yield from range(position, start)
            position = stop
        yield from range(position, settings.n_chunks)

    def n_trials(self, settings: Settings) -> int:
        return sum(settings.trials_in(start, stop) for start, stop in self.finished)
