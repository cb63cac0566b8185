"""Makes an editable install of the repository import its copy."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location
from pathlib import Path
from types import ModuleType

from .order import ORDER


class CopyFinder:
    """Asks the other finders, and moves what they find in the repository over to the copy."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        specs = (finder.find_spec(name, path, target) for finder in later if hasattr(finder, "find_spec"))
        spec = next(filter(None, specs), None)
        copied = spec and spec.origin and _in_copy(spec.origin)
        return spec_from_file_location(name, copied) if copied else spec


def import_from_copy() -> None:
    if ORDER.original:
        sys.path[:] = [_in_copy(entry) or entry for entry in sys.path]
        # pytest's own finder stays first, to rewrite assertions.
        sys.meta_path.insert(1, CopyFinder())


def _in_copy(name: str) -> str:
    path = Path(name)
    if not path.is_relative_to(ORDER.original) or path.is_relative_to(ORDER.folder):
        return ""
    copied = ORDER.root / path.relative_to(ORDER.original)
    return str(copied) if copied.exists() else ""
