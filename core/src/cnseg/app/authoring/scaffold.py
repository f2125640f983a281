"""A new plugin's package, from the files in `template/`."""

import os
import re
from importlib.util import find_spec
from pathlib import Path
from string import Template

from cnseg.engine.registry import installed
from cnseg.model import __version__
from cnseg.model.errors import CnsegError
from cnseg.plugin.hooks import API_VERSION

USES = {
    "segmenter": "cnseg benchmark -o leaderboard",
    "normaliser": "cnseg segment INPUT --normalise {name} --normals NORMALS -o out",
    "estimator": "cnseg segment INPUT --estimate {name} -o out",
    "exporter": "cnseg export RESULT --to {name} -o FILE",
}
"""The kinds that have a template, and a command that runs each."""
_TEMPLATES = Path(__file__).with_name("template")
# pyproject.toml comes last, so that an interrupted run leaves nothing that installs.
_FILES = {
    "src/$package/__init__.py": "$kind.py.in",
    "src/$package/kernels.py": "${kind}_kernels.py.in",
    "tests/test_${module}_contract.py": "test.py.in",
    "tests/test_$module.py": "${kind}_test.py.in",
    "README.md": "README.md.in",
    "pyproject.toml": "pyproject.toml.in",
}
# What is at once a method's name, the end of a distribution's and the end of a module's.
_NAME = re.compile(r"(?!(none|auto)$)[a-z][a-z0-9]*([_-][a-z0-9]+)*")


def write_package(name: str, folder: Path, kind: str) -> list[Path]:
    """Write the distribution `cnseg-NAME` into `folder`, or nothing if a file is in the way."""
    if not _NAME.fullmatch(name):
        raise CnsegError(
            f"'{name}' cannot name a method: use lower-case letters, digits and inner hyphens or "
            "underscores, start with a letter, and avoid 'none' and 'auto'"
        )
    module = name.replace("-", "_")
    words = {
        "name": name,
        "module": module,
        "package": f"cnseg_{module}",
        "class_name": module.title().replace("_", "") + kind.title(),
        "kind": kind,
        "use": USES[kind].format(name=name),
        "api": API_VERSION,
        "version": __version__,
    }
    named = ([Template(text).substitute(words) for text in pair] for pair in _FILES.items())
    files = {folder / path: source for path, source in named if (_TEMPLATES / source).exists()}
    for path in filter(os.path.lexists, files):
        raise CnsegError(f"{path} already exists; choose another folder with -o")
    # An uninstalled package leaves a folder of compiled kernels, which has no origin.
    is_importable = getattr(find_spec(f"cnseg_{module}"), "origin", None)
    if is_importable or any(own == name for _, own in installed().entries):
        raise CnsegError(f"a method or plugin named '{name}' is installed; choose another name")
    for path in files:
        path.parent.mkdir(parents=True, exist_ok=True)
    for path, source in files.items():
        text = Template((_TEMPLATES / source).read_text(encoding="utf-8")).substitute(words)
        with path.open("x", encoding="utf-8") as stream:
            stream.write(text)
    return list(files)
