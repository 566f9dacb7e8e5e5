"""Lists that keep no Python object for each item. A short string in a list takes ten times its length."""

from array import array
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

Item = TypeVar("Item")


class LazyList(Sequence[Item]):
    """Reads like a list, and makes each item when it is asked for."""

    def __init__(self, length: int, item_at: Callable[[int], Item]) -> None:
        self.places, self.item_at = range(length), item_at

    def __len__(self) -> int:
        return len(self.places)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return list(map(self.item_at, self.places[index]))
        return self.item_at(self.places[index])

    def __iter__(self) -> Iterator[Item]:
        return map(self.item_at, self.places)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)


class Texts:
    """Strings, one after another in UTF-8."""

    def __init__(self) -> None:
        self.content, self.bounds = bytearray(), array("q", [0])

    def append(self, text: str) -> None:
        self.content += text.encode()
        self.bounds.append(len(self.content))

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def __getitem__(self, index: int) -> str:
        return self.content[self.bounds[index] : self.bounds[index + 1]].decode()
