"""What an earlier gpuld built keeps working, and what a later one built is refused."""

import fcntl
import functools
import re
import struct

import pytest

import abi
from support import PREFIX, Project, shell

ROOT = abi.ROOT
PLUGIN_SOURCES = "src/plugin src/format/*.h"
DRIVER_SOURCES = "src/base src/tool src/driver src/format src/fortran src/shim include"

SOURCES = {
    "base.c": """
        double scale = 2;
        #pragma acc declare copyin(scale)
        #pragma acc routine seq
        double scaled(double x) { return scale * x; }
        void set_scale(double value) {
          scale = value;
        #pragma acc update device(scale)
          scale = -1;
        }
        """,
    "user.c": """
        #include <openacc.h>
        #pragma acc routine seq
        double scaled(double x);
        void set_scale(double value);
        double in_c(int n) {
          double a[100], sum = 0;
          set_scale(3);
        #pragma acc data create(a[0:n])
          {
        #pragma acc parallel loop async(1)
            for (int i = 0; i < n; i++)
              a[i] = acc_on_device(acc_device_not_host) ? scaled(i + 1) : 0;
            acc_wait(1);
        #pragma acc parallel loop reduction(+:sum)
            for (int i = 0; i < n; i++)
              sum += a[i];
          }
          return sum;
        }
        """,
    "grid.f90": """
        module grid
          real(8), allocatable :: a(:)
          !$acc declare create(a)
        contains
          real(8) function in_fortran(n) bind(c)
            use openacc
            integer, value :: n
            allocate(a(n))
            !$acc parallel loop
            do i = 1, n
              a(i) = sqrt(dble(i * i))
            end do
            !$acc update self(a)
            in_fortran = merge(sum(a), 0d0, acc_is_present(a))
            deallocate(a)
          end function
        end module
        """,
    "teams.c": """
        #include <omp.h>
        double in_openmp(int n) {
          double sum = 0;
        #pragma omp target teams distribute parallel for reduction(+:sum) map(sum)
          for (int i = 1; i <= n; i++)
            sum += omp_is_initial_device() ? 0 : i;
          return sum;
        }
        """,
}
TODAYS = Project(
    {"base.c": SOURCES["base.c"]},
    "gpuld-cc -acc -O2 -fPIC -c base.c; gpuld-cc -shared base.o -o libbase.so",
)


def formats():
    """From each format's number to its commit."""
    rows = re.findall(r"^\| (\d+) \| `([0-9a-f]{40})` \|", (ROOT / "docs/compatibility.md").read_text(), re.MULTILINE)
    return {int(number): commit for number, commit in rows}


def is_unchanged(commit, paths):
    return shell(f"git diff --quiet {commit} -- {paths}", ROOT, check=False).returncode == 0


@functools.cache
def prefix_of(commit):
    """That commit's drivers, shim and plugin, beside today's runtime. Only what has changed since then is built."""
    if shell(f"git cat-file -e {commit}^{{commit}}", ROOT, check=False).returncode:
        pytest.fail(f"the commit {commit} of docs/compatibility.md is missing: fetch the whole history")
    has_same_plugin = is_unchanged(commit, PLUGIN_SOURCES)
    if has_same_plugin and is_unchanged(commit, DRIVER_SOURCES):
        return PREFIX
    folder = PREFIX / "tests" / "formats" / commit
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        plugin = 'cp "$TODAY/lib/gpuld/gpuld.so" lib/gpuld' if has_same_plugin else "ninja gpuld_plugin"
        commands = f"""
            [ ! -e built ] || exit 0
            git -C "$ROOT" archive --prefix=source/ {commit} | tar x
            cmake -S source -B . -G Ninja -DCMAKE_BUILD_TYPE=None
            ninja src/driver/all src/shim/all include/all
            {plugin}
            ln -sf "$TODAY"/lib/libgpuld.so* lib
            touch built
            """
        shell(commands, folder, ROOT=ROOT, TODAY=PREFIX)
    return folder


