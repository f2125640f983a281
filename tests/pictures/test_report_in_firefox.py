"""The page's scripts in Firefox, which Playwright can drive only in a build of its own."""

import os
import shutil

import pytest

from allele_support import DIPLOID, segmented, tumour_table
from cnseg.model.quality import qc_row
from cnseg.segmenting.segment_page import write_segment_report
from picture_support import REGIONS, wide_fit, with_bands

SHOWN = """const text = (id) => document.getElementById(id).textContent;
return document.body.ariaBusy === "false" && {
  name: text("name"), problem: text("problem"), carriers: text("carriers-note"), fits: text("fits"),
  view: document.getElementById("profile").ariaLabel,
};"""


@pytest.fixture
def firefox(tmp_path):
    driver = pytest.importorskip("marionette_driver.marionette", reason="needs marionette_driver")
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("needs firefox on PATH")
    log = str(tmp_path / "firefox.log")
    browser = driver.Marionette(bin=os.path.realpath(program), port=0, headless=True, gecko_log=log)
    browser.start_session()
    yield browser
    browser.cleanup()


def test_links_regions_history_and_alleles(firefox, tmp_path):
    from marionette_driver import Keys, Wait

    def shown():
        return Wait(firefox, interval=0.02).until(lambda _: firefox.execute_script(SHOWN))

    fits = [
        wide_fit(),
        wide_fit("b", [(375, 8, 2.0)]),
        *segmented(tumour_table(DIPLOID[:8], 0.6)).fits,
    ]
    write_segment_report(
        path := tmp_path / "r.html", fits, list(map(qc_row, fits)), {}, (), with_bands(tmp_path)
    )
    firefox.navigate(f"{path.as_uri()}#sample=b&region=ERBB2")
    assert (shown()["name"], shown()["carriers"][:10]) == ("b", "1 of the 2")
    firefox.find_element("css selector", "#qc tbody tr:last-child td").click()
    assert "0.6" in shown()["fits"] or "0.59" in shown()["fits"]
    firefox.go_back()
    assert shown()["name"] == "b"
    for text, expected in REGIONS.items():
        (box := firefox.find_element("id", "region")).clear()
        box.send_keys(text + Keys.ENTER)
        assert expected in (shown()["problem"] or shown()["view"])
