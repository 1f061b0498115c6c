"""A fleet with a history and a server of 4 sockets: on a phone, in the dark, and by keyboard."""

import pytest

from benchmarks.generated_nodes import facts, refusal
from tests.unit.report.runs import changed, fleet_on, passive, with_module

LONG_NAME = "hana-production-east-hall-rack-seventeen-server-one.invalid"
REMEDY = "Run `ndctl disable-namespace namespace0.0 && ndctl enable-namespace namespace0.0`, and then `echo '<&>'`."
OPEN_EVERYTHING = "document.querySelectorAll('details').forEach(each => each.open = true)"
# The words of the page that end outside the window, or that are split although a line could hold them.
CUT_WORDS = r"""(() => {
    const cut = [], walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), range = new Range();
    while (walker.nextNode()) {
        const text = walker.currentNode;
        if (!text.parentElement.checkVisibility() || text.parentElement.closest(".region, select")) continue;
        for (const word of text.data.matchAll(/\w+/g)) {
            range.setStart(text, word.index);
            range.setEnd(text, word.index + word[0].length);
            const boxes = [...range.getClientRects()].filter(box => box.width > 0);
            if (boxes.length > 1 || boxes.some(box => box.right > innerWidth)) cut.push(word[0]);
        }
    }
    return cut;
})()"""
# The brightness of the page, and the least contrast of any text with its background, as WCAG defines them.
COLOURS = r"""(() => {
    const channels = colour => colour.match(/[\d.]+/g).map(Number);
    const linear = value => value <= 10 ? value / 3294 : ((value / 255 + 0.055) / 1.055) ** 2.4;
    const weights = [0.2126, 0.7152, 0.0722];
    const light = colour => weights.reduce((sum, weight, i) => sum + weight * linear(channels(colour)[i]), 0);
    const behind = element => {
        const colour = getComputedStyle(element).backgroundColor;
        return channels(colour)[3] === 0 ? behind(element.parentElement) : colour;
    };
    const contrasts = [...document.querySelectorAll("body *")]
        .filter(element => element.checkVisibility() && [...element.childNodes].some(node => node.data?.trim()))
        .map(element => [light(getComputedStyle(element).color) + 0.05, light(behind(element)) + 0.05])
        .map(pair => Math.max(...pair) / Math.min(...pair));
    return [light(behind(document.body)), Math.min(...contrasts)];
})()"""


@pytest.fixture(scope="module")
def page(publish_fleet):
    before = {
        LONG_NAME: with_module(facts(LONG_NAME, sockets=4), life_used_percent=50),
        "mended": facts("mended", "media-errors"),
        "quiet": facts("quiet", "no-stripe-unit"),
    }
    big = changed(
        facts(LONG_NAME, "not-dax", "no-space", "dirty-shutdown", sockets=4), "page-cache-bypass", remedy=REMEDY
    )
    now = {
        LONG_NAME: with_module(big, life_used_percent=60, health="non-critical", min_firmware="01.02.00.6000"),
        "mended": with_module(facts("mended"), id="8089-a2-2101-0000beef", serial="0000beef"),
        "quiet": passive(facts("quiet")),
        "mode": refusal("needs-consent"),
        **{f"locked{number}": refusal("locked") for number in range(4)},
    }
    return publish_fleet(fleet_on(0, before), fleet_on(10, now, not_reached=["later"]))


def test_it_opens_with_what_changed(chromium, page):
    chromium.open(page, height=800)
    assert chromium.texts("h1") == ["7 of 8 nodes need attention; 1 not reached"]
    assert chromium.texts("h2")[0] == "What changed since 2026-01-01 00:00 UTC"
    labels = [label[1:].strip() for label in chromium.texts("#changes h3 .badge")]
    assert labels == [*["new failure"] * 4, "not checked again", "rising wear", "DIMM replaced", "recovered"]
    assert chromium.texts("#changes .wear .change")[0].endswith("reaches the limit of 95% on 2026-02-15.")
    assert "Remedy: Run xfs_io -c 'extsize 2m' /mnt/data0." in chromium.texts("#changes .standing .change")[0]
    chromium.click("#changes .standing a")
    assert chromium.texts(".open .mark") == ["partly checked", "earlier failure"]
    assert len(chromium.texts(".open .verdicts li")) == 2


def test_each_refusal_has_its_count_and_next_step(browser, page):
    browser.open(page)
    assert browser.texts("#causes .refused .hosts") == ["4 nodes", "1 node: mode"]
    assert ["pmem_allow_destroy" in step for step in browser.texts("#causes .refused .next-step")] == [False, True]
    browser.click("#causes .refused .hosts button")
    assert browser.texts(".row button") == [f"locked{number}" for number in range(4)]


def test_a_large_server_shows_each_module_and_its_firmware(chromium, page):
    chromium.open(f"{page}#node-{LONG_NAME}")
    assert chromium.texts(".modules caption b") == [f"Socket {number}" for number in range(4)]
    firmware = chromium.texts(".modules td:nth-child(3)")
    assert firmware[0].endswith("too old")
    assert firmware[1:] == ["01.02.00.5446"] * 23
    assert chromium.texts("#firmware .badge")[0].endswith("1 too old")


def test_on_a_phone_no_word_is_cut_off_or_split(browser, page):
    browser.open(f"{page}#open=all", width=390)
    browser.evaluate(OPEN_EVERYTHING)
    assert browser.evaluate("[innerWidth, document.documentElement.scrollWidth <= innerWidth]") == [390, True]
    assert browser.evaluate(CUT_WORDS) == []


@pytest.mark.parametrize("dark", [False, True])
def test_all_text_can_be_read_in_either_theme(browser, page, dark):
    browser.open(f"{page}#open=all", dark=dark)
    browser.evaluate(OPEN_EVERYTHING)
    brightness, least_contrast = browser.evaluate(COLOURS)
    assert (brightness < 0.1) == dark
    assert least_contrast >= 4.5


def test_every_command_can_be_copied_by_keyboard(browser, page):
    browser.open(f"{page}#open=all")
    assert browser.evaluate(
        "[...document.querySelectorAll('code')].every(code => code.nextSibling.matches?.('button'))"
    )
    browser.press("/", "ArrowDown", "Tab", "Tab", "Enter")
    assert browser.clipboard() == "echo '<&>'"
