"""Serves web/ on the loopback, and opens its pages in headless Chromium, whose GPU is SwiftShader."""

import functools
import http.server
import os
import pathlib
import threading

import pytest
from playwright.sync_api import sync_playwright

WEB = pathlib.Path(__file__).parents[1]


class QuietHandler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="session")
def site():
    handler = functools.partial(QuietHandler, directory=WEB)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture(scope="session")
def browser():
    flags = ["--enable-unsafe-webgpu", "--disable-gpu-watchdog", "--no-proxy-server"]
    flags.append("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    environment = {name: value for name, value in os.environ.items() if not name.startswith("VK_")}
    with sync_playwright() as playwright:
        program = os.environ.get("CHROMIUM", "/usr/bin/chromium")
        launched = playwright.chromium.launch(executable_path=program, args=flags, env=environment)
        # The pages of one context share the compiled shaders.
        yield launched.new_context(viewport={"width": 800, "height": 620})
        launched.close()


@pytest.fixture(scope="session")
def open_page(browser, site):
    """`without` names what the page is not to have, as older and other browsers do not."""
    complaints = []

    def opened(path, without=()):
        page = browser.new_page()
        page.set_default_timeout(900_000)
        page.on("pageerror", lambda error: complaints.append(str(error)))
        page.on("console", lambda line: line.type in ("warning", "error") and complaints.append(line.text))
        for name in without:
            page.add_init_script(f"delete {name}")
        page.goto(f"{site}/{path}")
        return page

    yield opened
    assert complaints == []
