"""Plugins that come as one Python file."""

import hashlib
import sys
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

from partita.core.errors import InputError

MODULE_PREFIX = "partita_plugin_"


@dataclass(frozen=True)
class PluginFile:
    """A file's content as it was read, which can travel to another machine."""

    path: str
    source: bytes

    @classmethod
    def read(cls, path: str | Path) -> "PluginFile":
        try:
            return cls(str(Path(path).resolve()), Path(path).read_bytes())
        except OSError as error:
            raise InputError(
                f"Cannot read the plugin file {str(path)!r}: {error.strerror}. Check the path."
            ) from error

    def load(self) -> ModuleType:
        """Run the file as a module named after its content, so that an edit is a new module."""
        name = MODULE_PREFIX + hashlib.sha256(self.source).hexdigest()[:24]
        if name not in sys.modules:
            module = sys.modules[name] = ModuleType(name)
            module.__file__ = self.path
            try:
                exec(compile(self.source, self.path, "exec", dont_inherit=True), vars(module))
            except BaseException:
                del sys.modules[name]
                raise
        return sys.modules[name]
