"""A thread-safe cache that computes each value once."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from threading import Lock
from typing import Any, TypeVar, cast

T = TypeVar("T")


@dataclass
class _Entry:
    lock: Lock = field(default_factory=Lock)
    ready: bool = False
    value: Any = None


class Memo:
    """Results by topic and key. Each topic keeps its most recently used ones."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._topics: defaultdict[str, dict[Hashable, _Entry]] = defaultdict(dict)

    def get(self, topic: str, key: Hashable, compute: Callable[[], T], keep: int = 4) -> T:
        with self._lock:
            entries = self._topics[topic]
            entry = entries[key] = entries.pop(key) if key in entries else _Entry()
            while len(entries) > keep:
                del entries[next(iter(entries))]
        with entry.lock:
            if not entry.ready:
                entry.value, entry.ready = compute(), True
        return cast(T, entry.value)

    def __reduce__(self) -> tuple[type["Memo"], tuple[()]]:
        # A table travels to another process without its derived work.
        return Memo, ()
