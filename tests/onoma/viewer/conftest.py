import os
import shutil
import threading
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from onoma.viewer.server import listen, make_server
from onoma.viewer.workspace import Workspace, open_gold


@pytest.fixture
def serve():
    """Starts the viewer on a run, and returns its address."""
    started = []

    def start(run, compare=None, gold=None):
        server, listener = make_server(Workspace(Path(run), compare, gold and open_gold(gold))), listen(0)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        started.append((server, thread))
        return f"http://127.0.0.1:{listener.getsockname()[1]}/"

    yield start
    for server, thread in started:
        server.should_exit = server.force_exit = True
        thread.join()


# Not for the session: Playwright keeps an event loop running, which other tests must not meet.
@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if not chromium:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs chromium on the PATH")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    """A page on which any uncaught error or breach of the content policy fails the test."""
    page, problems = browser.new_page(viewport={"width": 1400, "height": 900}), []
    page.on("pageerror", problems.append)
    page.on("console", lambda message: "Content Security" in message.text and problems.append(message.text))
    yield page
    page.close()
    assert not problems
