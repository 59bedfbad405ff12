"""The fidelity gate, from a photo on a page to the server's score, against the float model."""

from functools import cache

import pytest

from edge import Classifier, open_image
from export.verify.fidelity import BORDERLINE, measure_fidelity
from harness.chromium import CHANGE_SETTINGS
from harness.covers import COVER_OF
from harness.fidelity import enlarged, nsfw_scores, row
from harness.site import Reply
from tests.support.commands import serving
from tests.support.models import altered_model
from tests.support.photos import encoded, photo
from tests.support.relay import relaying

NEXT = f"""async (url) => {{
  const image = Object.assign(new Image(), {{ src: url }});
  document.body.replaceChildren(image);
  while ({COVER_OF}(image) === "hidden") await new Promise((go) => setTimeout(go, 4));
}}"""


# The longer side to which the photos are enlarged, if they are.
sides = pytest.mark.parametrize("side", [None, 800, 1600, 4000])


@pytest.fixture(scope="module")
def check(known, reference):
    @cache
    def copies(side):
        paths = [path for path, scores in known.items() if sum(scores) > BORDERLINE]
        files = [enlarged(path, side) if side else path.read_bytes() for path in paths]
        return files, nsfw_scores(reference, files)

    def check(tab, relay, site, side):
        files, expected = copies(side)
        scores = []
        for index, file in enumerate(files):
            # So the cached file cannot stand in, and the extension resizes what pixels it can read.
            site.routes[f"/{index}.jpg"] = Reply(file, "image/jpeg", {"Cache-Control": "no-cache"})
            tab.evaluate(NEXT, f"{site.url}/{index}.jpg")
            scores.append(relay.results.pop()["scores"]["nsfw"])
        result = measure_fidelity(expected, scores)
        print(*row(result))
        assert result.outcome == "passed", result

    return check


@pytest.mark.thorough
@sides
def test_pixels_in_chromium(check, relay, show, site, side):
    check(show(""), relay, site, side)


@pytest.mark.thorough  # The server gets the files themselves, which tests/export puts to the gate.
def test_files_in_chromium(check, relay, show, other_site):
    check(show(""), relay, other_site, None)


@pytest.mark.thorough
@sides
def test_pixels_in_firefox(check, firefox, firefox_tab, server, publish, site, side):
    with relaying(server) as relay:
        firefox.evaluate(CHANGE_SETTINGS, {"address": relay.url})
        firefox_tab.goto(publish(""))
        check(firefox_tab, relay, site, side)


def test_the_server_gets_the_pictures_own_pixels(extension, show, site, tmp_path):
    model = altered_model(tmp_path / "model.onnx", keeps_aspect=True)
    file = encoded(photo("chelsea.png"))
    site.routes["/wide.png"] = Reply(file, "image/png", {"Cache-Control": "no-cache"})
    with serving("--model", model) as server, relaying(server) as relay:
        extension.change(address=relay.url)
        show("").evaluate(NEXT, f"{site.url}/wide.png")
    assert [open_image(body).size for body in relay.bodies] == [photo("chelsea.png").size]
    expected = Classifier(model).classify(file).scores.explicit
    assert relay.results[0]["scores"]["explicit"] == pytest.approx(expected, rel=0.01)
