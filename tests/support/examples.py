"""The examples as projects, and the environment that Python's build tools need."""

import os
import shlex
import sys
from pathlib import Path

from .projects import PACKAGES, ROOT, Project

PYTHON = shlex.quote(sys.executable)
PIP = f"{PYTHON} -m pip -q --disable-pip-version-check"
# meson and patchelf are installed beside the interpreter.
TOOLS = f'export PATH="$PATH":{shlex.quote(str(Path(sys.executable).parent))}'
WITH_GPULD = {"PYTHONPATH": os.pathsep.join([str(PACKAGES), os.environ.get("PYTHONPATH", "")])}


def example_files(name):
    folder = ROOT / "examples" / name
    paths = [path for path in sorted(folder.rglob("*")) if path.is_file() and "__pycache__" not in path.parts]
    return {str(path.relative_to(folder)): path.read_text() for path in paths}


def example(name, commands):
    return Project(example_files(name), commands)
