import base64
import socket

import pytest

from server.extension_folder import EXTENSION_FOLDER
from tests.support.browser import chromium
from tests.support.commands import serving
from tests.support.extension import HEIGHT, WIDTH, set_port
from tests.support.photos import BETWEEN, HIGHER, LOWER, encoded, photo
from tests.support.site import web_site

SVG = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 450 300"><image href="{}"/></svg>'
STYLE = f"body {{ margin: 0; display: flex }} img {{ width: {WIDTH}px; height: {HEIGHT}px }}"


@pytest.fixture(scope="session")
def pictures():
    flagged, fine = (photo(name).resize((450, 300)) for name in (HIGHER, LOWER))
    routes = {}
    for name, image in {"flagged": flagged, "fine": fine}.items():
        routes[f"/{name}.png"] = ({"Content-Type": "image/png"}, encoded(image))
        inside = f"data:image/png;base64,{base64.b64encode(encoded(image)).decode()}"
        svg = SVG.format(inside)
        routes[f"/{name}.svg"] = ({"Content-Type": "image/svg+xml"}, svg.encode())
    frames = {"save_all": True, "append_images": [flagged], "duration": 60_000, "lossless": True}
    routes["/turns.webp"] = ({"Content-Type": "image/webp"}, encoded(fine, "WEBP", **frames))
    return routes


@pytest.fixture
def site(pictures):
    with web_site(pictures) as running:
        yield running


@pytest.fixture
def other_site(pictures):
    with web_site(pictures) as running:
        yield running


@pytest.fixture
def server(classifier):
    # Not --port 0: Cheroot would not let a restarted server have the same port at once.
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with serving("--threshold", BETWEEN, port=port) as running:
        yield running


@pytest.fixture
def browser(tmp_path, server):
    with chromium(tmp_path, EXTENSION_FOLDER) as context:
        popup = set_port(context, server.port)
        popup.wait_for_selector("text=EdgeVeil is filtering")
        popup.close()
        yield context


@pytest.fixture
def publish(site):
    def publish(body, **headers):
        html = f"<!doctype html><style>{STYLE}</style><body>{body}"
        site.routes["/"] = ({"Content-Type": "text/html", **headers}, html.encode())
        return site.url

    return publish


@pytest.fixture
def show(browser, publish):
    def show(body, **headers):
        page = browser.new_page()
        page.goto(publish(body, **headers))
        return page

    return show
