#!/usr/bin/env python3
"""Times the same work under hand-written CUDA, gpuld, and stock GCC with libgomp, and checks the values.

Figures are medians of the wall time per call, on doubles that are resident unless the row says otherwise. Ratios are
to the first column. Large arrays have SIDE x SIDE elements: 2^26, or 512 MB, by default. The `omp`
columns are OpenMP's `target teams distribute parallel for`, with or without `simd`; the others are OpenACC.

A call of a few microseconds varies more between processes than within one. So the columns take turns at those rows
for several rounds, each in a new process, and the figure is the median of the rounds.
"""

import argparse
import os
import statistics
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

HERE = Path(__file__).absolute().parent
OPENMP = ("omp_simd", "omp", "gcc_omp_simd")
IMPLEMENTATIONS = ("cuda", "gpuld", "gcc", *OPENMP)
SLOW = {("gcc", "kernels"), ("gcc", "threads"), ("gcc", "crowded")}  # each takes seconds
FAILED = "FAILED"
BRIEF_SECONDS = 50e-6
UNITS = ((1.0, 1, "s"), (1e-2, 1e3, "ms"), (0.0, 1e6, "us"))  # from how many seconds, how many in a second, name


@dataclass
class Column:
    title: str
    implementation: str
    variables: dict[str, str]
    device: str = "none"
    rounds: dict[str, list[float]] = field(default_factory=dict)
    failed: set[str] = field(default_factory=set)

    def figure(self, row: str) -> float | str:
        if row in self.failed:
            return FAILED
        return statistics.median(self.rounds[row]) if row in self.rounds else "-"

    def brief_rows(self) -> list[str]:
        return [row for row, times in self.rounds.items() if times[0] < BRIEF_SECONDS and row not in self.failed]


def run_measure(column: Column, arguments: list[str], timeout: float) -> tuple[dict[str, str], str | None]:
    """What `measure` printed, by the first word of each line, and why it failed."""
    path = os.pathsep.join(filter(None, [str(HERE / "lib"), os.environ.get("LD_LIBRARY_PATH")]))
    command = [str(HERE / column.implementation / "measure"), *arguments]
    environment = {**os.environ, "LD_LIBRARY_PATH": path, **column.variables}
    try:
        process = subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True)
    except OSError as error:
        return {}, str(error)
    try:
        output, _ = process.communicate(timeout=timeout)
        failure = f"exit status {process.returncode}" if process.returncode else None
    except subprocess.TimeoutExpired:
        process.kill()
        output, _ = process.communicate()
        failure = f"no end after {timeout:g} s"
    lines = (line.partition(" ") for line in output.splitlines())
    return {name: rest for name, _, rest in lines}, failure


def fill(column: Column, rows: list[str], side: int, timeout: float) -> None:
    """Run the rows in one process, as starting CUDA is slow. After a failure, go on from the next row in a new one."""
    while rows:
        printed, failure = run_measure(column, [str(side), *rows], timeout)
        column.device = printed.get("device", column.device)
        for row in rows:
            if printed.get(row, "absent") != "absent":
                column.rounds.setdefault(row, []).append(float(printed[row]))
        rows = [row for row in rows if row not in printed]
        if failure is None:
            return
        lost = rows[:1] if "device" in printed else rows
        print(f"{column.title} failed in {', '.join(lost) or 'its exit'}: {failure}", file=sys.stderr)
        column.failed.update(lost or ["exit"])
        rows = rows[len(lost) :]


def cell(column: Column, baseline: Column, row: str) -> str:
    figure, base = column.figure(row), baseline.figure(row)
    if isinstance(figure, str):
        return figure
    time = next(f"{figure * scale:.1f} {unit:2}" for least, scale, unit in UNITS if figure >= least)
    return f"{time} {figure / base:6.2f}x" if column is not baseline and isinstance(base, float) else time


def print_table(columns: list[Column], titles: dict[str, str]) -> None:
    for column in columns:
        print(f"{column.title} ran on {column.device}")
    table = [["", "", *(column.title for column in columns)]]
    table += [[row, title, *(cell(column, columns[0], row) for column in columns)] for row, title in titles.items()]
    widths = [max(map(len, cells)) for cells in zip(*table, strict=True)]
    for line in table:
        pairs = enumerate(zip(line, widths, strict=True))
        print("   ".join(text.ljust(width) if place < 2 else text.rjust(width) for place, (text, width) in pairs))


def known_rows() -> dict[str, str]:
    for implementation in IMPLEMENTATIONS:
        titles, _ = run_measure(Column("", implementation, {}), [], timeout=10)
        if titles:
            return titles
    sys.exit(f"No implementation in {HERE} starts. `make bench` builds and runs them.")


def parse_arguments(titles: dict[str, str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", default=",".join(titles), help="default: %(default)s")
    parser.add_argument("--implementations", default=",".join(IMPLEMENTATIONS), help="default: %(default)s")
    parser.add_argument(
        "--variant",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="add a column run with this environment variable, or several with spaces between; may be repeated",
    )
    parser.add_argument("--vary", default="gpuld", choices=IMPLEMENTATIONS, help="what the variants run (%(default)s)")
    parser.add_argument("--slow", action="store_true", help="also time the rows that take stock GCC seconds")
    parser.add_argument("--rounds", type=int, default=5, help="for calls under 50 us (default: %(default)s)")
    parser.add_argument("--side", type=int, default=8192, help="default: %(default)s")
    parser.add_argument("--device", default="nvidia", help="gpuld's device (default: %(default)s)")
    parser.add_argument("--timeout", type=float, default=30, help="seconds for one process (default: %(default)s)")
    options = parser.parse_args()
    options.rows, options.implementations = options.rows.split(","), options.implementations.split(",")
    if unknown := {*options.rows} - {*titles} | {*options.implementations} - {*IMPLEMENTATIONS}:
        parser.error(f"unknown: {', '.join(sorted(unknown))}")
    if not all("=" in setting for variant in options.variant for setting in variant.split()):
        parser.error("--variant takes NAME=VALUE")
    if not 3 <= options.side <= 32768:
        parser.error("--side must be from 3 to 32768")
    return options


def main() -> int:
    titles = known_rows()
    options = parse_arguments(titles)
    # Naming the device stops either runtime from falling back to the host.
    settings = {"gpuld": {"GPULD_DEVICE": options.device}, "gcc": {"ACC_DEVICE_TYPE": "nvidia"}}
    settings |= {name: settings["gpuld"] | {"OMP_TARGET_OFFLOAD": "mandatory"} for name in OPENMP}
    columns = [Column(name, name, settings.get(name, {})) for name in options.implementations]
    for variant in options.variant:
        variables = dict(setting.split("=", 1) for setting in variant.split())
        columns.append(Column(variant, options.vary, settings.get(options.vary, {}) | variables))

    for column in columns:
        rows = [row for row in options.rows if options.slow or (column.implementation, row) not in SLOW]
        fill(column, rows, options.side, options.timeout)
    for _ in range(options.rounds - 1):
        for column in columns:
            fill(column, column.brief_rows(), options.side, options.timeout)
    print_table(columns, {row: titles[row] for row in options.rows})
    return int(any(column.failed for column in columns))


if __name__ == "__main__":
    sys.exit(main())