def built_with(commit):
    return Project(
        SOURCES,
        f"""
        old='{prefix_of(commit)}/bin'
        "$old/gpuld-cc" -acc -O2 -fPIC -c base.c user.c
        "$old/gpuld-fortran" -acc -O2 -fPIC -c grid.f90
        "$old/gpuld-cc" -mp=gpu -O2 -fPIC -c teams.c
        "$old/gpuld-cc" -shared base.o -o libbase.so
        rest='-mp=gpu -shared user.o grid.o teams.o -L. -lbase -Wl,-rpath,$ORIGIN'
        "$old/gpuld-fortran" $rest -o libold.so
        gpuld-fortran $rest -o librelinked.so
        gpuld-cc -acc -O2 -fPIC -c user.c
        gpuld-fortran $rest -o libmixed.so
        """,
    )


def test_abi_has_lost_nothing():
    assert len(abi.recorded()) > 100
    lost = sorted(abi.recorded() - abi.current())
    assert not lost, f"built libraries need {lost}: see docs/compatibility.md"


def test_abi_is_all_recorded():
    added = sorted(abi.current() - abi.recorded())
    assert not added, f"record {added} with `make abi`"


def test_every_format_has_its_commit():
    (newest,) = re.findall(r"#define GPULD_FORMAT (\d+)", (ROOT / "src/format/records.h").read_text())
    assert list(formats()) == list(range(1, int(newest) + 1))


@pytest.mark.devices("emulated", "fake")
def test_libraries_and_objects_of_every_format_run(device):
    if not (ROOT / ".git").exists():
        pytest.skip("not a git checkout")
    for commit in formats().values():
        project = built_with(commit)
        for name in ("libold.so", "librelinked.so", "libmixed.so"):
            script = f"""
                library = load({name!r})
                print(library.in_c(100), library.in_fortran(100), library.in_openmp(100))
                assert {str((PREFIX / "lib/libgpuld.so.0").resolve())!r} in open("/proc/self/maps").read()
                if {device.name == "fake"}:
                    expect(len(Driver().launches()), 4)
                """
            printed = device.python(project, script).stdout
            assert device.name == "fake" or printed == "15150.0 5050.0 5050.0\n", f"{name} from {commit}"


@pytest.fixture
def newer(tmp_path):
    """libnewer.so and newer.o, which say that they have format 99."""
    for name, copy in [("base.o", "newer.o"), ("libbase.so", "libnewer.so")]:
        contents = (TODAYS.folder / name).read_bytes()
        (tmp_path / copy).write_bytes(re.sub(rb"(?s)GPULDOBJ....", b"GPULDOBJ" + struct.pack("<I", 99), contents))
    listing = shell("objdump -t -h libnewer.so", tmp_path).stdout
    record = int(re.search(r"^(\w+) .* gpuld_objects_must_be_linked", listing, re.MULTILINE)[1], 16)
    start, offset = (int(word, 16) for word in re.search(r"\.data +\w+ +(\w+) +\w+ +(\w+)", listing).groups())
    with (tmp_path / "libnewer.so").open("r+b") as file:
        file.seek(record - start + offset)
        file.write(struct.pack("<I", 99))
    return tmp_path


@pytest.mark.devices("emulated", "fake")
def test_newer_library_is_refused_by_name(device, newer):
    message = device.refused(TODAYS, f"ctypes.CDLL({str(newer / 'libnewer.so')!r}).set_scale(ctypes.c_double(1))")
    assert f"{newer}/libnewer.so has format 99" in message and "upgrade gpuld" in message


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("gpuld-cc -shared newer.o -o libout.so", "newer.o"),
        ("ar rc libold.a newer.o; gpuld-cc -shared -u scaled libold.a -o libout.so", "newer.o"),
        ("gpuld ldd ./libnewer.so", "libnewer.so"),
    ],
    ids=["object", "archive", "ldd"],
)
def test_newer_object_is_refused_by_name(newer, command, name):
    done = shell(command, newer, check=False)
    assert done.returncode > 0 and not (newer / "libout.so").exists()
    printed = done.stdout + done.stderr
    assert name in printed and "has format 99" in printed and "upgrade gpuld" in printed, printed
