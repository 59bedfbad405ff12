"""Keeping Pillow strict while EdgeVeil decodes, whatever the host program has set.

`ImageFile.LOAD_TRUNCATED_IMAGES` makes Pillow fill in whatever is missing or damaged, so a
picture would be judged on pixels that it does not have. The setting is global, and switching it
off for a while would race with the host's threads. So it is made to read as False in a thread that
is inside `strict_decoding`, and as the host set it everywhere else.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType

from PIL import ImageFile

_SETTING = "LOAD_TRUNCATED_IMAGES"


class _Lenient(threading.local):
    """Stands for True in the module's globals, which Pillow's own loader reads directly."""

    strict = False

    def __bool__(self) -> bool:
        return not self.strict


_lenient = _Lenient()


class _ImageFileModule(ModuleType):
    def __reduce__(self) -> tuple[object, ...]:
        """cloudpickle, and so Ray and joblib, knows a module only by its exact type."""
        return import_module, (self.__name__,)

    def __getattribute__(self, name: str) -> object:
        """Otherwise Python 3.14 reads a module's globals directly, past the property."""
        return super().__getattribute__(name)

    @property
    def LOAD_TRUNCATED_IMAGES(self) -> bool:
        return bool(vars(self)[_SETTING])

    @LOAD_TRUNCATED_IMAGES.setter
    def LOAD_TRUNCATED_IMAGES(self, value: object) -> None:
        vars(self)[_SETTING] = _lenient if value else False


ImageFile.__class__ = _ImageFileModule
ImageFile.LOAD_TRUNCATED_IMAGES = ImageFile.LOAD_TRUNCATED_IMAGES


@contextmanager
def strict_decoding() -> Iterator[None]:
    before, _lenient.strict = _lenient.strict, True
    try:
        yield
    finally:
        _lenient.strict = before
