"""`partita.Store`: the store, with the results that can be opened from it again."""

from __future__ import annotations

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from partita import store
from partita.core.errors import InputError
from partita.store.copying import Copied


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

    def export(
        self,
        path: str | Path,
        *experiments: int | str,
        where: str | None = None,
        force: bool = False,
    ) -> Copied:
        """Write those experiments and those that meet `where`, or else all, to a new store.

        Their ids are kept. `force` replaces a file that is no earlier export.
        """
        from partita.report.overwriting import atomic_write

        if "://" in str(path):
            raise InputError("An export is a file. To fill a database, import that file into it.")
        chosen = list(experiments)
        if where is not None or not chosen:
            chosen += [each.id for each in self.list_experiments(where=where)]
        if not chosen:
            raise InputError("There is no such experiment. `partita experiments` lists them.")
        with atomic_write(path, [self.name], force=force) as draft:
            return store.Store(draft).copy_from(self, chosen)

    def merge(self, other: str | Path) -> Copied:
        """Add another store's experiments, as `partita import` does. Nothing is doubled."""
        source = store.Store(other)
        if "://" in source.name:
            return self.copy_from(source)
        with TemporaryDirectory(prefix="partita-") as folder:
            try:  # a copy, since opening a store of an earlier release would upgrade it
                copy = shutil.copyfile(source.name, Path(folder, "imported.db"))
            except OSError as error:
                raise InputError(
                    f"Cannot read the store {source.name}: {error.strerror}. Check the path."
                ) from error
            try:
                return self.copy_from(store.Store(copy))
            except InputError as error:
                raise InputError(error.marked.replace(str(copy), source.name)) from error

    def save_plugin(
        self,
        name: str,
        path: str | Path,
        *,
        experiment: int | str | None = None,
        force: bool = False,
    ) -> None:
        """Write a plugin's code as an experiment used it, by default the latest. It is not run."""
        from partita.report.overwriting import atomic_write

        text = self.plugin_source(name, experiment=experiment)
        with atomic_write(path, [self.name], force=force) as draft:
            draft.write_text(text, encoding="utf-8")
