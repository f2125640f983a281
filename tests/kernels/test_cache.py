"""Compiled kernels are reused, but never once anything that went into them has changed."""

import os
import subprocess
import sys

import pytest

HEAD = "from cnseg.plugin import inline, kernel\n"
SCRIPT = "import logging, outer; logging.basicConfig(level='INFO'); print(outer.f())"


def run_kernel(folder, script=SCRIPT, **variables):
    """The answer, and any notice."""
    environment = os.environ | {"NUMBA_CACHE_DIR": str(folder / "cache")} | variables
    command = [sys.executable, "-B", "-c", script]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    return float(done.stdout or sys.exit(done.stderr)), done.stderr


@pytest.mark.parametrize(
    ("outer", "inner"),
    [
        ("from deep.inner import X\n@kernel\ndef f():\n return X", "X = {}"),
        (
            "from deep import inner\n@kernel\ndef f():\n return inner.X[0]",
            "import numpy\nX = numpy.array([{}])",
        ),
        (
            "from deep.inner import g\n@kernel\ndef f():\n return g()",
            HEAD + "@kernel\ndef g():\n return {}",
        ),
        (
            "from deep.inner import g\n@kernel\ndef f():\n return g()",
            HEAD + "@inline\ndef g():\n return X\nX = {}",
        ),
        (
            "from deep.inner import X\n@kernel\ndef f():\n return X(278) % 277",
            "import numba\nX = {{1: numba.int16, 22: numba.int8}}[{}]",
        ),
    ],
    ids=["constant", "array of a module", "kernel", "constant of a step", "type"],
)
def test_a_change_in_another_file_compiles_afresh(tmp_path, outer, inner):
    (tmp_path / "deep").mkdir()
    (tmp_path / "outer.py").write_text(HEAD + outer)
    for answer in (1, 22):
        (tmp_path / "deep/inner.py").write_text(inner.format(answer))
        assert run_kernel(tmp_path)[0] == answer
    assert run_kernel(tmp_path) == (22, "")


@pytest.mark.skipif(sys.platform != "linux", reason="blocks the cache folders of Linux")
@pytest.mark.parametrize("private", [True, False])
def test_an_install_that_cannot_be_written_caches_elsewhere_or_says_so(tmp_path, private):
    (tmp_path / "outer.py").write_text(HEAD + "@kernel\ndef f():\n return 1")
    for name in ("__pycache__", "cache"):  # files in their place stop even root
        (tmp_path / name).touch()
    (temporary := tmp_path / f"cnseg-kernels-{os.getuid()}").mkdir()
    temporary.chmod(0o700 if private else 0o777)
    places = {"XDG_CACHE_HOME": str(tmp_path / "cache"), "TMPDIR": str(tmp_path)}
    first, second = (run_kernel(tmp_path, **places)[1] for _ in range(2))
    assert ("later runs skip this" in first) == (second == "") == private
    assert ("set NUMBA_CACHE_DIR" in second) != private
