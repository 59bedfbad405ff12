"""Looking into a scan that is running."""

import psutil


def ray_workers(pid: int) -> list[psutil.Process]:
    """The processes of a local Ray scan that hold a model."""
    children = psutil.Process(pid).children(recursive=True)
    return [one for one in children if "MapWorker" in " ".join(one.cmdline())]
