import signal
import socket

import pytest

from harness.chromium import chromium
from tests.support.commands import ROOT, run, serving
from tests.support.photos import BETWEEN, HIGHER, LOWER, SAMPLES

pytestmark = pytest.mark.usefixtures("classifier")


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_it_says_how_to_load_the_extension_and_stops_cleanly(how):
    with serving() as server, socket.create_connection(("127.0.0.1", server.port)):
        assert f"{ROOT / 'extension'}\n" in server.banner
        output, errors = server.stop(how)
    assert (server.process.returncode, errors) == (0, "")
    assert "Stopped" in output


def test_a_taken_port():
    with serving() as server:
        done = run("edge-serve", "--port", server.port)
    assert done.returncode == 2
    assert done.stderr.startswith(f"error: port {server.port} is already in use")


@pytest.mark.parametrize("host", ["0.0.0.0", "::", ""])
def test_without_a_token_and_tls_it_listens_on_loopback_only(host):
    done = run("edge-serve", "--host", host, "--port", 0)
    assert done.returncode == 2
    assert "not a loopback address" in done.stderr


DROP = """([name, bytes]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


def test_the_status_page_scores_a_dropped_picture(tmp_path, classifier):
    content = (SAMPLES / HIGHER).read_bytes()
    with serving("--threshold", BETWEEN) as server, chromium(tmp_path) as browser:
        page = browser.new_page()
        page.goto(server.url)
        page.evaluate(DROP, ["<b>cat</b>.png", list(content)])
        page.set_viewport_size({"width": 380, "height": 700})
        cat = page.get_by_role("listitem").filter(has_text="<b>cat</b>.png")
        assert cat.inner_text().split()[1:7] == [
            *("explicit", "Would", "be", "covered", "NSFW"),
            f"{classifier.classify(content).scores.nsfw:.3f}",
        ]
        page.set_input_files("input", [SAMPLES / "README.txt", SAMPLES / LOWER])
        page.get_by_text("Would be shown").wait_for()
        unread = page.get_by_role("listitem").filter(has_text="README.txt")
        assert "Would be covered" in unread.inner_text()
        assert "not a picture" in unread.inner_text()
        colours = "(badges) => badges.map((badge) => getComputedStyle(badge).color)"
        assert len(set(page.locator(".badge").evaluate_all(colours))) == 3
        assert page.evaluate("document.documentElement.scrollWidth") == 380
