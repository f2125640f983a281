import shutil
from typing import ClassVar

import pytest

import cnseg
from cnseg.plugin import Segmenter

HOSTILE = "</td><script>document.title='x'</script>$_$"


class Toy(Segmenter):
    name: ClassVar[str] = "toy"
    note: str

    def segment(self, profile, context):
        if self.note == "fails":
            raise ValueError(HOSTILE)
        return [len(profile) // 3]


def test_the_page_works_offline_in_a_browser(tmp_path):
    pytest.importorskip("cnseg_cbs")
    playwright = pytest.importorskip("playwright.sync_api", reason="needs playwright")
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs chromium on PATH")
    suites = ["resolution:chromosomes=2", "germline:probes=1000,snr=2", "association:probes=60"]
    methods = [Toy(note=HOSTILE), "cbs", Toy(note="fails")]
    cnseg.benchmark(
        suites, methods, merge=["none", "auto"], filter=True, replicates=2, output=tmp_path
    )

    problems, requests, address = [], [], (tmp_path / "report.html").as_uri()
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=program).new_page()
        page.on("pageerror", lambda error: problems.append(error))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(address)
        headings = " ".join(page.locator("h2, h3").all_inner_texts())
        for number in (2, 3, 4, 6):
            assert f"2005, Fig. {number}" in headings
        for figure in ("Figs 1 and 2", "Fig. 3"):
            assert f"2013, {figure}" in headings
        assert page.locator("#verdicts li").first.inner_text().startswith("On resolution")
        assert headings.count("Table 1") == 2
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
        assert HOSTILE in page.inner_text("#failures")
        assert page.title() == "Benchmark"

        board = page.locator("#suite-2 table").first
        orders = []
        for _ in range(2):
            board.get_by_role("button", name="errors").click()
            cells = board.locator("tbody td:nth-child(2)").all_inner_texts()
            orders.append([float(cell) for cell in cells if cell])
        assert len(set(orders[0])) > 1
        assert sorted(orders) == [sorted(orders[0]), sorted(orders[0], reverse=True)]

        page.locator("#suite-2 summary", has_text="Every method").click()
        wide = page.locator("#suite-2 details[open] .scroll")
        left = wide.locator("td").first.bounding_box()["x"]
        assert wide.evaluate("box => { box.scrollLeft = 400; return box.scrollLeft }") > 0
        assert wide.locator("td").first.bounding_box()["x"] == left
    assert (problems, requests) == ([], [address])
