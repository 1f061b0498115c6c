from xml.etree import ElementTree

import pytest
from ansible_collections.daxready.pmem.plugins.module_utils.contracts.benchmark import SUITES
from ansible_collections.daxready.pmem.plugins.plugin_utils.report import charts_svg
from ansible_collections.daxready.pmem.plugins.plugin_utils.report.charts import node_section
from benchmark_results import WORKSPACES, generated, server


def text_of(result):
    return "".join(ElementTree.fromstring(node_section(result)).itertext())


def test_every_suite_is_drawn_beside_the_published_figures():
    section = ElementTree.fromstring(node_section(generated()))
    assert [heading.text for heading in section.iter("h4")] == list(SUITES)
    assert all(len(charts) >= 2 for charts in section.iter("div"))
    assert "Published for such hardware: 39.4 GB/s read" in "".join(section.itertext())


def test_a_line_is_drawn_to_scale():
    chart = ElementTree.fromstring(charts_svg.lines("t", {"a": {1: 0, 2: 5, 3: 10}}, "threads", str))
    assert chart.find(".//path[@class='line']").get("d") == "M50 156L186 83L322 10"


@pytest.mark.parametrize("value", [1e-7, 0.3, 1, 1000, 57.8e6])
@pytest.mark.parametrize("logarithmic", [False, True])
def test_a_lone_point_of_any_size_lies_within_the_chart(value, logarithmic):
    chart = ElementTree.fromstring(charts_svg.lines("t", {"a": {4: value}}, "threads", str, logarithmic))
    x, y = map(int, chart.find(".//path[@class='line']").get("d")[1:].split())
    assert 0 < x < charts_svg.WIDTH
    assert 0 < y < charts_svg.HEIGHT


def test_a_nodes_words_stay_text():
    words = '<script>"&'
    result = generated(bench=server(workspaces=WORKSPACES[3:]))
    result["hardware"]["cpu"] = words
    for entry in (*result["measurements"], *result["not_measured"]):
        entry["series"] += words
    assert "<script" not in node_section(result)
    assert f"Not measured: sector, cached{words}" in text_of(result)


def test_emulated_and_interrupted_runs_are_marked():
    assert "mulated" not in text_of(generated())
    marked = text_of({**generated(), "emulated": True, "state": "interrupted"})
    assert "not hardware figures" in marked
    assert marked.count("(emulated)") == len(SUITES)
    assert "interrupted" in marked


def test_broken_results_cost_only_their_own_section():
    assert "can't be drawn" in text_of({"format": 1})


def test_one_thread_count_is_drawn_as_bars():
    result = generated(chosen=["io-modes"])
    result["measurements"] = [row for row in result["measurements"] if row["threads"] == 1]
    section = ElementTree.fromstring(node_section(result))
    assert [len(list(chart.iter("rect"))) for chart in section.iter("svg")] == [6, 6, 6]
