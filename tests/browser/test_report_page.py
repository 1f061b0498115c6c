"""The fleet report as a reader meets it."""

import pytest
from benchmark_results import generated

from benchmarks.generated_nodes import facts, fleet_facts

NAMES = ".row button"
FOCUSED = "document.activeElement.textContent"


@pytest.fixture(scope="module")
def three(publish):
    hosts = {"good": facts("good"), "off": facts("off", "unreachable"), "bad": facts("bad", "not-dax")}
    hosts["good"]["pmem_certificate"]["memory"]["kind"] = "volatile"
    return publish(hosts, left_out=["elsewhere"])


def test_it_opens_on_what_needs_attention(browser, three):
    browser.open(three)
    assert browser.texts("h1") == ["2 of 3 nodes need attention"]
    assert browser.texts(NAMES) == ["bad", "off", "good"]
    assert browser.texts(".details code") == ["umount /mnt/data0 && mount -o dax /mnt/data0"]
    assert browser.texts(".details .evidence") == ["generated: true"]
    assert browser.texts("#node-off .message") == ["ssh: connect to host port 22: Connection timed out"]
    assert browser.texts("#node-good .mark") == ["not persistent"]
    assert browser.texts("#node-good .details") == []
    browser.click("#left-out summary")
    assert browser.texts("#left-out p") == ["elsewhere"]


def test_it_loads_nothing_else(browser, three):
    browser.open(three)
    assert [event["request"]["url"] for event in browser.seen("Network.requestWillBeSent")] == [three]


def test_the_worst_target_shows_under_its_check_without_colour(browser, three):
    browser.open(three)
    cells = dict(zip(browser.texts("thead .check"), browser.texts("#node-bad .cell")))
    assert cells.pop("page-cache-bypass") == "✕"
    assert set(cells.values()) == {"✓"}
    spoken = [node["name"]["value"] for node in browser.call("Accessibility.getFullAXTree")["nodes"] if "name" in node]
    assert "page-cache-bypass: fail" in spoken


def test_capacity_is_drawn_to_scale(browser, three):
    browser.open(three)
    widths = browser.evaluate("[...document.querySelector('.region').children].map(part => part.offsetWidth)")
    assert [width / sum(widths) for width in widths] == pytest.approx([1 / 2, 1 / 3, 1 / 6], abs=0.01)


def test_the_keyboard_is_enough(browser, three):
    browser.open(three)
    browser.press("/", "o")
    assert browser.texts(NAMES) == ["off", "good"]
    browser.press("ArrowDown", "ArrowDown", "Enter")
    assert browser.evaluate(FOCUSED) == "good"
    assert browser.evaluate("document.activeElement.ariaExpanded") == "true"
    browser.press("Tab", "Enter")
    assert "32 faults for 64 MiB" in browser.texts("#node-good .checks p")
    browser.press("/", "x")
    assert browser.texts("#no-match") == ["No node matches these filters."]
    browser.press("Escape", "ArrowDown", "End", "ArrowUp")
    assert (browser.texts(NAMES), browser.evaluate(FOCUSED)) == (["bad", "off", "good"], "off")


def test_a_link_leads_to_its_node_through_any_filter(browser, three):
    browser.open(f"{three}#node-good")
    assert browser.texts("#node-good figcaption b") == ["region0", "region1"]
    browser.press("/", "g")
    browser.click("#causes a")
    assert browser.evaluate(FOCUSED) == "bad"


def test_a_benchmark_adds_a_column_and_charts(browser, publish):
    browser.open(publish({"n": facts("n") | {"pmem_benchmark": generated()}}))
    assert "performance" in browser.texts("thead .check")
    assert browser.evaluate("document.querySelector('.details svg').getBBox().width") > 100


def test_paper_carries_the_details_of_troubled_nodes(browser, publish):
    browser.open(publish(fleet_facts(7) | {"bad": facts("bad", "no-space")}))
    assert browser.texts(".details") == []
    assert browser.call("Page.printToPDF")["data"]
    browser.call("Emulation.setEmulatedMedia", media="print")
    assert browser.texts(".details .remedy") == ["Free 128 MiB in /mnt/data0."]
    assert browser.texts("#filters") == []


def test_it_reads_without_scripts(browser, three):
    browser.open(three, scripts=False)
    assert len(browser.texts(".details")) == 3
    assert browser.texts("#node-good figcaption b") == ["region0", "region1"]
    assert browser.texts("#filters") == []


@pytest.mark.parametrize("width", [400, 800, 1280])
def test_it_fits_the_window(browser, three, width):
    browser.open(three, width=width)
    assert browser.evaluate("document.documentElement.scrollWidth") <= width


def test_names_and_messages_stay_text(browser, publish):
    odd = "</noscript>\"'><u>{{ 6 * 7 }}&amp;</u>"
    own = facts(odd, "not-dax")
    certificate = own["pmem_certificate"]
    certificate["topology"]["regions"][0]["namespaces"][0].update(name=odd, mode=odd)
    certificate["checks"][0].update(
        id=odd, status="fail", target=odd, summary=odd, remedy=f"`{odd}`", evidence={odd: 1}
    )
    browser.open(publish({odd: own}, left_out=[odd]))
    assert browser.evaluate("document.querySelectorAll('u').length") == 0
    for selector in (NAMES, "#causes a", "thead .check", ".region .part", ".checks code", ".checks td"):
        assert odd in browser.texts(selector)
    browser.click("#causes a")
    assert browser.evaluate(FOCUSED) == odd
    browser.open(browser.evaluate("document.querySelector('.about a').href"))
    assert '"verdict": "failed"' in browser.evaluate("document.body.innerText")


def test_a_thousand_nodes_can_be_narrowed_to_one_cause(browser, publish):
    hosts = fleet_facts(1000)
    refused = [host for host, own in hosts.items() if (own["pmem_failure"] or {}).get("state") == "refused"]
    browser.open(publish(hosts))
    assert browser.texts("#shown") == ["1,000 nodes"]
    browser.click("#causes .refused button")
    assert browser.texts(NAMES) == refused
    assert browser.texts(".section") == ["Refused"]
    assert browser.texts("#shown") == [f"{len(refused)} of 1,000 nodes"]
    browser.click("#toggle-all")
    assert len(browser.texts(".message")) == len(refused)
    browser.click("#copy")
    browser.press("/")
    browser.call("Input.dispatchKeyEvent", type="keyDown", commands=["paste"])
    assert browser.evaluate("document.activeElement.value") == ",".join(refused)

    browser.click("#clear")
    browser.press("/", "Tab", "ArrowDown")
    assert len(browser.texts(NAMES)) == sum(bool(own["pmem_failure"]) for own in hosts.values())
