"""decoder.py FORMAT SECONDS MEMORY [FRAMES] turns the picture on standard input into plain ones.

It writes each after its length in 8 bytes; or it writes the cause, and exits with 1.
"""

import os
import sys
from contextlib import suppress
from importlib import import_module


def limit(name: str, amount: int) -> None:
    if sys.platform != "win32":
        import resource

        with suppress(ValueError, OSError):  # A lower limit is in force, or macOS has none.
            resource.setrlimit(getattr(resource, f"RLIMIT_{name}"), (amount, amount))


def main(format: str, seconds: str, memory: str, *more: str) -> None:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Each of its threads reserves memory.
    sys.path.insert(0, os.path.dirname(__file__))  # PYTHONSAFEPATH leaves it out.
    convert = import_module("from_svg" if format == "SVG" else "from_jpeg_xl").convert
    content = sys.stdin.buffer.read()
    limit("CORE", 0)  # A dump would put the picture on the disk.
    limit("CPU", int(seconds))
    limit("AS", int(memory))
    try:
        parts = convert(content, *more)
    except MemoryError:
        sys.exit(2)
    except Exception as error:
        cause = " ".join(str(error).split())[:200]
        sys.stdout.buffer.write(f"the {format} cannot be read ({cause})".encode(errors="replace"))
        sys.exit(1)
    for part in parts:
        sys.stdout.buffer.writelines([len(part).to_bytes(8, "big"), part])


if __name__ == "__main__":
    main(*sys.argv[1:])
