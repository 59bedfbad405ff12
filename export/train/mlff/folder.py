"""A run's folder and the files in it."""

import csv
import io
import os
from pathlib import Path

from edge.errors import EdgeVeilError
from edge.files import remove_partials, write_whole
from export.data.labelled import SPLITS
from export.data.names import as_cell
from export.files import check_writable
from export.train.mlff.checkpoint import FILE_NAME, Checkpoint
from export.train.mlff.dataset import Dataset
from export.train.mlff.distributed import ProcessGroup


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path, self.checkpoint = path, path / FILE_NAME
        self.model, self.int8 = path / "model.onnx", path / "model-int8.onnx"
        self.splits, self.report = path / "splits.csv", path / "report.html"

    def earlier(self, processes: ProcessGroup) -> Checkpoint | None:
        """Of the run that is there already. Without one, no file may be in the way."""
        if not (content := processes.broadcast(self._claim() if processes.is_main else b"")):
            return None
        found = Checkpoint.from_bytes(content, self.checkpoint)
        # Until a step has been taken, the settings may still change.
        if found.is_correction or any(found.record["position"][key] for key in ("history", "step")):
            return found
        return None

    def _claim(self) -> bytes:
        check_writable(self.checkpoint)
        if self.checkpoint.exists():
            remove_partials(self.path)
            if not (content := self.checkpoint.read_bytes()):
                raise EdgeVeilError(f"{self.checkpoint} is damaged: it is empty")
            return content
        for file in (self.model, self.int8, self.splits, self.report):
            if file.exists():
                raise EdgeVeilError(f"the run would replace {file}; name another folder with -o")
        return b""

    def list_splits(self, data: Dataset) -> None:
        """In a form that `edge-train` reads."""
        sheet = io.StringIO()
        writer = csv.writer(sheet, quoting=csv.QUOTE_ALL)
        writer.writerow(("path", "class", "group", "split"))
        for picture, split in zip(data.pictures, data.splits, strict=True):
            names = map(as_cell, (picture.label, picture.group_name))
            writer.writerow((os.path.abspath(picture.path), *names, SPLITS[split]))
        write_whole(self.splits, sheet.getvalue().encode("utf-8-sig", "backslashreplace"))
