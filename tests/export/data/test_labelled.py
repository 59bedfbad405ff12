import os

import pytest

from edge.errors import EdgeVeilError
from export.data.label_map import choose_label_map
from export.data.labelled import read_labelled
from tests.support.training import edge_train, write_task

SHEET = "path,class,group\na/1.jpg,nsfw,door\nb/2.jpg,safe,\n"


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    return folder


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + SHEET.replace("\n", "\r\n"),
        "My pictures;;\n\nFile Name;LABEL;Camera\na\\1.jpg; NSFW ;Door\n;;\nb\\2.jpg;Safe\n",
        'sep=,\ngroup,notes,class,path\n"door",,"nsfw","a/1.jpg"\n,"x, y",safe,./b/2.jpg',
        SHEET.replace(",", "\t"),
        SHEET.replace("group", "group,split"),
    ],
)
def test_a_sheet_as_people_save_it(tmp_path, text):
    (tmp_path / "clean.csv").write_text(SHEET)
    (tmp_path / "saved.csv").write_bytes(text.encode())
    assert read_labelled(tmp_path / "saved.csv") == read_labelled(tmp_path / "clean.csv")


def test_folders_give_classes_groups_and_splits(tmp_path, capsys):
    names = (
        "Train/NSFW/door/1.jpg",
        "Train/safe/2.jpg",
        "val/nsfw/door/3.jpg",
        "val/safe/.DS_Store",
    )
    touch(tmp_path, *names, "val/safe/4.jpg", "run/model.onnx")
    found = [(p.label, p.group_name, p.split) for p in read_labelled(tmp_path, [tmp_path / "run"])]
    assert found == [
        ("nsfw", "door in train", "train"),
        ("safe", "", "train"),
        ("nsfw", "door in validation", "validation"),
        ("safe", "", "validation"),
    ]
    assert "in several splits: door" in capsys.readouterr().err


def test_a_class_that_holds_the_output_is_still_a_class(tmp_path):
    touch(tmp_path, "nsfw/1.jpg", "safe/2.jpg", "runs/first/model.onnx")
    found = read_labelled(tmp_path, [tmp_path / "nsfw/report.html", tmp_path / "runs/second"])
    assert [picture.label for picture in found] == ["nsfw", "safe"]


@pytest.mark.parametrize(
    ("labels", "chosen", "roles"),
    [
        ("nsfw other", {}, "explicit harmless"),
        ("drawings hentai neutral porn sexy", {}, "harmless explicit harmless explicit suggestive"),
        ("not_porn porn racy", {}, "harmless explicit suggestive"),
        (
            "a b c porn",
            {"explicit": ["A"], "suggestive": ["b"]},
            "explicit suggestive harmless explicit",
        ),
        ("porn sexy", {"harmless": ["sexy"]}, "explicit harmless"),
    ],
)
def test_roles(labels, chosen, roles):
    assert choose_label_map(labels.split(), chosen).roles == tuple(roles.split())


@pytest.mark.parametrize("labels", ["0 1", "cats safe", "beach nsfw safe"])
def test_roles_are_not_guessed(labels):
    with pytest.raises(EdgeVeilError, match="--explicit CLASS"):
        choose_label_map(labels.split(), {})


def test_a_terminal_is_asked(monkeypatch):
    keyboard, terminal = os.openpty()
    with open(keyboard, "w") as keys, open(terminal) as stdin:
        monkeypatch.setattr("sys.stdin", stdin)
        print("what?\nsuggestive", file=keys, flush=True)
        label_map = choose_label_map(["[/beach]", "nsfw", "safe"], {})
    assert label_map.roles == ("suggestive", "explicit", "harmless")


NEW = ("--new-task",)
MANY = [f"{name}/{n}.jpg" for name in ("nsfw", "safe") for n in range(3)]


@pytest.mark.parametrize(
    ("files", "options", "message"),
    [
        (MANY[:3], NEW, "two classes or more"),
        ([*MANY, "sexy/.keep"], (), "the class sexy is empty"),
        (["1.jpg"], NEW, "needs a folder for each class"),
        (["1.jpg"], (), "Add --harmless data if they are false alarms"),
        (MANY[1:], NEW, "have fewer: nsfw"),
        (MANY, (), "no picture that can be used: nsfw, safe"),
        (MANY, ("--explicit", "nsfv"), "nsfv is not among nsfw, safe"),
        (MANY, (*NEW, "--explicit", "safe"), "no class is harmless"),
        (MANY, ("--levels", "6"), "among 1 to 5"),
        (MANY, ("--false-alarms", "5,1,0.1"), "three rising percentages"),
        (MANY, ("--epochs", "3,0"), "1 or more in stage two"),
        (MANY, ("--epochs", "3", "--keep-aspect"), "--keep-aspect and --epochs. Add --new-task"),
        (MANY, ("--recipe", "paper"), "--recipe paper. Add --new-task"),
        (MANY, ("--size", "32"), "from 64"),
        (MANY, ("--backbone", "alexnet", "--head-only"), "need a pretrained backbone"),
        (MANY, ("--backbone", "resnett"), "resnett is no file or folder"),
        (MANY, ("--backbone", "vit_tiny_patch16_224", "--keep-aspect"), "224 x 224 pictures only"),
    ],
)
def test_a_mistake_is_named_before_any_training(tmp_path, files, options, message):
    done = edge_train("mlff", touch(tmp_path / "data", *files), "-o", tmp_path / "run", *options)
    assert done.exit_code == 2
    assert message in done.stderr.splitlines()[-1]
    assert not list(tmp_path.glob("run/*"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("path,kind\n1.jpg,nsfw\n", "needs a header with the columns path and class"),
        ("path,class\n1.jpg,nsfw\n2.jpg,\n", "line 3: it has no class"),
        ("path,class\nnsfw,1.jpg\nsafe,2.jpg\n", "Is the class column right?"),
        ("path,class,split\n1.jpg,nsfw,later\n", "line 2: split must be"),
        ("path,class,group,split\n1,a,x,train\n2,b,X,test\n", "the group x is in both"),
        ("path,class\n", "lists no pictures"),
    ],
)
def test_a_wrong_sheet_is_named(tmp_path, text, message):
    (tmp_path / "list.csv").write_text(text)
    done = edge_train("mlff", tmp_path / "list.csv", "-o", tmp_path / "run", *NEW)
    assert done.exit_code == 2
    assert message in done.stderr


@pytest.mark.parametrize("name", ["model.onnx", "splits.csv", "checkpoint.safetensors"])
def test_a_run_replaces_no_file_of_the_users(tmp_path, name):
    (mine := tmp_path / name).write_text("mine")
    task = write_task(tmp_path / "task", range(5))
    done = edge_train("mlff", task, "-o", tmp_path, "--explicit", "blinds")
    assert (done.exit_code, mine.read_text()) == (2, "mine")
    assert str(mine) in done.stderr
