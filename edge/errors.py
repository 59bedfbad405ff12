"""The errors that EdgeVeil raises. Each message is one line, written for the user."""


class EdgeVeilError(Exception):
    """Base of the errors below."""


class PictureError(EdgeVeilError):
    """One picture cannot be read. Others can still be judged."""


class AbandonedError(PictureError):
    """The rest of a file is not to be read either, whatever other parts it has."""


class ModelError(EdgeVeilError):
    """The model cannot be fetched, loaded or run, so nothing can be judged."""


class GpuError(ModelError):
    """The GPU failed while running. CUDA does not recover until the process ends."""


def one_line(cause: object) -> str:
    """Another library's message, fit to stand inside one of these."""
    return " ".join(str(cause).split())
