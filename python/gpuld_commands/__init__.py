"""Starts the wheel's programs. It is apart from the gpuld package so that a compile does not import NumPy."""

import os
import signal
import sys


def main() -> None:
    """Become the program in gpuld/bin that this script is named after."""
    here = os.path.dirname(__file__)  # noqa: PTH120 - pathlib is slow to import
    name = os.path.basename(os.path.realpath(sys.argv[0]))  # noqa: PTH119
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    os.execv(f"{here}/../gpuld/bin/{name}", [name, *sys.argv[1:]])
