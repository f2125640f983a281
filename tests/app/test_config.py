import json
import random
from contextlib import suppress
from pathlib import Path

import pandas as pd
import pytest

import cnseg
from cnseg.app.configs import load
from cnseg.app.jobs import COMMANDS, job_type
from cnseg.engine.registry import installed
from cnseg.model.errors import CnsegError
from cnseg.plugin import Segmenter

pytest.importorskip("cnseg_cbs")

EXAMPLES = sorted((Path(__file__).parents[2] / "examples").glob("*.toml"))
STUDY = """
command = "benchmark"
output = "out"
suite = { name = "files", profiles = "in, put/profiles.tsv", truth = "in, put/truth.tsv" }
method = { name = "cbs", alpha = [0.001, 0.01] }
merge = "none"
call = "level"
report = false
"""


@pytest.fixture
def study(tmp_path):
    cnseg.simulate("tumour:chromosomes=3", replicates=3, output=tmp_path / "in, put")
    (tmp_path / "study.toml").write_text(STUDY)
    return tmp_path / "study.toml"


def scores(folder):
    return pd.read_csv(folder / "scores.tsv", sep="\t").query("metric != 'seconds'")


def test_a_config_runs_from_its_own_folder_and_repeats(cli, study, tmp_path):
    assert cli("run", study)[0] == 0
    first = scores(tmp_path / "out")
    assert set(first["suite"]) == {"files:profiles=profiles.tsv,truth=truth.tsv"}
    assert first["method"].str.match(r"cbs:alpha=0\.001 ").any()
    assert first["method"].nunique() == 5
    assert cli("run", tmp_path / "out" / "run.json", "-o", tmp_path / "again")[0] == 0
    pd.testing.assert_frame_equal(first, scores(tmp_path / "again"))

    (tmp_path / "out").rename(tmp_path / "moved")
    assert cli("run", tmp_path / "moved")[0] == 0
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("change", ["input", "version"])
def test_a_repeat_tells_of_changes_and_keeps_the_earlier_result(study, tmp_path, caplog, change):
    cnseg.run(study)
    record = tmp_path / "out" / "run.json"
    if change == "input":
        cnseg.simulate("tumour:chromosomes=3", replicates=3, seed=1, output=tmp_path / "in, put")
    else:
        record.write_text(json.dumps(json.loads(record.read_text()) | {"versions": {"cnseg": "0"}}))
    told = "profiles.tsv has changed" if change == "input" else "cnseg was 0 and is"
    before = record.read_text()
    with pytest.raises(CnsegError, match=told):
        cnseg.run(record)
    cnseg.run(record, output=tmp_path / "again")
    assert told in caplog.text
    assert record.read_text() == before


def test_other_commands_run_and_repeat(study, tmp_path):
    study.write_text('command="segment"\ninputs="in, put/profiles.tsv"\nmethod="cbs"\noutput="seg"')
    study.write_text(study.read_text() + "\nreport=false")
    first = cnseg.run(study)
    assert cnseg.run(tmp_path / "seg", output=tmp_path / "again").segments.equals(first.segments)
    cnseg.run(tmp_path / "in, put" / "run.json", output=tmp_path / "drawn")
    drawn, original = (tmp_path / name / "profiles.tsv" for name in ("drawn", "in, put"))
    assert drawn.read_bytes() == original.read_bytes()
    truth = tmp_path / "drawn" / "truth.tsv"
    scored = cnseg.run({"command": "score", "truth": truth, "segments": tmp_path / "seg"})
    assert len(scored.replicates) == 3


def test_lists_are_sweeps_but_for_parameters_that_take_lists():
    suites = [{"name": "germline", "snr": [1, 2]}, {"name": "germline", "snr": [[3], [4, 5]]}]
    method = ["cbs:alpha=0.1,0.2,smooth=true", "cbs+cbs", "cbs+cbs"]
    job = load({"command": "benchmark", "output": "o", "suite": suites, "method": method})
    assert job.suite == ["germline:snr=1,2", "germline:snr=3", "germline:snr=4,5"]
    assert job.method == ["cbs:alpha=0.1,smooth=true", "cbs:alpha=0.2,smooth=true", "cbs+cbs"]


