"""What a normaliser learned, as a NumPy archive that `--normals` takes in place of the normals."""

from contextlib import suppress
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import numpy as np

from cnseg.model.errors import CnsegError
from cnseg.model.samples import Probes
from cnseg.plugin.normalisation import Learned

LEARNED_FORMAT = 1
LEARNED_SUFFIX = ".npz"
_PROBES = ("chromosomes", "offsets", "start", "end")


def learned_name(normaliser: str) -> str:
    return f"learned-{normaliser}{LEARNED_SUFFIX}"


def is_learned(path: Path) -> bool:
    """By its content, so that a saved panel may have any name."""
    if path.suffix == LEARNED_SUFFIX:
        return True
    with suppress(BadZipFile, OSError), ZipFile(path if path.is_file() else "") as archive:
        return "normaliser.npy" in archive.namelist()
    return False


def save_learned(path: Path, normaliser: str, learned: Learned) -> None:
    arrays: dict[str, Any] = {"format": LEARNED_FORMAT, "normaliser": normaliser}
    arrays |= {key: getattr(learned.probes, key) for key in _PROBES if learned.probes}
    for part in ("per_probe", "overall"):
        arrays |= {f"{part}/{key}": array for key, array in getattr(learned, part).items()}
    with path.open("wb") as file:
        np.savez(file, **arrays)


def load_learned(path: Path) -> tuple[str, Learned]:
    """With its normaliser's name."""
    try:
        with np.load(path, allow_pickle=False) as archive:
            arrays = dict(archive)
        if arrays["format"] > LEARNED_FORMAT:
            raise CnsegError(f"{path} was written by a newer cnseg; upgrade to open it")
        names, *places = (arrays.get(key) for key in _PROBES)
        probes = None if names is None else Probes(tuple(names.tolist()), *places)  # type: ignore[arg-type]
        per_probe, overall = (
            {key.removeprefix(part): array for key, array in arrays.items() if key.startswith(part)}
            for part in ("per_probe/", "overall/")
        )
        return str(arrays["normaliser"]), Learned(probes, per_probe, overall)
    except (BadZipFile, EOFError, KeyError, TypeError, ValueError):
        raise CnsegError(f"{path} is damaged, or is nothing that a normaliser learned") from None
