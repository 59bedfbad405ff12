"""The program of a decoding process."""

import os
import sys
from importlib import import_module

if __name__ == "__main__":
    sys.path.insert(0, os.path.dirname(__file__))  # PYTHONSAFEPATH leaves it out.
    import_module("decoders.serving").serve()
