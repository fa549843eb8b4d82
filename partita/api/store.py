"""`partita.Store`: the store, with the results that can be opened from it again."""

from __future__ import annotations

from typing import Any

from partita import store


class Store(store.Store):
    __doc__ = store.Store.__doc__

    def study(
        self, experiment: int | str | None = None, *, data: Any = None, plugin: Any = ()
    ) -> Any:
        """An experiment as the object that made it, with its plots; by default the latest.

        Nothing is computed again. `data` replaces a file that has moved, or data from memory.
        Without the data, only what needs each row is missing. `plugin` names files to load.
        """
        from partita.api.reopening import reopened

        return reopened(self, self.experiment(experiment), data, plugin)
