"""The method author's path: `cnseg methods`, `cnseg plugin`, and the guide."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from cnseg.app.authoring import reference
from cnseg.app.authoring.scaffold import USES
from cnseg.engine.registry import installed

DOCS = Path(__file__).parents[2] / "docs"


def blocks(language):
    guide = (DOCS / "plugins.md").read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", guide, re.MULTILINE | re.DOTALL)


@pytest.fixture
def install_jump(install, tmp_path):
    def install_jump(code):
        (tmp_path / "cnseg_jump.py").write_text(code, encoding="utf-8")
        install(blocks("toml")[0], tmp_path)

    return install_jump


def test_the_guides_smallest_plugin_is_listed_checked_and_ranked(cli, install_jump, tmp_path):
    code = blocks("python")[0]
    assert len(code.splitlines()) <= 15
    install_jump(code)
    assert re.search(r"jump +Cuts .*\[cnseg-jump\]", cli("methods")[1])
    assert cli("plugin", "check", "jump")[0] == 0
    ranking = ["--suite", "tumour", "--method", "jump", "--replicates", 2, "-o", tmp_path / "out"]
    assert cli("benchmark", *ranking, "--no-report")[0] == 0
    assert "tumour\tjump\terrors\t" in (tmp_path / "out/scores.tsv").read_text()


def test_a_failed_check_sets_the_exit_status(cli, install_jump):
    install_jump(blocks("python")[0])
    status, output, _ = cli("plugin", "check", "jump:sds=1")
    assert status == 1
    assert re.findall("FAIL +([a-z ]+):", output) == ["quiet on noise"]


def test_a_plugin_that_cannot_load_is_named(cli, install_jump):
    install_jump("import a_missing_module")
    status, output, _ = cli("methods")
    assert status == 0
    assert re.search("threshold.*failed to load\n +jump +ModuleNotFoundError", output, re.DOTALL)
    for command in (["methods"], ["plugin", "check"]):
        status, _, error = cli(*command, "jump")
        assert status == 2
        assert "a_missing_module" in error


@pytest.mark.parametrize("kind", USES)
def test_a_new_package_works_and_passes_its_own_tests(cli, install, tmp_path, kind):
    package, name = tmp_path / "anywhere", f"my-{kind}2"
    assert cli("plugin", "new", name, "--kind", kind, "-o", package)[0] == 0
    tests = subprocess.run([sys.executable, "-m", "pytest"], cwd=package, capture_output=True)
    assert tests.returncode == 0, tests.stdout.decode()
    install((package / "pyproject.toml").read_text(), package / "src")
    assert f"{kind} from cnseg-{name}" in cli("methods", name)[1]
    assert cli("plugin", "check", name)[0] == 0


def test_the_cache_of_an_uninstalled_plugin_does_not_keep_its_name(cli, tmp_path, monkeypatch):
    (tmp_path / "site/cnseg_gone/__pycache__").mkdir(parents=True)
    monkeypatch.syspath_prepend(tmp_path / "site")
    assert cli("plugin", "new", "gone", "-o", tmp_path / "new")[0] == 0


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("@hookimpl\n", "", "cnseg_segmenters lacks the decorator @hookimpl"),
        ("cnseg_segmenters", "cnseg_segmenter", "Did you mean 'cnseg_segmenters'?"),
        (
            "def segment_chromosome",
            "def cut",
            "lacks the operation 'segment_chromosome'; it has 'cut'",
        ),
        ("import numpy", "CNSEG_API_VERSION = 99\nimport numpy", "needs plugin API 99, but this"),
        ("return [Jump]", "return Jump", "returns no list of classes"),
        ("sds: float = 5.0", "adds_columns = ('a',)", "must give a Column for each name"),
        (", hookimpl", ", hookimpl, Future", "the plugin may need a newer one"),
        ("sds: float = 5.0", "sds: float = 1 / 0", "by zero (cnseg_jump.py, line 7)"),
    ],
)
def test_a_slip_in_a_plugin_is_named_as_such(cli, install_jump, old, new, message):
    install_jump(blocks("python")[0].replace(old, new))
    status, _, error = cli("plugin", "check", "jump")
    assert status == 2
    assert message in error.splitlines()[-1]


def test_a_hook_of_a_later_core_costs_a_plugin_nothing_else(cli, install_jump):
    install_jump(blocks("python")[0] + "@hookimpl\ndef cnseg_phasers(context):\n    return [1]\n")
    status, _, error = cli("plugin", "check", "jump")
    assert status == 0
    assert "no hook 'cnseg_phasers'" in error


@pytest.mark.parametrize("command", ["segment", "benchmark"])
def test_an_exception_shows_its_line_and_with_debug_its_traceback(
    cli, install_jump, tmp_path, command
):
    install_jump(blocks("python")[0].replace("np.diff(chromosome.values)", "np.diff(7)"))
    (tmp_path / "t.csv").write_text("chr,pos,s\n1,1,0.1\n1,2,-0.1\n")
    inputs = [tmp_path / "t.csv"] if command == "segment" else ["--suite=tumour", "--replicates=1"]
    arguments = (command, *inputs, "--method=jump", "--no-report", "-o", tmp_path / "out")
    plain, debugged = "".join(cli(*arguments)[1:]), cli("--debug", *arguments)[2]
    assert re.search(r"'jump' failed with ValueError: .* \(cnseg_jump.py, line 10\)", plain)
    assert "Traceback" not in plain
    assert re.search(r"Traceback.*np\.diff\(7\).*in diff", debugged, re.DOTALL)


def test_a_new_package_overwrites_nothing(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    readme = tmp_path / "cnseg-mine/README.md"
    readme.parent.mkdir()
    readme.write_text("mine")
    status, _, error = cli("plugin", "new", "mine")
    assert status == 2
    assert "README.md already exists" in error
    assert list(readme.parent.iterdir()) == [readme]
    assert readme.read_text() == "mine"


@pytest.mark.parametrize("name", ["Mine", "2x", "../x", "a b", "a-", "none", "threshold", "x\n"])
def test_a_name_that_would_not_load_is_refused(cli, tmp_path, name):
    assert cli("plugin", "new", name, "-o", tmp_path / "new")[0] == 2
    assert not list(tmp_path.iterdir())


def test_one_method_shows_its_parameters_and_citation(cli):
    output = cli("methods", "threshold")[1]
    assert "mads=3  (number > 0)" in output
    assert "on=segments  (segments or probes)" in output
    assert "Willenbrock" in output
    assert "Did you mean 'threshold'?" in cli("methods", "treshold")[2]


def test_listing_imports_nothing_heavy():
    heavy = {"numba", "pandas", "scipy", "pyarrow", "jinja2", "matplotlib", "rich"}
    script = (
        "import sys; from cnseg.app.command_line import run; run(['methods']); run(['--help']);"
        f"sys.exit(' '.join({heavy} & set(sys.modules)) or 0)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_the_reference_page_is_current():
    own = [entry for entry in installed().entries.values() if entry.distribution == "cnseg"]
    page = (DOCS / "methods.md").read_text(encoding="utf-8")
    assert page == reference.markdown(own) + "\n", "run: cnseg methods --markdown > docs/methods.md"
