"""Decisions as the CSV that `edge-train` takes."""

import csv
import io

from edge import PictureError
from server.review.session import Item, Session


def training_sheet(session: Session) -> tuple[str, int]:
    """Also how many decisions are left out, since training could not use them."""
    text, left_out = io.StringIO(), 0
    writer = csv.writer(text, quoting=csv.QUOTE_ALL, lineterminator="\n")
    writer.writerow(["path", "class", "group"])
    for item, decision in zip(session.items, session.decisions(), strict=True):
        if decision is None:
            continue
        record, path = session.standing(item), str(session.path_of(item))
        is_still = record.part is None and record.segments is None
        # To confirm a covert picture says nothing of whether it is explicit.
        is_about_nsfw = decision == "fine" or record.verdict != "covert"
        if is_still and is_about_nsfw and _fits_a_cell(path) and _is_as_scanned(session, item):
            writer.writerow([path, "safe" if decision == "fine" else "nsfw", item.group + 1])
        else:
            left_out += 1
    return text.getvalue(), left_out


def _is_as_scanned(session: Session, item: Item) -> bool:
    try:
        session.checked_path(item)
    except PictureError:
        return False
    return True


def _fits_a_cell(path: str) -> bool:
    """A path is absolute, so no spreadsheet takes it for a formula."""
    is_utf8 = path.encode(errors="replace").decode() == path
    return is_utf8 and path == path.strip() and not {"\n", "\r"} & set(path)