MANY = list(range(2, 1000))


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("replicats = 3", "unknown key 'replicats'. Did you mean 'replicates'?"),
        ("replicates = 0", "'replicates' cannot be 0"),
        ("replicates = 1_000_000", "a study may have 3,000,000"),
        ("method = { name = 'cbs', alpha = 7 }", "'alpha' cannot be 7"),
        ("method = { name = 'cbs', alhpa = 0.1 }", "Did you mean 'alpha'?"),
        ("method = { name = 'cbs', alpha = [] }", "'alpha' is an empty list"),
        ("method = { alpha = 0.1 }", "needs the key 'name'"),
        ("method = 3", "'method' cannot be 3"),
        (f"suite = {{ name = 'tumour', probes = {MANY}, chromosomes = {MANY} }}", "996,004"),
        (
            f"method = {{ name = 'cbs', alpha = {[1 / n for n in MANY[1:]]} }}\ncross = true",
            "combinations",
        ),
        ("suite = { name = 'files', profiles = 'no.tsv', truth = 'no.tsv' }", "no.tsv"),
        ("suite = ", "not valid TOML: Invalid value (at line 3"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_config_is_refused_before_any_work(cli, tmp_path, line, complaint):
    (tmp_path / "bad.toml").write_text(f'command = "benchmark"\noutput = "out"\n{line}\n')
    status, _, error = cli("run", tmp_path / "bad.toml")
    assert (status, complaint in error) == (2, True), error
    assert not (tmp_path / "out").exists()


ODD = [
    *(None, True, 0, -1, 2**70, 1e308, float("nan"), [], {}, [[]], [{}], [None], [[1], 2]),
    *("", " ", "\0", "~nobody-here", "x" * 5000, "+", ":", "cbs+", "cbs:", "cbs:=", "cbs:alpha"),
    *("cbs:alpha=,", "cbs:alpha=1e999", "tumour:cohort=\0", "tumour:purity=", "none", "1.2.3kb"),
    *({"name": 1}, {"name": "cbs", "": {}}, {"name": "germline", "snr": [[], [[1]]]}),
    {"name": "tumour", "cohort": 3},
]


def test_an_odd_config_or_record_is_loaded_or_refused(study, tmp_path):
    rng = random.Random(0)
    drawn = json.loads((tmp_path / "in, put" / "run.json").read_text())
    usual = {"output": "o", "inputs": "i", "truth": "t", "segments": "s", "suite": "tumour"}
    usual |= {"phenotypes": "p", "trait": "t"}
    for _ in range(600):
        command = rng.choice(list(COMMANDS))
        keys = list(job_type(command).model_fields)
        config = {"command": command, **{key: usual[key] for key in keys if key in usual}}
        record = drawn | {"config": config}
        damaged = rng.choice([config, config, config, record])
        damaged[rng.choice(["command", *keys] if damaged is config else list(record))] = rng.choice(
            ODD
        )
        (tmp_path / "odd.json").write_text(json.dumps(record))
        with suppress(CnsegError, OSError):
            load(tmp_path / "odd.json")
    for _ in range(200):
        text = bytearray(STUDY.encode())
        at = rng.randrange(len(text))
        text[at : at + rng.randrange(4)] = rng.choices(b'[]{}"=,.\n\\0e-\xff', k=rng.randrange(3))
        study.write_bytes(text)
        with suppress(CnsegError, OSError):
            load(study)


def test_a_repeat_does_not_go_back_to_the_cluster(cli, study, tmp_path):
    cnseg.run(study)
    path = tmp_path / "out" / "run.json"
    record = json.loads(path.read_text())
    record["config"]["cluster"] = "gone"
    path.write_text(json.dumps(record))
    assert load(path).cluster is None
    assert load(path, cluster="new").cluster == "new"
    assert cli("run", path, "--jobs", "1")[0] == 0
    assert json.loads(path.read_text())["config"]["jobs"] == 1


@pytest.mark.parametrize("config", [{}, {"command": "benchmarks"}, {"command": [1]}])
def test_the_command_must_be_named(config):
    with pytest.raises(CnsegError, match="'command'"):
        cnseg.run(config)


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_examples_are_valid(example, cli, install, tmp_path):
    if example.stem == "new-method":
        if not all(installed().find(Segmenter, name).available() for name in ("dnacopy", "pelt")):
            pytest.skip("needs DNAcopy and ruptures")
        cli("plugin", "new", "mine", "-o", tmp_path / "mine")
        install((tmp_path / "mine/pyproject.toml").read_text(), tmp_path / "mine/src")
    for plugin in ("hmm", "glad", "mergelevels", "sara", "lrs", "flasso"):
        pytest.importorskip(f"cnseg_{plugin}")
    job = load(example)
    assert job.suite
    assert job.output.parent == example.parent / "results"


def test_the_schema_knows_every_command_and_method(cli):
    schema = json.loads(cli("schema")[1])
    assert schema["properties"]["command"]["enum"] == list(COMMANDS)
    tables = schema["$defs"]["segmenter"]["anyOf"][1:]
    (cbs,) = (table for table in tables if table["properties"]["name"]["const"] == "cbs")
    assert cbs["properties"]["alpha"]["description"]
    assert cbs["additionalProperties"] is False
