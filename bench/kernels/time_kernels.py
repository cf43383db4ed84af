#!/usr/bin/env python3
"""run [ROW...]: times kernels typical of scientific codes under CUDA, OpenACC and OpenMP, and compares their checksums.

The directives have no tuning, and the CUDA is a textbook's. Each figure is a median, over CUDA's.
"""

import math
import os
import statistics
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).absolute().parent
VERSIONS = ("acc", "omp")
IN_FLOAT = {"options_float", "phases_float", "nbody"}


def measure(version: str) -> dict[str, tuple[float, float]]:
    """The microseconds and the checksum of each row that the version has."""
    path = os.pathsep.join(filter(None, [str(HERE / "lib"), os.environ.get("LD_LIBRARY_PATH")]))
    environment = {**os.environ, "LD_LIBRARY_PATH": path, "GPULD_DEVICE": "nvidia"}
    printed = subprocess.check_output([HERE / version, *sys.argv[1:]], env=environment, text=True)
    return {name: (float(time), float(checksum)) for name, time, _, checksum in map(str.split, printed.splitlines())}


def main() -> int:
    cuda, others = measure("cuda"), [measure(version) for version in VERSIONS]
    ratios: list[list[float]] = [[] for _ in others]
    is_wrong = False
    print(f"{'':16}{'cuda':>11}" + "".join(f"{version:>11}" for version in VERSIONS))
    for name, (time, checksum) in cuda.items():
        cells = []
        for other, seen in zip(others, ratios, strict=True):
            if name not in other:
                cells.append("-")
            elif math.isclose(other[name][1], checksum, rel_tol=1e-5 if name in IN_FLOAT else 1e-9):
                seen.append(other[name][0] / time)
                cells.append(f"{seen[-1]:.2f}x")
            else:
                cells.append("WRONG")
                is_wrong = True
        print(f"{name:16}{time:8.0f} us" + "".join(f"{cell:>11}" for cell in cells))
    means = (statistics.geometric_mean(seen) if seen else math.nan for seen in ratios)
    print(f"{'geometric mean':27}" + "".join(f"{mean:10.2f}x" for mean in means))
    return is_wrong


if __name__ == "__main__":
    sys.exit(main())
