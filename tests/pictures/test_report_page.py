"""The `report.html` of a segmented cohort, in a real browser."""

import shutil
import subprocess
import sys
import weakref
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from allele_support import DIPLOID, segmented, tumour_table
from cnseg.files.annotation import Annotation
from cnseg.files.regions import Regions
from cnseg.model.quality import qc_row
from cnseg.model.segments import Call
from cnseg.pictures.palette import CALL_COLOURS, INK, LOH, MAJOR
from cnseg.segmenting import segment_page
from cnseg.segmenting.segment_page import write_segment_report
from picture_support import AWKWARD_NAMES, GENES, REGIONS, known_fit, wide_fit, with_bands

CONFIG = {"method": "known", "inputs": ["/home/someone/tumours.tsv"]}
LEFT, RIGHT = 112, 8  # the margins of a canvas
ROWS_OF_COLOUR = """([id, colour, x]) => {
  const canvas = document.getElementById(id);
  const { data } = canvas.getContext("2d").getImageData(x - 2, 0, 5, canvas.height);
  const near = (at) => colour.every((part, i) => Math.abs(data[at + i] - part) < 30);
  const pixels = Array.from({ length: data.length / 4 }, (_, i) => i);
  return pixels.filter((i) => data[4 * i + 3] > 128 && near(4 * i)).map((i) => Math.floor(i / 5));
}"""


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="needs playwright")
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("needs chromium on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


@pytest.fixture
def report(browser, tmp_path):
    """Opens the page of some fits. Afterwards it must have raised nothing and fetched nothing."""
    page = browser.new_page(viewport={"width": 1300, "height": 1600})
    path, problems, requests = tmp_path / "report.html", [], []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.on("request", lambda request: requests.append(request.url))

    def open_page(*fits, annotation=None):
        write_segment_report(path, fits, list(map(qc_row, fits)), CONFIG, (), annotation)
        page.goto(path.as_uri())
        return settled(page)

    yield open_page
    page.close()
    assert problems == []
    assert {url.partition("#")[0] for url in requests} == {path.as_uri()}


def settled(page):
    page.wait_for_selector("body[aria-busy=false]")
    return page


def spot(page, canvas, across, y):
    """The point of the window at a share of a picture's width."""
    box = page.locator(canvas).bounding_box()
    return box["x"] + LEFT + across * (box["width"] - LEFT - RIGHT), box["y"] + y


def tooltip(page, canvas, across, y):
    page.mouse.move(*spot(page, canvas, across, y))
    texts = page.locator("#tooltip span").all_text_contents()
    return dict(zip(texts[::2], texts[1::2], strict=True))


def rows_of_colour(page, canvas, colour, across):
    x = spot(page, canvas, across, 0)[0] - page.locator(canvas).bounding_box()["x"]
    return page.evaluate(ROWS_OF_COLOUR, [canvas[1:], list(bytes.fromhex(colour[1:])), round(x)])


def go(page, region):
    page.fill("#region", region)
    page.press("#region", "Enter")
    return settled(page).input_value("#region")


def test_names_stay_text(report):
    page = report(*(known_fit(name, names=("<i>1", "</script>")) for name in AWKWARD_NAMES))
    assert page.locator("#sample option").all_text_contents() == AWKWARD_NAMES
    assert page.locator("#qc td:first-child").all_text_contents() == AWKWARD_NAMES
    assert page.text_content("#name") == "<b>x</b>"
    assert tooltip(page, "#heatmap", 0.5, 10)["Sample"] == "<b>x</b>"
    assert page.locator("b").count() == 0
    assert "someone" not in page.content()
    assert "tumours.tsv" in page.text_content(".settings")


def test_zooming(report):
    page = report(known_fit(events=[(50, 10, 0.5), (250, 5, -2.0)]))
    assert page.locator("#heatmap").count() == 0
    assert page.locator("#events tbody tr").count() == 2

    assert go(page, "2:10k-0.06M") == "chr2:10,000-60,000"
    assert page.locator("#events td").all_text_contents()[:2] == ["chr2:51,000-55,000", "deletion"]
    page.mouse.move(*spot(page, "#profile", 0.2, 100))
    page.mouse.down()
    page.mouse.move(*spot(page, "#profile", 0.6, 100))
    page.mouse.up()
    ends = page.input_value("#region").removeprefix("chr2:").replace(",", "").split("-")
    assert list(map(int, ends)) == pytest.approx([20_000, 40_000], abs=100)
    page.go_back()
    assert page.input_value("#region") == "chr2:10,000-60,000"
    page.click("#zoom-out")
    assert page.input_value("#region") == "chr2"

    page.click("#genome")
    page.mouse.click(*spot(page, "#profile", 0.3, 400))
    assert settled(page).input_value("#region") == "chr1"
    page.click("#events tbody tr")
    assert page.input_value("#region").startswith("chr1:37,")

    for region, cause in {"chr9": "No probe", "1:x": "like chr8", "1:9-2": "ends before"}.items():
        go(page, region)
        assert cause in page.text_content("#problem")


def test_hover_gives_the_segment_its_evidence_and_the_probe(report):
    evidence = {"p_values": [3e-200, 0.01], "probabilities": [0.9, 1]}
    fit = known_fit(
        sizes=(101,),
        events=[(40, 21, 0.5)],
        spacing=50_000_000,  # past what 32 bits hold
        noise=0,
        intervals=[[38, 41], [61, 61]],
        **evidence,
    )
    page = report(fit)
    level = rows_of_colour(page, "#profile", INK, 0.5)[0]
    assert tooltip(page, "#profile", 0.5, level) == {
        "Probe": "0.500 at chr1:2,550,000,000",
        "Segment": "chr1:2,050,000,000-3,050,000,000",
        "Size": "1000 Mb, 21 probes",
        "Call": "gain",
        "Mean log2": "0.500",
        "From baseline": "0.500",
        "Level": "0.500",
        "Left breakpoint, p": "3e-200",
        "Left breakpoint, probability": "0.900",
        "Left breakpoint, within": "1,950,000,000-2,100,000,000",
    }
    assert "Left breakpoint, p" not in tooltip(page, "#profile", 0.1, 20)


def test_the_table_the_heatmap_and_the_profile_follow_each_other(report):
    page = report(
        known_fit("a", events=[(0, 100, 0.5)]),
        known_fit("b", events=[(10 * i, 5, -0.5) for i in range(6)]),
        known_fit("noisy", sizes=(100, 100), names=("1", "1"), noise=2),
    )
    assert page.locator("#qc tr.marked td:first-child").all_text_contents() == ["noisy"]
    counts = tooltip(page, "#frequency", 0.25, 50)
    assert (counts["Gained"], counts["Lost"]) == ("1 of 3 (33%)", "0 of 3 (0%)")
    assert tooltip(page, "#frequency", 0.9, 50)["Gained"] == "0 of 2 (0%)"

    page.click("#qc th button:text-is('segments')")
    assert page.locator("#qc td:first-child").all_text_contents() == ["noisy", "a", "b"]
    page.mouse.click(*spot(page, "#heatmap", 0.5, 10))
    assert settled(page).text_content("#name") == "noisy (poor)"
    page.click("#qc td:text-is('a')")
    page.keyboard.press("ArrowRight")
    assert settled(page).text_content("#name") == "b"


def test_a_focal_event_shows_everywhere_among_1_8_million_probes(report, tmp_path):
    size, at = 1_800_000, 1_234_567
    events = [(at - 50_000, 100_000, 0.5), (at, 1, 3.0)]
    fit = known_fit(sizes=(size,), events=events, noise=0.3)
    fit.profile.probes.start[:] += np.random.default_rng(0).integers(0, 1000, size)
    page = report(fit, fit, fit)
    assert (tmp_path / "report.html").stat().st_size < 15e6
    assert "in this page" in page.text_content("#about")

    red = CALL_COLOURS[Call.AMPLIFICATION]
    for canvas in ("#profile", "#frequency", "#heatmap"):
        assert rows_of_colour(page, canvas, red, at / size)
        assert not rows_of_colour(page, canvas, red, at / size + 0.01)
    details = tooltip(
        page, "#profile", at / size, rows_of_colour(page, "#profile", INK, at / size)[0]
    )
    assert details["Probe"].startswith(f"{fit.profile.values[at]:.3f} at chr1:1,234,568,")
    assert tooltip(page, "#heatmap", at / size, 10)["Call"] == "amplification"


def cohort_page(report):
    heights = {"flat": 0, "lost": -0.6, "=a&b": 2.0, "gained": 0.5}
    fits = [wide_fit(name, [(375, 8, height)]) for name, height in heights.items()]
    return report(*fits, annotation=GENES)


def test_regions_as_in_a_figure(report, tmp_path):
    page = report(wide_fit(), annotation=with_bands(tmp_path))
    for text, shown in REGIONS.items():
        go(page, text)
        if shown.startswith("chr") and ":" in shown:
            assert settled(page).get_attribute("#profile", "aria-label").endswith(shown)
        else:
            assert shown in page.text_content("#problem")


def test_the_address_holds_the_sample_and_the_region(report):
    page = cohort_page(report)

    def shown():
        return settled(page).text_content("#name"), page.input_value("#region")

    page.select_option("#sample", "2")
    go(page, "ERBB2")
    page.reload()
    assert shown() == ("=a&b", "ERBB2")
    page.select_option("#sample", "1")
    page.go_back()
    assert shown() == ("=a&b", "ERBB2")
    page.click("#genome")
    page.mouse.move(*spot(page, "#profile", 0.5, 100))
    page.mouse.down()
    page.mouse.move(*spot(page, "#profile", 0.95, 100))
    page.mouse.up()
    link, picture = page.evaluate("location.href"), settled(page).locator("#profile").screenshot()
    assert "to=chrX" in link
    page.reload()
    assert settled(page).locator("#profile").screenshot() == picture
    page.goto(link.partition("#")[0] + "#sample=nobody&region=17")
    assert "No sample is named 'nobody'" in settled(page).text_content("#problem")


def test_a_tooltip_never_outlives_its_sample(report):
    page = cohort_page(report)
    assert tooltip(page, "#profile", 0.2, 100)
    page.keyboard.press("ArrowRight")
    assert settled(page).locator("#tooltip").is_hidden()


def test_the_samples_altered_in_a_region_are_listed_and_come_first(report):
    page = cohort_page(report)
    assert page.locator("#carriers").is_hidden()
    go(page, "ERBB2")
    assert page.locator("#carriers td:first-child").all_text_contents() == [
        "=a&b",
        "gained",
        "lost",
    ]
    copied = [line.split("\t") for line in page.input_value("#carriers-text").splitlines()]
    assert copied[1][:2] + copied[1][3:] == [
        "'=a&b",
        "amplification",
        "chr17",
        "37600000",
        "38300000",
    ]
    rows = [tooltip(page, "#heatmap", 0.5, 15 + 22 * row)["Sample"] for row in range(4)]
    assert rows == ["=a&b", "gained", "flat", "lost"]


def test_a_gene_at_a_breakpoint_lists_the_nearer_segment_and_a_sample_each_change(report):
    fit = known_fit(sizes=(20,), events=[(0, 10, 2.0), (15, 5, -1.0)], spacing=100_000)
    genes = Regions.of("g", [("IN", "1", 1_010_000, 1_020_000), ("OUT", "1", 1_080_000, 1_090_000)])
    page = report(fit, replace(fit, name="b"), annotation=Annotation(genes))
    expected = {"IN": ["amplification"], "OUT": [], "1": ["amplification", "deletion"]}
    for region, calls in expected.items():
        go(page, region)
        assert page.locator("#carriers td:nth-child(2)").all_text_contents() == calls * 2
        assert page.text_content("#carriers-note").startswith(f"{2 * bool(calls)} of the 2")


def test_the_numbers_are_those_of_the_table(report):
    fit = known_fit(sizes=(20,), events=[(0, 10, 2.0)], spacing=100_000)
    fit = replace(fit, segments=replace(fit.segments, levels=fit.segments.levels + 0.6))
    page = report(fit, fit)
    assert tooltip(page, "#profile", 0.2, 20)["From baseline"] == f"{fit.segments.means[0]:.3f}"
    go(page, "1:1,010,000-1,040,000")  # between two segments
    assert tooltip(page, "#frequency", 0.5, 50)["Amplified"] == "0 of 2 (0%)"
    assert page.text_content("#carriers-note").startswith("0 of the 0")


def test_the_range_follows_the_zoom_and_a_level_beyond_it_is_marked(report):
    page = report(known_fit(events=[(40, 20, -4.85), (200, 50, 0.5)]))
    assert len(set(rows_of_colour(page, "#profile", INK, 49.5 / 298))) > 6  # an arrowhead
    before = (
        rows_of_colour(page, "#profile", INK, 0.75)[0]
        - rows_of_colour(page, "#profile", INK, 0.95)[0]
    )
    go(page, "2")
    after = (
        rows_of_colour(page, "#profile", INK, 0.25)[0]
        - rows_of_colour(page, "#profile", INK, 0.9)[0]
    )
    assert after / before > 2
    go(page, "1")
    assert len(set(rows_of_colour(page, "#profile", INK, 0.25))) <= 3


def test_rows_are_reached_by_keyboard_explained_and_all_printed(report):
    page = report(
        *(known_fit(f"s{i}", events=[(6 * j, 3, 0.5) for j in range(30)]) for i in range(40))
    )
    assert "noise from one probe to the next" in page.text_content("#meanings")
    page.focus("#qc th:last-child button")
    for key in ("Tab", "ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    assert settled(page).text_content("#name") == "s2"
    page.focus("#events th:last-child button")
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    assert settled(page).input_value("#region").startswith("chr1:1,000-")
    page.emulate_media(media="print")
    hidden = "all => all.map((box) => box.scrollHeight - box.clientHeight)"
    assert not any(page.locator(".scroll").evaluate_all(hidden))


def test_alleles_copies_and_fits_show_for_the_samples_that_have_them(report):
    page = report(*segmented(tumour_table(DIPLOID, 0.6)).fits, known_fit())
    across = 5.5 / len(DIPLOID)
    assert rows_of_colour(page, "#alleles", LOH, across)
    assert rows_of_colour(page, "#copies", MAJOR, across)
    details = tooltip(page, "#copies", across, 50)
    assert (details["Call"], details["Major + minor"]) == ("copy-neutral LOH", "2 + 0")
    assert float(page.locator("#fits td").nth(1).text_content()) == pytest.approx(0.6, abs=0.03)
    page.keyboard.press("ArrowRight")
    assert settled(page).locator("#alleles").is_hidden()


def test_a_single_probe(report):
    assert report(known_fit(sizes=(1,))).input_value("#region") == "chr1"


def test_failed_inputs_are_named(tmp_path):
    failures = [{"file": "/data/<b>.tsv"}, {"file": "/data/all.tsv", "sample": "blank"}]
    write_segment_report(
        tmp_path / "report.html", [known_fit()], [qc_row(known_fit())], CONFIG, failures
    )
    assert "why: &lt;b&gt;.tsv, blank</p>" in (tmp_path / "report.html").read_text("utf-8")


def test_each_fit_is_read_once_and_let_go(tmp_path, monkeypatch):
    read, held = [], []

    class Lazy(Sequence):
        def __len__(self):
            return 40

        def __getitem__(self, index):
            held.append(sum(values() is not None for values in read))
            fit = known_fit(str(range(40)[index]), sizes=(20_000, 100 + index))
            read.extend(map(weakref.ref, (fit.profile.values, fit.profile.probes.start)))
            return fit

    monkeypatch.setattr(segment_page, "PAGE_PROBES", 40_000)
    write_segment_report(tmp_path / "report.html", Lazy(), [qc_row(known_fit())] * 40, CONFIG)
    assert len(read) == 2 * 40
    assert max(held) <= 2
    assert (tmp_path / "report.html").stat().st_size < 300_000


def test_the_page_needs_no_heavy_library(tmp_path):
    script = (
        "import pathlib, sys, picture_support, cnseg.model.quality\n"
        "import cnseg.segmenting.segment_page as page\n"
        "fits = [picture_support.known_fit()] * 2\n"
        "qc = list(map(cnseg.model.quality.qc_row, fits))\n"
        "page.write_segment_report(pathlib.Path(sys.argv[1]), fits, qc, {})\n"
        "print(*{'matplotlib', 'pandas', 'scipy.stats'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", script, tmp_path / "report.html"]
    done = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, check=True)
    assert done.stdout.split() == []
