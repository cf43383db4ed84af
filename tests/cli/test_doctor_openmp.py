"""Faults of libraries from stock GCC, and of stand-ins for those from Clang and NVIDIA's HPC compilers."""

import os
import shutil
import struct
from pathlib import Path

import pytest

from support import PREFIX, Project, library, shell
from support.tool import faults, findings, really_load, the

REGION = """
    int NAME(void) {
      int value = 0;
    #pragma acc parallel copyout(value)
      value = 7;
      return value;
    }
    """
STOCK = Project(
    {
        "region.c": REGION,
        "target.c": """
            #include <omp.h>
            int threads(void) {
              int count = 0;
            #pragma omp target map(tofrom : count)
              count = 1;
            #pragma omp parallel
              count = omp_get_num_threads();
              return count;
            }
            """,
        "host.c": """
            #include <omp.h>
            int threads(void) {
              int count = 0;
            #pragma omp parallel
              count = omp_get_num_threads();
              return count;
            }
            """,
        # What a libgomp with no device plugins has, and an older one.
        "bundled.c": """
            void GOMP_parallel(void) {}
            void GOACC_parallel_keyed(void) {}
            void GOMP_offload_register_ver(void) {}
            void GOMP_offload_unregister_ver(void) {}
            #ifdef PLUGINS
            const char entry[] = "GOMP_OFFLOAD_version";
            #endif
            """,
        "bundled.map": "GOMP_4.0 { GOMP_parallel; }; GOMP_4.5 { GOMP_offload_*; }; GOACC_2.0.1 { GOACC_*; };",
    },
    """
    flags='-fPIC -foffload=nvptx-none -foffload-options=nvptx-none=-misa=sm_80'
    gcc $flags -fopenacc -DNAME=first -c region.c -o first.o
    gcc $flags -fopenacc -DNAME=second -c region.c -o second.o
    gcc $flags -fopenacc -shared first.o second.o -o acc.so
    gcc $flags -fopenacc -shared first.o second.o -fuse-ld=gold -o gold.so
    gcc $flags -shared first.o -o no_flag.so
    gcc -fopenacc -foffload=disable -shared first.o -o no_image.so
    gcc $flags -fopenmp -shared target.c -o target.so
    gcc -fPIC -fopenmp -shared host.c -o host.so
    mkdir bundled old
    gcc -fPIC -shared bundled.c -Wl,-soname,libgomp.so.1,--version-script=bundled.map -o bundled/libgomp.so.1
    gcc -fPIC -shared -DPLUGINS bundled.c -Wl,-soname,libgomp.so.1,--version-script=bundled.map -o old/libgomp.so.1
    """,
)
STAND_INS = Project(
    {
        "nvomp.c": "int __kmpc_fork_call(void) { return 42; }",
        "nvc.c": "int __kmpc_fork_call(void); int work(void) { return __kmpc_fork_call(); }",
        "acchost.c": """
            __attribute__((weak)) void acc_register_library(void);
            void __pgi_uacc_enter(void) {}
            void *profiler(void) { return acc_register_library; }
            """,
        "nvacc.c": """
            void __pgi_uacc_enter(void);
            void work(void) { __pgi_uacc_enter(); }
            __attribute__((used, section("__nv_relfatbin"))) static const char code[8];
            """,
        "clang.c": "void __tgt_target_kernel(void); void work(void) { __tgt_target_kernel(); }",
        "omptarget.c": "void __tgt_target_kernel(void) {} void __tgt_register_lib(void) {}",
    },
    """
    so() { out=$1; shift; gcc -fPIC -shared "$@" -L. -Wl,-rpath,'$ORIGIN',-soname,$out -o $out; }
    so libnvomp.so nvomp.c
    so nvc.so nvc.c -lnvomp
    so libacchost.so acchost.c
    so nvacc.so nvacc.c -lacchost
    so nvacc_too.so nvacc.c -lacchost
    so libomptarget.so omptarget.c
    so clang.so clang.c -lomptarget
    """,
)
BY_GPULD = library("region.c", REGION, "-acc -O2 -DNAME=first")


def system_library(name):
    path = Path(shell(f"gcc -print-file-name={name}", ".").stdout.strip())
    if not path.exists():
        pytest.skip(f"no {name}")
    return path


@pytest.fixture
def libomp():
    return system_library("libomp.so.5")


@pytest.mark.parametrize("file", ["acc.so", "gold.so", "target.so", "host.so"])
def test_a_healthy_library_has_no_fault(file):
    assert really_load(STOCK, file).returncode == 0
    assert faults(STOCK, file) == []


