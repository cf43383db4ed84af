"""The cache of images and parts. Each library here is one part, with an empty image."""

import os
import stat

import pytest

from support import Project

SOURCE = """
double work(double x) {
#pragma acc serial copy(x)
  x += STEP;
  return x;
}
"""
LIBRARIES = Project(
    {"work.c": SOURCE},
    """
    for step in 1 2 3; do gpuld-cc -acc -shared -DSTEP=$step work.c -o lib$step.so; done
    gpuld-cc -acc -gpu=lineinfo -shared -DSTEP=1 work.c -o liblines.so
    cp lib1.so libcopy.so
    """,
)


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "cache"


@pytest.fixture
def use(fake, cache):
    """Runs a library in a new process, and gives how many links that took and what it printed."""

    def run(*names, **variables):
        script = f"for name in {names}: load(f'lib{{name}}.so').work(0.0)\nprint(Driver().compiles())"
        done = fake.python(LIBRARIES, script, **{"GPULD_CACHE_DIR": cache, **variables})
        return int(done.stdout), done.stderr

    return run


def test_the_key_is_the_code_and_not_the_path(use):
    assert [use(name) for name in (1, "copy", 2)] == [(1, ""), (0, ""), (1, "")]


def test_the_key_has_the_architecture_and_the_options(use):
    assert [use(1)[0], use(1, FAKE_CUDA_SM=80)[0], use("lines")[0], use(1, "lines")[0]] == [1, 1, 1, 0]


def test_the_key_has_the_linker(use):
    assert [use(1)[0], use(1, FAKE_CUDA_VERSION=13010)[0]] == [1, 1]


DAMAGE = {
    "empty": lambda data: b"",
    "cut_short": lambda data: data[:-1],
    "one_bit": lambda data: data[:100] + bytes([data[100] ^ 1]) + data[101:],
    "another_key": lambda data: bytes(16) + data[16:],
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_entry_is_a_miss_and_is_replaced_by_rename(use, cache, damage):
    use(1)
    (entry,) = cache.iterdir()
    whole = entry.read_bytes()
    entry.write_bytes(DAMAGE[damage](whole))
    with entry.open("rb") as earlier_reader:
        assert use(1) == (1, "")
        assert earlier_reader.read() == DAMAGE[damage](whole)
    assert list(cache.iterdir()) == [entry]
    assert entry.read_bytes() == whole


def test_the_cache_is_private(use, cache):
    use(1)
    assert [stat.S_IMODE(path.stat().st_mode) for path in (cache, *cache.iterdir())] == [0o700, 0o600]


def test_a_folder_that_others_can_write_to_is_not_read(use, cache):
    use(1)
    cache.chmod(0o777)
    links, printed = use(1)
    assert links == 1
    assert f"can write to {cache}" in printed


def test_the_least_recently_used_entry_goes_first(use, cache):
    use(1, 2)
    for entry in cache.iterdir():
        os.utime(entry, (1, 1))
    room = sum(entry.stat().st_size for entry in cache.iterdir()) + 100
    (cache / "notes").write_text("not an entry")
    assert use(1, 3, GPULD_CACHE_SIZE=room)[0] == 1
    assert sum(entry.stat().st_size for entry in cache.glob("*.image")) <= room
    assert [use(1, 3)[0], use(2)[0]] == [0, 1]
    assert (cache / "notes").exists()


def test_an_image_larger_than_the_limit_is_not_kept(use, cache):
    assert use(1, GPULD_CACHE_SIZE=10) == (1, "")
    assert not list(cache.iterdir())


def test_with_no_cache_everything_works_and_it_is_said_once(use, cache):
    cache.write_text("a file")
    for variables in ({}, {"GPULD_CACHE_DIR": None, "XDG_CACHE_HOME": None, "HOME": None}):
        links, printed = use(1, 2, **variables)
        assert (links, printed.count("is not being cached")) == (2, 1)


@pytest.mark.parametrize(("variable", "folder"), [("XDG_CACHE_HOME", "gpuld"), ("HOME", ".cache/gpuld")])
def test_the_default_folder(use, tmp_path, variable, folder):
    use(1, **{"GPULD_CACHE_DIR": None, "XDG_CACHE_HOME": None, variable: tmp_path})
    assert len(list((tmp_path / folder).glob("*.image"))) == 1


@pytest.mark.devices("nvidia")
def test_a_cached_image_gives_the_same_value(device, cache):
    for _ in range(2):
        device.python(
            LIBRARIES, "expect([load(f'lib{n}.so').work(1.0) for n in (1, 2)], [2, 3])", GPULD_CACHE_DIR=cache
        )
        assert len(list(cache.glob("*.image"))) == 2
