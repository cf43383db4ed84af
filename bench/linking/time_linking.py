#!/usr/bin/env python3
"""Times what gpuld's linking costs, against the same objects linked statically by nvcc, and checks the values.

Figures are medians. Every measurement runs in a fresh process, which is this script with a function's name.
"""

import ctypes
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

HERE = Path(__file__).absolute().parent
ROUNDS = 41
CHAINS = (20, 60, 200)
STEADY_ROWS = {
    "call": "triad of 2^26 that calls another library",
    "launch": "<<<>>>",
    "launch_and_wait": "<<<>>> and wait",
}


def timed(library: ctypes.CDLL, name: str) -> float:
    function = library[name]
    function.restype = ctypes.c_double
    seconds: float = function()
    if seconds < 0:
        sys.exit(f"{name} in {library._name} gave a wrong value")
    return seconds


def steady() -> list[float]:
    """The two take turns in one process, so that they see the same clocks."""
    libraries = [ctypes.CDLL(str(HERE / name)) for name in ("static.so", "apart.so")]
    figures = []
    for row in STEADY_ROWS:
        rounds = [[timed(library, row) for library in libraries] for _ in range(ROUNDS)]
        figures += [statistics.median(column) for column in zip(*rounds, strict=True)]
    return figures


def dlopen(name: str) -> list[float]:
    start = time.perf_counter()
    ctypes.CDLL(str(HERE / name))
    return [time.perf_counter() - start]


def first_launch(name: str) -> list[float]:
    return [timed(ctypes.CDLL(str(HERE / name)), "first_launch")]


def link_name(number: int) -> str:
    """`aZ` and `b9` add the same to ELF's hash, so a copy of a library still works with these names swapped."""
    return "link_" + f"{number:08b}".replace("0", "aZ").replace("1", "b9")


def write_chain(folder: Path, length: int) -> None:
    def copy(template: str, name: str, following: int) -> None:
        names = {link_name(0): link_name(following), link_name(1): link_name(following + 1)}
        text = (HERE / template).read_bytes().decode("latin-1")
        (folder / name).write_bytes(re.sub("|".join(names), lambda found: names[found[0]], text).encode("latin-1"))

    copy("end.so", f"{link_name(0)}.so", 0)
    for number in range(1, length):
        copy("middle.so", f"{link_name(number)}.so", number - 1)
    copy("head.so", "head.so", length - 1)


def peak_memory() -> float:
    return float(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) * 1024


def chain(length: str) -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        write_chain(Path(folder), int(length))
        head = ctypes.CDLL(f"{folder}/head.so")
        head.start_context()
        Path("/proc/self/clear_refs").write_text("5")  # starts the peak afresh
        memory, start = peak_memory(), time.perf_counter()
        counted = head.chain_length()
        figures = [time.perf_counter() - start, peak_memory() - memory]
    if counted != int(length):
        sys.exit(f"a chain of {length} libraries counted {counted}")
    return figures


MEASUREMENTS: dict[str, Callable[..., list[float]]] = {
    function.__name__: function for function in (steady, dlopen, first_launch, chain)
}


def measure(*arguments: str, runs: int = 1) -> list[float]:
    results = []
    for _ in range(runs):
        done = subprocess.run([sys.executable, __file__, *arguments], stdout=subprocess.PIPE, timeout=60, check=False)
        if done.returncode:
            sys.exit(f"{' '.join(arguments)} failed with exit status {done.returncode}")
        results.append(json.loads(done.stdout))
    return [statistics.median(column) for column in zip(*results, strict=True)]


def show(title: str, nvcc: float, gpuld: float) -> None:
    scale, unit = (1e3, "ms") if max(nvcc, gpuld) >= 1e-3 else (1e6, "us")
    print(f"{title:42} {nvcc * scale:8.2f} {unit} {gpuld * scale:8.2f} {unit} {gpuld / nvcc:7.3f}x", flush=True)


def report() -> None:
    print(f"{'':42} {'nvcc':>11} {'gpuld':>11}")
    show("dlopen", *measure("dlopen", "static.so", runs=11), *measure("dlopen", "together.so", runs=11))
    (static,) = measure("first_launch", "static.so")
    show("first launch, cold cache", static, *measure("first_launch", "apart.so"))
    show("first launch, warm cache", static, *measure("first_launch", "apart.so", runs=3))
    figures = measure("steady")
    for place, title in enumerate(STEADY_ROWS.values()):
        show(title, *figures[2 * place : 2 * place + 2])
    for length in CHAINS:
        seconds, memory = measure("chain", str(length))
        print(f"first launch through {length:3} libraries, cold {seconds * 1e3:10.1f} ms {memory / 2**20:8.1f} MiB")


def main() -> None:
    if len(sys.argv) > 1:
        print(json.dumps(MEASUREMENTS[sys.argv[1]](*sys.argv[2:])))
        return
    with tempfile.TemporaryDirectory() as cache:
        path = os.pathsep.join(filter(None, [str(HERE / "lib"), os.environ.get("LD_LIBRARY_PATH")]))
        os.environ.update(GPULD_CACHE_DIR=cache, GPULD_DEVICE="nvidia", LD_LIBRARY_PATH=path)
        report()


if __name__ == "__main__":
    main()