def test_libomp_under_libgomps_name(libomp, tmp_path):
    (tmp_path / "libgomp.so.1").symlink_to(libomp)
    assert "version `GOACC_2.0.1' not found" in really_load(STOCK, "acc.so", LD_LIBRARY_PATH=tmp_path).stderr
    found = faults(STOCK, "acc.so", LD_LIBRARY_PATH=tmp_path)
    assert {finding["kind"] for finding in found} == {"rival-runtime"}
    assert "GOACC_2.0.1" in found[0]["summary"]
    assert "(LD_LIBRARY_PATH), which is LLVM's or Intel's" in found[0]["evidence"][0]


def test_a_call_that_libomp_lacks(libomp, tmp_path):
    (tmp_path / "libgomp.so.1").symlink_to(libomp)
    assert "undefined symbol: GOMP_" in really_load(STOCK, "target.so", LD_LIBRARY_PATH=tmp_path).stderr
    assert "`GOMP_target_ext`" in the(findings(STOCK, "target.so", LD_LIBRARY_PATH=tmp_path), "rival-runtime")


def test_a_bundled_libgomp_that_cannot_offload():
    files = "bundled/libgomp.so.1", "acc.so"
    assert really_load(STOCK, *files, then="print(loaded[1].first())", mode=os.RTLD_LOCAL).stdout == "0\n"
    assert "a libgomp built without offloading" in the(findings(STOCK, "--local", *files), "rival-runtime")
    assert faults(STOCK, "--local", *reversed(files)) == []
    assert faults(STOCK, files[0], BY_GPULD.folder / BY_GPULD.target) == []


def test_a_libgomp_that_is_older_than_the_plugin():
    plugin = system_library("libgomp-plugin-nvptx.so.1")
    assert "version `GOMP_PLUGIN" in really_load(STOCK, "old/libgomp.so.1", plugin).stderr
    assert "needs its version GOMP_PLUGIN" in the(findings(STOCK, "old/libgomp.so.1", "acc.so"), "rival-runtime")


def test_calls_split_between_two_runtimes(libomp):
    bindings = really_load(STOCK, libomp, "target.so", LD_DEBUG="bindings").stderr.splitlines()
    (parallel,) = [line for line in bindings if "target.so" in line and "`GOMP_parallel'" in line]
    (target,) = [line for line in bindings if "target.so" in line and "`GOMP_target_ext'" in line]
    assert "libomp" in parallel
    assert "libgomp" in target
    assert "split between two runtimes" in the(findings(STOCK, libomp, "target.so"), "rival-runtime")
    assert faults(STOCK, "target.so", libomp) == []


def test_a_local_runtime_is_only_a_warning(libomp):
    found = findings(STOCK, "--local", libomp, "target.so")
    assert "if that is loaded first with RTLD_GLOBAL" in the(found, "rival-runtime", "warning")
    assert faults(STOCK, "--local", libomp, "target.so") == []


def test_host_openmp_may_be_taken_whole(libomp):
    assert really_load(STOCK, libomp, "host.so", then="print(loaded[1].threads())", OMP_NUM_THREADS=2).stdout == "2\n"
    assert [finding["severity"] for finding in findings(STOCK, libomp, "host.so")] == ["warning"]


def test_nvidias_kmpc_calls_are_captured(libomp):
    assert really_load(STAND_INS, "nvc.so", then="print(loaded[0].work())").stdout == "42\n"
    assert findings(STAND_INS, "nvc.so") == []
    bindings = really_load(STAND_INS, libomp, "nvc.so", LD_DEBUG="bindings").stderr.splitlines()
    assert any("nvc.so" in line and "libomp" in line and "__kmpc_fork_call" in line for line in bindings)
    for arguments in ([libomp, "nvc.so"], ["--preload", libomp, "nvc.so"]):
        text = the(findings(STAND_INS, *arguments), "rival-runtime")
        assert "takes `__kmpc_fork_call`" in text
        assert "meant for ./libnvomp.so" in text


def test_libgomp_answers_nvidias_search_for_a_profiler():
    libgomp = system_library("libgomp.so.1")
    has_profiler = "print(loaded[-1].profiler() != 0)"
    assert really_load(STAND_INS, "nvacc.so", then=has_profiler).stdout == "False\n"
    assert really_load(STAND_INS, libgomp, "nvacc.so", then=has_profiler).stdout == "True\n"
    assert "libgomp: TODO" in the(findings(STAND_INS, libgomp, "nvacc.so"), "rival-runtime")


