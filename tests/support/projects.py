"""Builds the tests' sources, once for each content and toolchain.

A project's folder is named for its files and commands alone, so that a pack finds it on another machine. The folder
above it is named for the toolchain. The runtime is no part of that: changing it rebuilds nothing.
"""

import fcntl
import functools
import hashlib
import os
import shutil
import subprocess
import textwrap
from pathlib import Path
from typing import ClassVar

import pytest

HERE = Path(__file__).absolute().parent
ROOT = HERE.parent.parent
PREFIX = Path(os.environ.get("GPULD_TEST_PREFIX", ROOT / "build")).absolute()
FAKE_CUDA = PREFIX / "tests" / "fake_cuda"
PACKAGES = PREFIX / "share" / "gpuld" / "python"
PACKED = "GPULD_TEST_PACKED" in os.environ
ARRAYS = {"arrays.h": (HERE / "arrays.h").read_text()}  # for the `before` of `checks`
DRIVERS = {
    ".c": "gpuld-cc",
    ".cpp": "gpuld-c++",
    ".cu": "gpuld-c++",
    ".f": "gpuld-fortran",
    ".f90": "gpuld-fortran",
}


def shell(commands, folder, check=True, **variables):
    """Run commands with the drivers on PATH, stopping at the first that fails."""
    environment = {**os.environ, "PATH": f"{PREFIX / 'bin'}{os.pathsep}{os.environ['PATH']}", **variables}
    done = subprocess.run(
        ["sh", "-ec", textwrap.dedent(commands)],
        cwd=folder,
        env=environment,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=600,
        check=False,
    )
    if check and done.returncode:
        pytest.fail(f"in {folder}:\n{commands}\n{done.stdout}{done.stderr}", pytrace=False)
    return done


@functools.cache
def artifacts():
    if chosen := os.environ.get("GPULD_TEST_ARTIFACTS"):
        return Path(chosen)
    digest = hashlib.sha256(shell("gcc --version; nvcc --version", HERE, check=False).stdout.encode())
    for part in ("bin", "lib", "libexec", "include"):
        for path in sorted((PREFIX / part).rglob("*")):
            generated = "CMakeFiles" in path.parts or path.suffix == ".cmake" or path.name == "Makefile"
            if path.is_file() and not generated and not path.name.startswith("libgpuld.so"):
                digest.update(path.read_bytes())
    current = PREFIX / "tests" / "artifacts" / digest.hexdigest()[:12]
    current.mkdir(parents=True, exist_ok=True)
    for stale in set(current.parent.iterdir()) - {current}:
        shutil.rmtree(stale, ignore_errors=True)
    return current


class Project:
    """Inline files and the shell commands that build them. `target` is the library that `Device.call` loads."""

    defined: ClassVar[list["Project"]] = []

    def __init__(self, files, commands, target=None):
        self.files = {name: _source_text(name, text) for name, text in files.items()}
        self.commands = commands
        self.target = target
        self.failure = None
        self.defined.append(self)

    @property
    def folder(self):
        return self.build()

    def line_of(self, name, text):
        """`file:line` of the only line in a file that holds some text."""
        (number,) = [n for n, line in enumerate(self.files[name].splitlines(), 1) if text in line]
        return f"{name}:{number}"

    def build(self):
        key = hashlib.sha256(repr((sorted(self.files.items()), self.commands)).encode()).hexdigest()[:16]
        folder = artifacts() / key
        stamp = folder / ".built"
        if stamp.exists():
            return folder
        if PACKED:
            pytest.fail(f"{', '.join(self.files)}: not in the pack; the build failed or was never reached")
        if self.failure:
            pytest.fail(self.failure, pytrace=False)
        folder.mkdir(parents=True, exist_ok=True)
        with folder.with_suffix(".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not stamp.exists():
                shutil.rmtree(folder)
                for name, text in self.files.items():
                    (folder / name).parent.mkdir(parents=True, exist_ok=True)
                    (folder / name).write_text(text)
                done = shell(self.commands, folder, check=False)
                if done.returncode:
                    self.failure = f"in {folder}:\n{self.commands}\n{done.stdout}{done.stderr}"
                    pytest.fail(self.failure, pytrace=False)
                stamp.touch()
        return folder


def _source_text(name, text):
    fixed_form = Path(name).suffix.lower() == ".f"
    return (text if fixed_form else textwrap.dedent(text)).removeprefix("\n")


def library(name, source, flags="-acc -O2", before=None):
    """`libNAME.so` from the source `NAME.SUFFIX`, after the sources and headers in `before`."""
    files = {**(before or {}), name: source}
    sources = " ".join(file for file in files if Path(file).suffix.lower() in DRIVERS)
    target = f"lib{Path(name).stem}.so"
    return Project(files, f"{DRIVERS[Path(name).suffix.lower()]} -fPIC -shared {sources} {flags} -o {target}", target)


def checks(name, source, flags="-acc -O2", before=None):
    """A library of `CHECK(rule)` functions, or of Fortran subroutines named `check_rule`."""
    if DRIVERS[Path(name).suffix.lower()] == "gpuld-fortran":
        return library(name, source, flags, {"check.f90": (HERE / "check.f90").read_text(), **(before or {})})
    source = '#include "check.h"\n' + _source_text(name, source)
    return library(name, source, flags, {"check.h": (HERE / "check.h").read_text(), **(before or {})})
