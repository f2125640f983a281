"""The docs' examples run, and their links lead somewhere."""

import re
import shlex
import shutil
from contextlib import ExitStack, chdir
from pathlib import Path

import pytest

from cnseg_peers import Ascat, Dnacopy, Pelt
from docs_support import write_example_files

ROOT = Path(__file__).parent.parent
PAGES = sorted([ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("plugins/*/README.md")])
SMALLER_SUITES = {"karyotypes": "karyotypes:probes=3000"}
SMALL_CLUSTER = {"n_workers": 1, "host": "127.0.0.1", "dashboard_address": None}


def blocks(page, language):
    text = page.read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda p: p.relative_to(ROOT).as_posix())


@each([page for page in PAGES if blocks(page, "python")])
def test_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "example"}
    for block in blocks(page, "python"):
        exec(compile(block, page.name, "exec"), namespace)


@pytest.fixture(scope="module")
def example_files(tmp_path_factory):
    with chdir(folder := tmp_path_factory.mktemp("examples")):
        write_example_files(ROOT)
    return folder


def commands_of(page):
    script = "".join(blocks(page, "sh")).replace("\\\n", " ")
    return [shlex.split(line, comments=True) for line in re.split(r"\n| && ", script.strip())]


@each([page for page in PAGES if blocks(page, "sh")])
def test_shell_examples_run(page, example_files, tmp_path, monkeypatch, cli, install):
    """Benchmarks are made small. What sets up an environment is left to `.ci/run`."""
    text = "".join(blocks(page, "sh")) + "dnacopy" * (page.name == "comparing.md")
    if any(peer.name in text and not peer.available() for peer in (Ascat, Dnacopy)):
        pytest.skip("needs R with DNAcopy and ASCAT")
    monkeypatch.chdir(shutil.copytree(example_files, tmp_path / "work"))
    monkeypatch.setattr(Dnacopy, "tuning_grid", {"alpha": (0.01, 0.0001)})
    monkeypatch.setattr(Pelt, "tuning_grid", {"penalty": (1, 2)})

    def install_from(folder):
        install(Path(folder, "pyproject.toml").read_text(), Path(folder, "src").resolve())

    with ExitStack() as stack:
        for program, *words in commands_of(page):
            if program == "cp":
                shutil.copy(*words)
            elif program == "pip" and words[-1].startswith("./cnseg-"):
                install_from(words[-1])
            elif program == "cnseg":
                for name in {"mine", "theirs"} & set(words) if words[0] == "benchmark" else ():
                    if not Path(f"cnseg-{name}").exists():
                        cli("plugin", "new", name)
                        install_from(f"cnseg-{name}")
                if "--cluster" in words:
                    cluster = pytest.importorskip("distributed").LocalCluster(**SMALL_CLUSTER)
                    address = stack.enter_context(cluster).scheduler_address
                    words[words.index("--cluster") + 1] = address
                if words[0] == "benchmark":
                    one_suite = "--suite" not in words and {"--tune", "--cross"} & set(words)
                    words += ["--replicates=2", "--jobs=1", *["--suite=tumour"] * bool(one_suite)]
                    words = [SMALLER_SUITES.get(word, word) for word in words]
                status, _, error = cli(*words)
                assert status == 0, f"{shlex.join(words)}: {error}"


@each(PAGES)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert not [target for target in targets if not (page.parent / target).exists()]