def test_a_second_library_from_nvidias_compilers_may_come_too_late():
    assert findings(STAND_INS, "nvacc.so") == []
    text = the(findings(STAND_INS, "nvacc.so", "nvacc_too.so"), "loaded-late", "warning")
    assert text.startswith("nvacc_too.so: ")


def test_flags_lost_at_link_time():
    assert "undefined symbol: __offload_" in really_load(STOCK, "no_flag.so").stderr
    assert "not linked for it" in the(findings(STOCK, "no_flag.so"), "offload-flags-lost")


def test_regions_with_no_device_image():
    assert b".entry" in (STOCK.folder / "acc.so").read_bytes()
    assert b".entry" not in (STOCK.folder / "no_image.so").read_bytes()
    assert "no device image" in the(findings(STOCK, "no_image.so"), "offload-flags-lost")
    assert "`__tgt_register_lib`" in the(findings(STAND_INS, "clang.so"), "offload-flags-lost")


def test_gccs_ptx_may_be_too_new_for_the_gpu():
    assert "has only compute_80" in the(findings(STOCK, "--arch", "sm_75", "gold.so"), "no-code-for-gpu")


@pytest.mark.skipif(not shutil.which("ld.mold"), reason="no mold")
def test_mold_leaves_the_host_table_empty(tmp_path):
    (tmp_path / "region.c").write_text(REGION)
    shell(
        """
        gcc -fPIC -shared -fopenacc -foffload=nvptx-none -foffload-options=nvptx-none=-misa=sm_80 -flto \
            -fuse-ld=mold -DNAME=first region.c -o mold.so
        """,
        tmp_path,
    )
    addresses = {line.split()[-1]: line.split()[0] for line in shell("nm mold.so", tmp_path).stdout.splitlines()}
    if addresses["__offload_func_table"] != addresses["__offload_funcs_end"]:
        pytest.skip("this mold keeps the table whole")
    shell("strip mold.so", tmp_path)
    assert "the host lists 0 regions" in the(findings(tmp_path, "mold.so"), "tables-disagree")


def test_tables_in_different_orders(tmp_path):
    """The linkers here keep the order, so the table's two relocations trade their targets."""
    symbols = {line.split()[-1]: line.split()[0] for line in shell("nm acc.so", STOCK.folder).stdout.splitlines()}
    table, first, second = (
        int(symbols[n], 16) for n in ("__offload_func_table", "first._omp_fn.0", "second._omp_fn.0")
    )
    contents = (STOCK.folder / "acc.so").read_bytes()
    for place, old, new in ((table, first, second), (table + 8, second, first)):
        contents = contents.replace(struct.pack("<3Q", place, 8, old), struct.pack("<3Q", place, 8, new))
    (tmp_path / "swapped.so").write_bytes(contents)
    text = the(findings(tmp_path, "swapped.so"), "tables-disagree")
    assert "`second$_omp_fn$0` on the host, and `first$_omp_fn$0` on the device" in text


@pytest.mark.parametrize("first_is_older", [False, True])
def test_two_copies_of_gpulds_runtime(tmp_path, first_is_older):
    """As auditwheel does, each copy gets a new name. An older one lacks an entry point."""
    runtime = (PREFIX / "lib/libgpuld.so.0").read_bytes()
    first = runtime.replace(b"gpuld_acc_parallel\0", b"gpuld_acc_parallax\0") if first_is_older else runtime
    user = (BY_GPULD.folder / BY_GPULD.target).read_bytes()
    (tmp_path / "libgpuld.so.a").write_bytes(first.replace(b"libgpuld.so.0", b"libgpuld.so.a"))
    (tmp_path / "libgpuld.so.b").write_bytes(runtime.replace(b"libgpuld.so.0", b"libgpuld.so.b"))
    (tmp_path / "b.so").write_bytes(user.replace(b"libgpuld.so.0", b"libgpuld.so.b"))
    files, settings = ("libgpuld.so.a", "b.so"), {"LD_LIBRARY_PATH": tmp_path, "GPULD_DEVICE": "emulated"}
    done = really_load(tmp_path, *files, then="loaded[1].first()", mode=os.RTLD_LOCAL, **settings)
    assert ("two copies of the runtime" in done.stderr) == first_is_older
    found = findings(tmp_path, "--local", *files, **settings)
    assert "libgpuld.so.b comes with b.so" in the(found, "two-runtimes", "fault" if first_is_older else "warning")
