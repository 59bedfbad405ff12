"""`edge-train covert`, from folders or a CSV to a model that `edge-infer` runs."""

import json
import os
import shutil

import pytest

from edge import EdgeVeilError
from edge.covert import storage
from export.evaluate.page import check_replaceable
from export.train.covert import training
from export.train.covert.examples import distinct_examples, read_covert_data
from export.train.covert.extraction import Extractor
from tests.support.commands import run
from tests.support.covert import sample, write_samples


def test_from_folders_to_verdicts(tmp_path, classifier):
    data = write_samples(tmp_path / "data", 12)
    (data / "covert" / "0.jpg").rename(data / "covert" / "<b>.jpg")
    (data / "covert" / "notes.txt").write_text("no picture")
    (data / "covert" / ".DS_Store").write_text("no picture")
    shutil.copy(data / "regular" / "1.jpg", data / "regular" / "again.jpg")
    model = tmp_path / "out" / "blinds.npz"
    done = run("edge-train", "covert", data, "-o", model, "--origin", "samples")
    assert done.returncode == 0, done.stderr
    left_out = [line.split(": ")[0] for line in done.stderr.splitlines() if "Left out" in line]
    assert left_out == [f"Left out {data}/covert/notes.txt", f"Left out {data}/regular/again.jpg"]
    assert float(done.stdout.split()[1]) > 0.95
    assert (storage.load(model).name, storage.load(model).origin) == ("blinds", "samples")
    page = model.with_suffix(".html").read_text()
    assert "12 covert photos in 12 groups and 12 regular photos" in page
    assert "<h2>ROC curves</h2><svg" in page
    assert "<b>" not in page
    check_replaceable(model.with_suffix(".html"))  # So that a second run may replace it.

    unseen = [tmp_path / f"{number}.png" for number in range(100, 106)]
    for index, file in enumerate(unseen):
        sample(int(file.stem), index < 3).save(file)
    done = run("edge-infer", "--jsonl", "--covert-model", model, *unseen)
    verdicts = [json.loads(line)["verdict"] for line in done.stdout.splitlines()]
    assert [verdict == "covert" for verdict in verdicts] == [True] * 3 + [False] * 3


def test_features_are_cached_by_content(tmp_path, classifier, monkeypatch):
    listed = distinct_examples(read_covert_data(write_samples(tmp_path / "data", 2)))
    extractor = Extractor(classifier.backend, ["hue"], tmp_path / "cache", 1)
    first = extractor.rows(listed).values["hue"]
    computed, compute = [], extractor._compute
    monkeypatch.setattr(extractor, "_compute", lambda *a: computed.append(1) or compute(*a))
    next((tmp_path / "cache").iterdir()).write_bytes(b"damaged")
    assert (extractor.rows(listed).values["hue"] == first).all()
    assert len(computed) == 1
    sample(50, True).save(listed[0].path)
    changed = (extractor.rows(listed).values["hue"] != first).any(axis=1)
    assert changed.nonzero()[0].min() == 0
    assert not changed[2:].any()


def test_copies_of_a_picture_are_never_on_both_sides_of_a_test(tmp_path):
    data = write_samples(tmp_path, 3)
    sample(0, True).resize((160, 120)).save(data / "covert" / "0 small.jpg")
    shutil.copy(data / "covert" / "1.jpg", data / "regular" / "both.jpg")
    examples = distinct_examples(read_covert_data(data))
    groups = {str(one.path.relative_to(data)): one.group for one in examples}
    assert groups["covert/0.jpg"] == groups["covert/0 small.jpg"] != groups["covert/2.jpg"]
    assert not groups.keys() & {"covert/1.jpg", "regular/both.jpg"}


