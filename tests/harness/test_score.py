import pandas as pd
import pytest

import cnseg

HEADER = "ID\tchrom\tloc.start\tloc.end\tnum.mark\tseg.mean"
EXACT = ["a 1 1 50 50 0", "a 1 51 60 10 0.5", "a 1 61 100 40 0", "a X 1 100 100 0"]


@pytest.fixture
def folder(tmp_path):
    """The truth of one sample: a gain of ten probes in the middle of chromosome 1."""
    rows = [(c, p, 0.5 * (c == "1" and 50 < p <= 60)) for c in "1X" for p in range(1, 101)]
    truth = pd.DataFrame(rows, columns=["chromosome", "position", "a"])
    truth.to_csv(tmp_path / "truth.tsv", sep="\t", index=False)
    return tmp_path


def write(folder, rows, header=HEADER, separator="\t"):
    lines = [header, *(row.replace(" ", separator) for row in rows)]
    (folder / "tool.seg").write_text("\n".join(lines) + "\n")
    return folder / "truth.tsv", folder / "tool.seg"


@pytest.mark.parametrize(
    ("rows", "errors", "miscalled"),
    [
        (EXACT, 0, 0),
        (EXACT[::-1], 0, 0),
        ([EXACT[1]], 0, 0),  # calls alone
        (["a chr1 0 51 0 0", "a chr1 51 60 0 0.5", "a 23 0 100 0 0"], 0, 0),
        (["a 1 1 100 100 0"], 2, 10),
        (["a X 1 100 100 0"], 2, 10),  # leaving out a chromosome hides nothing
        (["a 1 1 45 0 0", "a 1 46 60 0 -0.5", "a 1 61 100 0 0"], 2, 15),
    ],
)
def test_segments_are_laid_over_the_truth(folder, rows, errors, miscalled):
    scores = cnseg.score(*write(folder, rows)).replicates.iloc[0]
    assert (scores["errors"], scores["miscalled"]) == (errors, miscalled)


def test_a_file_that_lacks_a_sample_is_named(folder, caplog):
    truth = pd.read_csv(folder / "truth.tsv", sep="\t")
    truth.assign(b=truth["a"]).to_csv(folder / "truth.tsv", sep="\t", index=False)
    whole = write(folder, [*EXACT, "b 1 51 60 10 0.5"])[1].rename(folder / "whole.seg")
    cnseg.score(folder / "truth.tsv", [whole, write(folder, EXACT)[1]])
    assert "tool.seg lacks 1 of the samples" in caplog.text
    assert "whole.seg" not in caplog.text


def test_the_command_shows_and_writes(cli, folder):
    files = write(folder, EXACT, "By a tool\n\nSample,Chromosome,Start,End,N,Segment_Mean", ",")
    status, output, _ = cli("score", *files, "-o", folder / "out", "--no-report")
    scores = pd.read_csv(folder / "out" / "scores.tsv", sep="\t").set_index("metric")
    assert (status, "sensitivity_w2" in output) == (0, True)
    assert list(scores.loc["sensitivity_w0", ["method", "value"]]) == ["tool.seg", 1]


@pytest.mark.parametrize(
    ("rows", "complaint"),
    [
        (["A 1 1 100 100 0"], "line 2: the truth has no sample 'A'"),
        (["a 1 1 60 60 0", "a 1 40 100 60 1"], "line 3: this segment overlaps"),
        (["a 1 90 10 1 0"], "must not end before its start"),
        (["a 1 1 100 100 NA"], "needs a value"),
        (["a 7 1 100 100 0"], "holds one of its probes"),
    ],
)
def test_bad_segments_are_refused(cli, folder, rows, complaint):
    status, _, error = cli("score", *write(folder, rows))
    assert (status, complaint in error) == (2, True), error


@pytest.mark.parametrize(
    ("data", "method", "options", "totals"),
    [
        ("simulated/tumour", "cbs", {}, {"errors": 505, "miscalled": 2867}),
        ("coriell", "cbs", {}, {"missed_w2": 2, "false_w2": 119, "miscalled": 7}),
        ("coriell", "hmm", {"profiles": True}, {"missed_w2": 0, "false_w2": 467, "miscalled": 63}),
        ("coriell", "cbs-mergelevels", {"profiles": True, "call": "level"}, {"miscalled": 2752}),
        ("simulated/resampled", "cbs", {"tolerance": 5}, {"errors": 321}),
        ("simulated/germline-t8", "cbs", {}, {"power": 49, "false_breakpoints": 20}),
    ],
)
def test_the_originals_get_their_known_scores(shared, data, method, options, totals):
    if "profiles" in options:
        options = options | {"profiles": shared / "data" / f"{data}.tsv.gz"}
    segments = shared / "reference" / f"{data.split('/')[-1]}.{method}.tsv.gz"
    scores = cnseg.score(shared / "data" / f"{data}-truth.tsv.gz", segments, **options).replicates
    found = scores[scores["method"] == segments.name][list(totals)].sum()
    assert dict(found) == pytest.approx(totals)
