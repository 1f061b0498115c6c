"""A node's benchmark, with every suite, as a browser lays it out."""

import pytest
from ansible_collections.daxready.pmem.plugins.module_utils.contracts.benchmark_suites import SUITES
from benchmark_results import SSD, WORKSPACES, generated, server

from benchmarks.generated_nodes import facts

WIDTHS = "[...document.querySelectorAll('.flame')[0].children].map(box => box.offsetWidth / box.parentNode.offsetWidth)"
COLOURS = """[...document.querySelectorAll('.bench figure')[0].querySelectorAll('%s')]
    .map(each => getComputedStyle(each).color)"""


@pytest.fixture(scope="module")
def page(publish):
    result = generated(bench=server(workspaces=[*WORKSPACES, SSD]), chosen=SUITES)
    return publish({"n": facts("n") | {"pmem_benchmark": result}})


def test_it_fits_a_phone_in_the_dark_and_its_drawings_are_to_scale(browser, page):
    browser.open(page, width=360, dark=True)
    assert any(answer.startswith("fsdax or devdax?") for answer in browser.texts(".bench .answer"))
    assert browser.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert browser.evaluate(WIDTHS) == pytest.approx([1, 0.5, 0.45, 0.1], abs=0.01)
    lines, swatches = (browser.evaluate(COLOURS % selector) for selector in ("svg g", ".swatch"))
    assert lines == swatches
    assert len(set(lines)) == len(lines) == 8