def test_a_subfolder_is_a_group(tmp_path):
    for name in ("Covert/door/a", "Covert/door/b/c", "regular/door/d", "regular/e", "Covert/e"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    found = {os.path.relpath(one.path, tmp_path): one for one in read_covert_data(tmp_path)}
    assert [name for name, one in found.items() if one.label == "regular"] == [
        "regular/door/d",
        "regular/e",
    ]
    assert len({one.group for name, one in found.items() if "door" in name}) == 1
    assert len({one.group for one in found.values()}) == 3
    (tmp_path / "other").mkdir()
    with pytest.raises(EdgeVeilError, match="other: the class must be covert or regular"):
        read_covert_data(tmp_path)


def test_too_few_groups_are_refused_before_any_work(tmp_path):
    done = run(
        "edge-train", "covert", write_samples(tmp_path / "data", 3), "-o", tmp_path / "m.npz"
    )
    assert (done.returncode, [path.name for path in tmp_path.iterdir()]) == (2, ["data"])
    assert "at least 10 groups of readable covert pictures, and there are 3" in done.stderr


def test_its_own_folders_may_lie_in_the_data_and_a_users_page_is_kept(tmp_path):
    data = write_samples(tmp_path, 1)
    (data / "run" / "covert-cache").mkdir(parents=True)
    assert len(read_covert_data(data, [data / "run" / "covert-cache"])) == 2
    (data / "m.html").write_text("mine")
    done = run("edge-train", "covert", data, "-o", data / "m.npz")
    assert (done.returncode, (data / "m.html").read_text()) == (2, "mine")
    assert "the report would replace" in done.stderr


def test_large_sets_get_fewer_copies_and_then_a_refusal():
    assert [training.copies_for(count) for count in (20, 3000, 3001, 9000)] == [5, 5, 4, 1]
    with pytest.raises(EdgeVeilError, match="at most 9,000"):
        training.copies_for(9001)


CLEAN = "path,covert,group,view angle\nsub/é 1.jpg,yes,door,no\nb.jpg,no,,\n"


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace(",", ";").replace("\n", "\r\n"),
        "sep=\t\n" + CLEAN.replace(",", "\t"),
        "My photos,,,\n,,,\n" + CLEAN.replace("\nb", "\n\n,,,\nb") + ",,,\n",
        'File, Label ,CAMERA,View_Angle,x\n"sub\\é 1.jpg", Covert, Door ,FALSE,"a,\nb"\nb.jpg,0',
        CLEAN.replace("path,covert", "File name,Category"),
        "view angle,group,covert,path\n0.0,door,1,sub/é 1.jpg\n,,0,b.jpg\n",
    ],
)
def test_a_csv_as_people_save_it(tmp_path, text):
    (tmp_path / "list.csv").write_bytes(text.encode())
    first, second = read_covert_data(tmp_path / "list.csv")
    assert first[:3] == (str(tmp_path / "sub/é 1.jpg"), "covert", "group door")
    assert second[:2] == (str(tmp_path / "b.jpg"), "regular")
    assert (first.answers, second.answers) == ({"view angle": False}, {})


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN.encode("cp1252"), "not UTF-8"),
        (b"", "needs a header with the columns path and class"),
        (b"path,kind\na,yes", "needs a header"),
        (b"path,covert,label\na,yes,no", "line 1: there are two columns for class"),
        (b"path,covert\na,maybe", "line 2: the class must be covert or regular, not 'maybe'"),
        (b"path,covert\na,0.5", "not '0.5'"),
        (b"path,covert\na,", "it has no class"),
        (b"path,covert,time\na,yes,noon", "line 2: time must be yes or no, not 'noon'"),
        (b"path,covert\n\n,yes", "line 3: it has no path"),
        (b"path,covert\na,b.jpg,yes", "more cells than the header"),
        (b'covert,path\nyes,"a\nno,b\n', "is a quote not closed"),
    ],
)
def test_a_wrong_csv_names_its_cause(tmp_path, content, cause):
    (tmp_path / "list.csv").write_bytes(content)
    with pytest.raises(EdgeVeilError, match=cause):
        read_covert_data(tmp_path / "list.csv")
