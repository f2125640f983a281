"""The method author's path: `cnseg methods`, `cnseg plugin`, and the guide."""

import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from cnseg.authoring import reference
from cnseg.registry import installed

DOCS = Path(__file__).parent.parent / "docs"


def blocks(language):
    guide = (DOCS / "plugins.md").read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", guide, re.MULTILINE | re.DOTALL)


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Does for one test what an editable install does: metadata, and the source on the path."""

    def install(pyproject, source):
        project = tomllib.loads(pyproject)["project"]
        info = tmp_path / "site" / f"{project['name'].replace('-', '_')}-0.1.0.dist-info"
        info.mkdir(parents=True)
        (info / "METADATA").write_text(f"Name: {project['name']}\nVersion: {project['version']}\n")
        points = [f"{name} = {home}" for name, home in project["entry-points"]["cnseg"].items()]
        (info / "entry_points.txt").write_text("\n".join(["[cnseg]", *points]))
        monkeypatch.syspath_prepend(info.parent)
        monkeypatch.syspath_prepend(source)
        installed.cache_clear()

    yield install
    installed.cache_clear()
    sys.modules.pop("cnseg_jump", None)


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


def test_a_new_package_works_and_passes_its_own_tests(cli, install, tmp_path):
    package = tmp_path / "anywhere"
    assert cli("plugin", "new", "my-cut2", "-o", package)[0] == 0
    tests = subprocess.run([sys.executable, "-m", "pytest"], cwd=package, capture_output=True)
    assert b" 2 passed" in tests.stdout, tests.stdout.decode()
    install((package / "pyproject.toml").read_text(), package / "src")
    assert "segmenter from cnseg-my-cut2" in cli("methods", "my-cut2")[1]
    assert cli("plugin", "check", "my-cut2")[0] == 0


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
    assert "is a suite" in cli("plugin", "check", "tumour")[2]


def test_listing_imports_nothing_heavy():
    heavy = {"numba", "pandas", "scipy", "pyarrow", "jinja2", "matplotlib", "rich"}
    script = (
        "import sys; from cnseg.cli.main import run; run(['methods']); run(['--help']);"
        f"sys.exit(' '.join({heavy} & set(sys.modules)) or 0)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_the_reference_page_is_current():
    own = [entry for entry in installed().entries.values() if entry.distribution == "cnseg"]
    page = (DOCS / "methods.md").read_text(encoding="utf-8")
    assert page == reference.markdown(own) + "\n", "run: cnseg methods --markdown > docs/methods.md"
