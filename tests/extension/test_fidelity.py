import threading

from werkzeug.serving import make_server

from benchmarks.fidelity import COPIES, explicit_scores
from edge import Classifier
from export.fidelity import BORDERLINE, measure_fidelity
from server.app import create_app
from tests.support.extension import set_port

NEXT = """async (url) => {
  const image = Object.assign(new Image(), { src: url });
  document.body.replaceChildren(image);
  while ((image.dataset.edgeveil ?? "waiting") === "waiting") {
    await new Promise(requestAnimationFrame);
  }
}"""


class RecordingClassifier(Classifier):
    def __init__(self):
        super().__init__()
        self.results = []

    def classify(self, source):
        result = super().classify(source)
        self.results.append(result)
        return result


def test_scores_through_the_browser_pass_the_gate(known, reference, browser, site, show):
    enlarged = COPIES["Enlarged to 1,600 px"]  # Large enough for the browser to halve most.
    files = [enlarged(path) for path, scores in known.items() if scores[0] > BORDERLINE]
    recorder = RecordingClassifier()
    server = make_server("127.0.0.1", 0, create_app(recorder), threaded=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    set_port(browser, server.port)
    page = show("")
    scores = []
    for index, file in enumerate(files):
        site.routes[f"/{index}.jpg"] = ({"Content-Type": "image/jpeg"}, file)
        page.evaluate(NEXT, f"/{index}.jpg")
        scores.append(recorder.results.pop().scores.explicit)
    server.shutdown()
    result = measure_fidelity(explicit_scores(reference, files), scores)
    assert result.outcome == "passed", result
