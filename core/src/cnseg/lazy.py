"""Names that load on first use, so that starting cnseg imports neither numba nor pandas."""

import ast
from collections.abc import Callable
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any


def lazy_names(module_file: str) -> Callable[[str], Any]:
    """A module's `__getattr__` for the names that it imports under `if TYPE_CHECKING`."""

    @cache
    def homes() -> dict[str, str]:
        tree = ast.parse(Path(module_file).read_text(encoding="utf-8"))
        imports = (node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom))
        return {alias.name: node.module or "" for node in imports for alias in node.names}

    def load(name: str) -> Any:
        if name.startswith("__") or name not in homes():
            raise AttributeError(name)
        home = import_module(homes()[name])
        return getattr(home, name, None) or import_module(f"{home.__name__}.{name}")

    return load
