#!/usr/bin/env python3
"""run [--jobs N] [--seconds N] [--seed N] [FOLDER...]: compares generated programs with their references.

It needs only Python and gpuld's runtime, and GPULD_DEVICE chooses the device. Starting CUDA is slow, so each job runs
its libraries in one process, and starts another after a program that ends it. A program fails if it prints anything,
as `checked` does when it has a report.
"""

import argparse
import ctypes
import itertools
import json
import os
import re
import signal
import subprocess
import sys
from array import array
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

Task = tuple[str, str]  # a library's folder and a seed
SOURCE = array("q", (k * k * 7919 % 100_003 % 193 - 96 for k in range(1009)))
STARTED, ENDED = "started\n", "ended\n"


def answer(library: Path, seed: str, lengths: list[int]) -> "list[array[int]]":
    outputs = [array("q", range(length)) for length in lengths]
    addresses = [ctypes.c_void_p(each.buffer_info()[0]) for each in [SOURCE, *outputs]]
    ctypes.CDLL(str(library))[f"program_{seed}"](1, *addresses)
    return outputs


def compare(folder: Path, seed: str) -> None:
    if not (folder / "offloaded.so").exists():
        print(f"does not build: {(folder / 'errors').read_text()}")
        return
    outputs = json.loads((folder / "programs.json").read_text())[seed]
    wanted, got = (answer(folder / name, seed, list(outputs.values())) for name in ("reference.so", "offloaded.so"))
    for name, left, right in zip(outputs, got, wanted, strict=True):
        if left != right:
            wrong = [at for at in range(len(left)) if left[at] != right[at]]
            print(f"{name}[{wrong[0]}] is {left[wrong[0]]}, not {right[wrong[0]]}; {len(wrong)} of {len(left)} differ")


def serve(seconds: int) -> None:
    for folder, seed in json.load(sys.stdin):
        print(STARTED, end="", flush=True)
        signal.alarm(seconds)
        compare(Path(folder), seed)
        print(ENDED, end="", flush=True)


def failures(tasks: list[Task], seconds: int) -> int:
    count = 0
    while tasks:
        command = [sys.executable, __file__, "--serve", f"--seconds={seconds}"]
        done = subprocess.run(
            command, input=json.dumps(tasks).encode(), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False
        )
        before, *texts = re.split(f"(?m)^{STARTED}", done.stdout.decode(errors="replace"))
        texts = texts or [before]
        said = [text.replace(ENDED, "") for text in texts]
        if ENDED not in texts[-1] or (done.returncode and not any(said)):
            hung = done.returncode == -signal.SIGALRM
            said[-1] += f"no end in {seconds} s" if hung else f"exit status {done.returncode}"
        for (_, seed), text in zip(tasks, said, strict=False):
            if text:
                count += 1
                print(f"seed {seed}: " + "\n    ".join(line[:200] for line in text.splitlines()[:8]), flush=True)
        tasks = tasks[len(said) :]
    return count


def main() -> int:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, default=[Path(__file__).parent])
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--seconds", type=int, default=30, help="for each program")
    parser.add_argument("--seed", action="append", help="run only this program")
    parser.add_argument("--serve", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.serve:
        serve(options.seconds)
        return 0

    jobs: list[list[Task]] = [[] for _ in range(options.jobs)]
    lists = sorted(path for folder in options.folders for path in folder.absolute().rglob("programs.json"))
    for job, path in zip(itertools.cycle(jobs), lists, strict=False):
        seeds = json.loads(path.read_text())
        job += [(str(path.parent), seed) for seed in seeds if not options.seed or seed in options.seed]
    with ThreadPoolExecutor(options.jobs) as pool:
        failed = sum(pool.map(lambda job: failures(job, options.seconds), jobs))
    passed = sum(map(len, jobs)) - failed
    if failed:
        print("To see a program: cd tests && python3 -m generator show SEED")
    print(f"{passed} passed, {failed} failed")
    return 0 if passed and not failed else 1


if __name__ == "__main__":
    sys.exit(main())
