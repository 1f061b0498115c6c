"""Filters, links and the page's address, in a fleet of which the page draws only a part at a time."""

import pytest

from benchmarks.generated_nodes import facts, fleet_facts

NAMES = ".row button"
OPEN = ".open .row button"
FOCUSED = "document.activeElement.textContent"
ODD_NAMES = ["fe80::1", "a&name=b", "100%", "é è"]


@pytest.fixture(scope="module")
def hosts():
    hosts = fleet_facts(160) | {name: facts(name, sockets=1) for name in ODD_NAMES}
    del hosts["node9"]
    return hosts


@pytest.fixture(scope="module")
def page(publish, hosts):
    return publish(hosts, left_out=["node9"])


def search(browser, text):
    field = "document.querySelector('[name=text]')"
    browser.evaluate(f"({field}.value = {text!r}, {field}.dispatchEvent(new Event('input', {{bubbles: true}})))")


def follow(browser, link):
    browser.evaluate(f"new Promise(done => (onhashchange = () => done(), location.hash = {link!r}))")
    browser.settle()


def test_a_complete_name_matches_only_itself(browser, page):
    browser.open(page)
    for text in ("node8,node24", "NODE8 node24"):
        search(browser, text)
        assert sorted(browser.texts(NAMES)) == ["node24", "node8"]
    search(browser, "ode8")
    assert len(browser.texts(NAMES)) == 11
    search(browser, "node9")
    assert (browser.texts(NAMES), browser.texts("#message")) == ([], ["node9 took no part in this run."])


def test_the_names_copied_are_all_that_match_and_never_none(browser, page, hosts):
    browser.open(page)
    browser.click("#copy")
    assert sorted(browser.clipboard().split(",")) == sorted(hosts)
    search(browser, "nothing")
    assert browser.evaluate("['copy', 'toggle-all'].every(id => document.getElementById(id).disabled)")
    browser.click("#copy")
    assert len(browser.clipboard().split(",")) == len(hosts)


def test_a_cause_narrows_the_fleet_and_stays_in_the_address(browser, page, hosts):
    refused = [host for host, own in hosts.items() if (own["pmem_failure"] or {}).get("state") == "refused"]
    browser.open(f"{page}#cause=refused")
    assert (browser.texts(NAMES), browser.texts(".section")) == (refused, ["Refused"])
    assert browser.texts("#shown") == [f"{len(refused)} of 163 nodes"]
    browser.click("#toggle-all")
    assert len(browser.texts(".message")) == len(refused)
    browser.click("#firmware button")
    browser.press("/", "Tab", "ArrowDown")
    assert browser.evaluate("location.hash") == "#verdict=attention&cause=firmware%3Aoptane-100%3A01.02.00.5446"
    assert len(browser.texts(NAMES)) == sum(
        bool(own["pmem_failure"] and own["pmem_certificate"]) for own in hosts.values()
    )


def test_the_later_rows_are_a_key_away(browser, page):
    browser.open(page)
    assert (len(browser.texts(NAMES)), browser.texts("#more span")) == (100, ["63 more nodes."])
    browser.press("/", "ArrowDown", "End", "ArrowDown")
    assert (len(browser.texts(NAMES)), browser.texts("#more")) == (163, [])
    assert browser.evaluate(FOCUSED) == browser.texts(NAMES)[100]


@pytest.mark.parametrize("scheme", ["http", "file"])
def test_going_back_from_a_nodes_file_finds_the_page_as_it_was(browser, page, site, hosts, scheme):
    browser.open(page if scheme == "http" else site.joinpath(*page.split("/")[-2:]).as_uri())
    browser.press("/", *"de15")
    names = browser.texts(NAMES)
    browser.click("#node-node159 .row button")
    browser.leave_and_return("#node-node159 .about a")
    assert (browser.texts(NAMES), browser.texts(OPEN)) == (names, ["node159"])
    modules = hosts["node159"]["pmem_certificate"]["topology"]["modules"]
    assert browser.texts(".modules td:nth-child(2)") == [module["serial"] for module in modules]


def test_the_same_link_again_shows_its_node_again(browser, page):
    browser.open(f"{page}#node-node159")
    browser.press("/", "x")
    assert browser.texts(NAMES) == []
    follow(browser, "#node-node159")
    assert browser.texts(OPEN) == ["node159"]
    assert browser.is_in_view("#node-node159 .row")


def test_the_results_of_a_search_are_in_view(browser, page):
    browser.open(page, width=1280, height=800)
    assert not browser.is_in_view(".row")
    browser.press("/", *"de15")
    assert browser.is_in_view("[name=text]")
    assert browser.is_in_view(".node:last-child .row")


def test_a_link_opens_its_node_however_the_name_is_written(browser, page):
    browser.open(f"{page}#node-fe80%3A%3A1")
    assert browser.texts(OPEN) == ["fe80::1"]
    for name in reversed(ODD_NAMES):
        follow(browser, f"#node-{name}")
        assert browser.texts(OPEN) == [name]
        assert browser.is_in_view(".open .row")


@pytest.mark.parametrize(
    ("link", "message"),
    [
        ("node-<u>", "This report has no node called <u>."),
        ("node-node9", "node9 took no part in this run."),
        ("cause=mended", "No node in this report has the cause mended, so that filter is off."),
    ],
)
def test_a_link_that_leads_nowhere_says_so(chromium, page, link, message):
    chromium.open(f"{page}#{link}", height=800)
    assert chromium.texts("#message") == [message]
    assert chromium.is_in_view("#message")


def test_without_scripts_every_node_is_at_least_named(chromium, page, hosts):
    chromium.open(page, scripts=False)
    [others] = chromium.texts("#other-nodes")
    assert set(hosts) - {"é è"} <= {*chromium.texts(NAMES), *others.split()}
    assert len(chromium.texts(".details")) == len(chromium.texts(NAMES)) > 50


def test_paper_has_every_troubled_node_of_a_large_fleet(chromium, publish):
    chromium.open(publish({f"n{number}": facts("n", "not-dax") for number in range(110)}))
    chromium.click("#node-n99 .row button")  # by now the page has unpacked the others too
    chromium.evaluate("dispatchEvent(new Event('beforeprint'))")
    chromium.call("Emulation.setEmulatedMedia", media="print")
    assert len(chromium.texts(".details .remedy")) == 110
