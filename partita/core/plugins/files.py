"""Plugins that come as one Python file."""

import hashlib
import sys
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

from partita.core.errors import InputError
from partita.core.plugins.sources import drop_stale_bytecode, sources_behind

MODULE_PREFIX = "_partita_file_"

_loaded: dict[str, "PluginFile"] = {}


@dataclass(frozen=True)
class PluginFile:
    """A file's content as it was read, which can travel to another machine."""

    path: str
    source: bytes

    @classmethod
    def read(cls, path: str | Path) -> "PluginFile":
        try:
            file = Path(path).expanduser()
            return cls(str(file.resolve()), file.read_bytes())
        except OSError as error:
            raise InputError(
                f"Cannot read the plugin file {str(path)!r}: {error.strerror}. Check the path."
            ) from error

    @staticmethod
    def loaded_as(module_name: str) -> "PluginFile":
        return _loaded[module_name]

    @staticmethod
    def loaded_with(sha256: str) -> "PluginFile | None":
        """The file of that content, if this process has run it."""
        name = MODULE_PREFIX + sha256[:24]
        return _loaded[name] if name in sys.modules else None

    def load(self) -> ModuleType:
        """Run the file as a module named after its content, so that an edit is a new module."""
        name = MODULE_PREFIX + hashlib.sha256(self.source).hexdigest()[:24]
        if name not in sys.modules:
            module = sys.modules[name] = ModuleType(name)
            module.__file__, _loaded[name] = self.path, self
            try:
                drop_stale_bytecode(sources_behind(self.source))
                exec(compile(self.source, self.path, "exec", dont_inherit=True), vars(module))
            except BaseException:
                del sys.modules[name]
                raise
        return sys.modules[name]
