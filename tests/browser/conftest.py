import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from tempfile import mkdtemp

import pytest
from ansible_collections.daxready.pmem.plugins.plugin_utils.report.files import write_report
from ansible_collections.daxready.pmem.plugins.plugin_utils.report.outcomes.fleet import Fleet
from ansible_collections.daxready.pmem.plugins.plugin_utils.report.outcomes.from_facts import judge_fleet

from benchmarks.generated_nodes import TIME
from tests.browser.chromium import Chromium
from tests.browser.firefox import Firefox


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="session")
def running_chromium(tmp_path_factory):
    browser = Chromium(tmp_path_factory.mktemp("profile"))
    yield browser
    browser.close()


@pytest.fixture(scope="session")
def running_firefox(tmp_path_factory):
    browser = Firefox(tmp_path_factory.mktemp("profile"))
    yield browser
    browser.close()


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    return tmp_path_factory.mktemp("site")


@pytest.fixture(scope="session")
def publish_fleet(site):
    """Writes the reports of these runs to one directory, and gives the page's address."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=site)) as server:
        threading.Thread(target=server.serve_forever).start()

        def write(*fleets):
            directory = site / mkdtemp(dir=site)
            for fleet in fleets:
                write_report(fleet, directory)
            return f"http://127.0.0.1:{server.server_port}/{directory.name}/index.html"

        yield write
        server.shutdown()


@pytest.fixture(scope="session")
def publish(publish_fleet):
    """The same, from hosts' facts."""
    return lambda facts, left_out=(): publish_fleet(Fleet(judge_fleet(facts), TIME, left_out))


@pytest.fixture
def chromium(running_chromium):
    """For what only Chromium can be asked, and for what can't differ between browsers."""
    yield running_chromium
    assert running_chromium.problems() == []


@pytest.fixture(params=["chromium", "firefox"])
def browser(request):
    driver = request.getfixturevalue(f"running_{request.param}")
    yield driver
    assert driver.problems() == []
