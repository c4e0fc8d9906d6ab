"""What a change does to the database, in the transaction that commits its files."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from learnctl_state.store import Store


class Effect(ABC):
    @abstractmethod
    def apply(self, store: Store) -> None: ...

    @abstractmethod
    def tables(self, store: Store) -> Sequence[str]:
        """What it does to the rows of these tables is recorded, and `undo` reverses it."""

    @property
    def stands_alone(self) -> bool:
        """Whether it makes an operation even if no file changes."""
        return True


@dataclass(frozen=True)
class Write(Effect):
    """Calls a function. With no `undoable` tables it only notes that work was done."""

    write: Callable[[Store], object]
    undoable: Sequence[str] = ()

    def apply(self, store: Store) -> None:
        self.write(store)

    def tables(self, store: Store) -> Sequence[str]:
        return self.undoable

    @property
    def stands_alone(self) -> bool:
        return bool(self.undoable)
