import os
import shutil
from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from export.data.hashing import near_pairs
from export.data.labelled import SPLITS, Labelled, read_labelled
from export.data.splitting import choose_splits
from export.train.mlff.folder import RunFolder
from tests.support.training import prepared, write_task

SIZES = st.lists(st.integers(1, 60), min_size=3, max_size=12)


def split(sizes_by_class, seed):
    pictures, groups = [], []
    for label, sizes in enumerate(sizes_by_class):
        for size in sizes:
            groups += [len(groups)] * size
            pictures += [Labelled("", str(label), "")] * size
    return pictures, groups, choose_splits(pictures, groups, seed)


@given(st.lists(SIZES, min_size=2, max_size=4), st.integers(0, 99))
def test_groups_stay_whole_and_every_class_is_in_every_split(sizes, seed):
    pictures, groups, splits = split(sizes, seed)
    assert len(set(zip(groups, splits, strict=True))) == len(set(groups))
    assert len({(p.label, s) for p, s in zip(pictures, splits, strict=True)}) == 3 * len(sizes)


def test_the_shares_are_70_15_15_and_the_seed_chooses():
    splits = [split([[1] * 200, [5] * 40], seed)[2] for seed in (0, 0, 1)]
    assert [Counter(splits[0])[name] for name in SPLITS] == [280, 60, 60]
    assert splits[0] == splits[1] != splits[2]


@given(st.integers(0, 2**63 - 1), st.sets(st.integers(0, 62), max_size=9))
def test_hashes_pair_up_if_six_bits_or_fewer_differ(value, bits):
    looks = np.array([value, ~value, value ^ sum(1 << bit for bit in bits)], np.int64)
    pairs = {frozenset(pair) for pair in near_pairs(looks)}
    assert pairs == ({frozenset((0, 2))} if len(bits) <= 6 else set())


def smaller_copy(source, target):
    with Image.open(source) as image:
        image.resize((96, 72)).save(target, quality=70)


def test_what_is_unreadable_or_repeated_is_named_and_copies_stay_together(tmp_path, capsys):
    folder = write_task(tmp_path, range(12)) / "open"
    (folder / "cut.jpg").write_bytes((folder / "0.jpg").read_bytes()[:900])
    os.mkfifo(folder / "pipe.jpg")
    shutil.copy(folder / "1.jpg", folder / "again.jpg")
    shutil.copy(folder / "2.jpg", tmp_path / "blinds" / "both.jpg")
    for number in (6, 7, 8, 9):
        smaller_copy(folder / f"{number}.jpg", folder / f"{number} small.jpg")
    data = prepared(tmp_path)
    left_out = [line for line in capsys.readouterr().err.splitlines() if "Left out" in line]
    names = {line.split(": ")[0].rpartition("/")[2] for line in left_out}
    assert names == {"cut.jpg", "pipe.jpg", "again.jpg", "both.jpg", "2.jpg"}
    assert len(data.pictures) == 24 - 1 + 4
    groups = dict(zip((picture.path for picture in data.pictures), data.groups, strict=True))
    for number in (6, 7, 8, 9):
        assert groups[f"{folder}/{number}.jpg"] == groups[f"{folder}/{number} small.jpg"]


def test_a_copy_of_a_test_picture_is_not_trained_on(tmp_path, capsys):
    write_task(tmp_path / "train", range(10))
    write_task(tmp_path / "test", range(10, 13))
    smaller_copy(tmp_path / "test/open/12.jpg", copy := tmp_path / "train/open/copy.jpg")
    data = prepared(tmp_path)
    assert f"Left out {copy}: it has a copy in test" in capsys.readouterr().err
    assert all("/test/" in data.pictures[index].path for index in data.of("test"))
    assert len(data.of("test")) == 6
    assert all("/train/" in data.pictures[index].path for index in data.of("validation"))


def test_the_list_of_splits_reads_back_and_holds_no_formula(tmp_path):
    task = write_task(tmp_path / "task", range(6))
    (task / "open").rename(task / "=1+1")
    data, folder = prepared(task), RunFolder(tmp_path)
    folder.list_splits(data)
    assert '"=' not in folder.splits.read_text()
    again = [(p.path, p.label, p.split) for p in read_labelled(folder.splits)]
    assert again == [(*p[:2], SPLITS[s]) for p, s in zip(data.pictures, data.splits, strict=True)]


def test_a_placeholder_in_every_group_does_not_join_them(tmp_path):
    write_task(tmp_path, range(6))
    for number in range(6):
        for name, site in (("blinds", f"site {number}"), ("open", f"Site {number}")):
            (folder := tmp_path / name / site).mkdir()
            (tmp_path / name / f"{number}.jpg").rename(folder / "0.jpg")
        Image.new("RGB", (50 + number // 2, 50)).save(folder / "gone.png")
    data = prepared(tmp_path)
    assert (len(data.pictures), len(set(data.groups))) == (13, 6)


def test_a_file_in_two_classes_is_in_no_split(tmp_path):
    write_task(tmp_path / "train", range(6))
    write_task(tmp_path / "test", range(10, 13))
    shutil.copy(tmp_path / "test/open/12.jpg", tmp_path / "train/blinds/12.jpg")
    assert len(prepared(tmp_path).pictures) == 18 - 1
