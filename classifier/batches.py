"""Long work in batches. The caller may spread them over several cores."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from classifier.settings import Progress, no_progress

Item = TypeVar("Item")
Result = TypeVar("Result")
# As the built-in `map`, over slices. The work may run on a copy of the process, where its changes are lost.
Map = Callable[[Callable[[slice], Any], Sequence[slice]], Iterable[Any]]

BATCH = 200


@dataclass(frozen=True, slots=True)
class Batches:
    progress: Progress = no_progress
    map: Map = map

    def run(
        self, stage: str, work: Callable[[Sequence[Item]], Result], items: Sequence[Item], size: int = BATCH
    ) -> Iterator[tuple[Sequence[Item], Result]]:
        """Yield each batch with its result, in order."""
        parts = [slice(start, start + size) for start in range(0, len(items), size)]
        for part, result in zip(parts, self.map(lambda part: work(items[part]), parts), strict=True):
            yield items[part], result
            self.progress(stage, min(part.stop, len(items)), len(items))

    def each(
        self, stage: str, work: Callable[[Item], Result], items: Sequence[Item], size: int = BATCH
    ) -> list[Result]:
        batches = self.run(stage, lambda batch: list(map(work, batch)), items, size)
        return [result for _, results in batches for result in results]
