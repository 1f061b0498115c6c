import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from tempfile import mkdtemp

import pytest
from ansible_collections.daxready.pmem.plugins.plugin_utils.report.files import write_report
from ansible_collections.daxready.pmem.plugins.plugin_utils.report.fleet import Fleet
from ansible_collections.daxready.pmem.plugins.plugin_utils.report.judging import judge_fleet

from benchmarks.generated_nodes import TIME
from tests.browser.chromium import Chromium


@pytest.fixture(scope="session")
def chromium(tmp_path_factory):
    browser = Chromium(tmp_path_factory.mktemp("profile"))
    yield browser
    browser.close()


@pytest.fixture(scope="session")
def publish_fleet(tmp_path_factory):
    """Writes a report and gives its address. It is served, since a snap's browser can't read /tmp."""
    root = tmp_path_factory.mktemp("site")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=root)) as server:
        threading.Thread(target=server.serve_forever).start()

        def write(fleet):
            directory = root / mkdtemp(dir=root)
            write_report(fleet, directory)
            return f"http://127.0.0.1:{server.server_port}/{directory.name}/index.html"

        yield write
        server.shutdown()


@pytest.fixture(scope="session")
def publish(publish_fleet):
    """The same, from hosts' facts."""
    return lambda facts, left_out=(): publish_fleet(Fleet(judge_fleet(facts), TIME, left_out))


@pytest.fixture
def browser(chromium):
    yield chromium
    assert chromium.seen("Runtime.exceptionThrown") == []
    assert [event for event in chromium.seen("Log.entryAdded") if event["entry"]["source"] == "security"] == []
