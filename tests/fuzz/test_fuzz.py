"""Every reader under libFuzzer, AddressSanitizer and UndefinedBehaviorSanitizer.

By default each target makes a fixed number of runs from a fixed seed. `make fuzz` sets GPULD_FUZZ_SECONDS, for a search
that goes on from the last one's corpus. A failure prints the command that repeats it.
"""

import fcntl
import os
import re
import subprocess
from pathlib import Path

import pytest
from seeds import seeds

from support import PREFIX, shell

SECONDS = os.environ.get("GPULD_FUZZ_SECONDS")
FOLDER = PREFIX / "tests" / "fuzz" / ("long" if SECONDS else "short")
SHORT_RUNS = {"elf": 5000, "fatbin": 2000, "manifest": 2000, "prepass": 5000, "ptx": 500}


@pytest.fixture(scope="module")
def fuzzer():
    FOLDER.mkdir(parents=True, exist_ok=True)
    with (FOLDER / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        shell(
            'cmake -S "$SOURCE" -B . -G Ninja && ninja',
            FOLDER,
            SOURCE=str(Path(__file__).absolute().parent),
            CC="clang",
            CFLAGS="-O1" if SECONDS else "-O0",
        )
    return FOLDER / "fuzz"


@pytest.mark.parametrize("target", SHORT_RUNS)
def test_no_input_breaks_the_reader(fuzzer, target, tmp_path):
    corpus = (FOLDER if SECONDS else tmp_path) / target
    corpus.mkdir(exist_ok=True)
    inputs = seeds(target, tmp_path)
    assert inputs and all(inputs)
    for number, seed in enumerate(inputs):
        (corpus / f"seed-{number}").write_bytes(seed)
    effort = [f"-max_total_time={SECONDS}"] if SECONDS else [f"-runs={SHORT_RUNS[target]}", "-seed=1"]
    limits = ["-timeout=60", "-malloc_limit_mb=1100", f"-max_len={2 * max(map(len, inputs)) + 1024}"]
    done = subprocess.run(
        [fuzzer, *effort, *limits, f"-artifact_prefix={FOLDER}/{target}-", corpus],
        env={**os.environ, "FUZZ_TARGET": target},
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )
    assert done.returncode == 0, f"{done.stderr[-6000:]}\nrepeat with: FUZZ_TARGET={target} {fuzzer} THAT_FILE"
    runs, edges = re.search(r"#(\d+)\s+DONE\s+cov: (\d+)", done.stderr).groups()
    print(f"{target}: {runs} runs reached {edges} edges")
