"""The cache among many processes, and when its writer dies or its disk is full."""

import os
import signal

import pytest

from support import Project, driver_with_no_compiler

WORK = Project(
    {
        "work.c": """
            double work(double x) {
              #pragma acc serial copy(x)
              x += 1;
              return x;
            }
            """,
        # The runtime's only writes are those of the cache. Half of the first one arrives.
        "mishap.c": """
            #include <errno.h>
            #include <signal.h>
            #include <stdlib.h>
            #include <sys/syscall.h>
            #include <unistd.h>

            ssize_t write(int file, const void *bytes, size_t size) {
              static int writes;
              if (file <= 2) return syscall(SYS_write, file, bytes, size);
              if (!writes++) return syscall(SYS_write, file, bytes, size / 2);
              if (*getenv("MISHAP") == 'k') raise(SIGKILL);
              return errno = ENOSPC, -1;
            }
            """,
    },
    """
    gpuld-cc -acc -fPIC -shared work.c -o libwork.so
    gcc -fPIC -shared mishap.c -o mishap.so
    """,
)
USE = "load('libwork.so').work(0.0); print(Driver().compiles(), len(Driver().launches()), flush=True)"
LINKED, FOUND = "1 1\n", "0 1\n"
NOBODY = 65534


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("GPULD_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


def suffixes(cache):
    return sorted(path.suffixes[0] + "-draft" * (len(path.suffixes) - 1) for path in cache.iterdir())


def test_64_processes_that_start_together_link_once(fake, cache):
    script = """
        start, go = os.pipe()
        for _ in range(64):
            if not os.fork():
                os.close(go), os.read(start, 1)
                load('libwork.so').work(0.0)
                os._exit(10 * Driver().compiles() + len(Driver().launches()))
        os.close(go)
        expect(sorted(os.waitstatus_to_exitcode(os.wait()[1]) for _ in range(64)), [1] * 63 + [11])
        """
    assert fake.python(WORK, script).stderr == ""
    assert suffixes(cache) == [".image"]


def test_a_writer_that_is_killed_leaves_neither_a_bad_entry_nor_a_held_lock(fake, cache):
    killed = fake.python(WORK, USE, status=None, LD_PRELOAD="./mishap.so", MISHAP="kill")
    assert killed.returncode in {-signal.SIGKILL, 128 + signal.SIGKILL}
    assert suffixes(cache) == [".image-draft", ".lock"]
    for path in cache.iterdir():
        os.utime(path, (0, 0))  # a draft is cleared away once it is old
    assert [fake.python(WORK, USE).stdout for _ in range(2)] == [LINKED, FOUND]
    assert suffixes(cache) == [".image"]


def test_a_full_disk_costs_only_the_caching(fake, cache):
    done = fake.python(WORK, USE, LD_PRELOAD="./mishap.so", MISHAP="full")
    assert (done.stdout, suffixes(cache)) == (LINKED, [])
    assert "not being cached" in done.stderr
    assert "No space left on device" in done.stderr


def test_a_limit_on_file_size_does_not_end_the_process(fake, cache, tmp_path):
    limit = """
import resource, signal
signal.signal(signal.SIGXFSZ, signal.SIG_DFL), resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
"""
    done = fake.python(WORK, limit + USE, **driver_with_no_compiler(tmp_path))  # the fake one writes files
    assert (done.stdout, suffixes(cache)) == (LINKED, [])
    assert "ulimit -f" in done.stderr


def test_a_folder_that_another_user_owns_is_not_read(fake, cache):
    if os.geteuid() == 0:
        fake.python(WORK, USE)
        os.chown(cache, NOBODY, NOBODY)
    else:
        cache.symlink_to("/usr")
    done = fake.python(WORK, USE)
    assert done.stdout == LINKED
    assert f"another user owns or can write to {cache}" in done.stderr
