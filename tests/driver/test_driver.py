"""The drivers as compilers: flags, stages, side files and failures."""

import os
import re
import shutil
import signal
import subprocess
import time

import pytest

from support import PREFIX, ROOT, shell

SUM = """
double total(int n) {
  double sum = 0;
#pragma acc parallel loop reduction(+:sum)
  for (int i = 0; i < n; i++)
    sum += i;
  return sum;
}
"""
MAIN = '#include <stdio.h>\ndouble total(int);\nint main(void) { printf("%g\\n", total(5)); }\n'


@pytest.fixture
def sh(tmp_path):
    """Runs commands in a folder that has sum.c and main.c. Temporaries go to its `tmp`."""
    (tmp_path / "sum.c").write_text(SUM)
    (tmp_path / "main.c").write_text(MAIN)
    (tmp_path / "tmp").mkdir()
    settings = {"TMPDIR": str(tmp_path / "tmp"), "GPULD_DEVICE": "emulated"}
    return lambda commands, check=True, **variables: shell(commands, tmp_path, check, **{**settings, **variables})


def failure(sh, commands, **variables):
    done = sh(commands, check=False, **variables)
    assert done.returncode == 1, done.stderr
    return done.stderr


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


@pytest.mark.parametrize(
    ("driver", "source", "flags", "wanted"),
    [
        ("fortran", "a.f90", "-r8", "-fdefault-real-8 -fdefault-double-8"),
        ("fortran", "a.f90", "-i8", "-fdefault-integer-8"),
        ("fortran", "a.f", "-Mextend", "-ffixed-line-length-132"),
        ("fortran", "a.f90", "-module mods", "-Jmods"),
        ("fortran", "a.f90", "-Ktrap=inv,divz", "-ffpe-trap=invalid -ffpe-trap=zero"),
        ("c++", "a.cpp", "--c++17", "-std=gnu++17"),
        ("cc", "a.c", "-fastsse -Mipa=fast -Mlist", "-O3"),
        ("cc", "a.c", "-tp zen2", "-march=znver2"),
        ("cc", "a.c", "-tp=haswell", "-march=haswell"),
        ("cc", "a.c", "-acc:gpu", "-fopenacc"),
        ("cc", "a.c", "-ta=nvidia,cc35", "-fopenacc"),
        ("cc", "a.c", "-acc -gpu=mem:separate:pinnedalloc,cuda12.6", "-fopenacc"),
        ("cc", "a.c", "-mp=nonuma", "-fopenmp"),
    ],
)
def test_flag_is_translated(sh, driver, source, flags, wanted):
    done = sh(f"gpuld-{driver} {flags} -c {source}", check=False, GPULD_CC="echo", GPULD_CXX="echo", GPULD_FC="echo")
    assert f" {wanted} " in done.stdout


def test_fortran_flags_stay_away_from_c(sh):
    assert sh("gpuld-fortran -Werror -r8 -Mextend -acc -c sum.c").stderr == ""


@pytest.mark.parametrize("flag", ["-gpu=managed", "-gpu=mem:unified", "-acc=sync"])
def test_flag_that_would_change_the_meaning_is_refused(sh, flag):
    assert failure(sh, f"gpuld-cc -acc {flag} -c sum.c").startswith(f"gpuld: {flag} is not supported\n  fix ")


@pytest.mark.parametrize("flag", ["-Mnonsense", "-gpu=nonsense", "-gpu=ccx", "-fnonsense"])
def test_unknown_flag_is_an_error_unless_tolerated(sh, flag):
    assert flag in failure(sh, f"gpuld-cc {flag} -c main.c")
    assert f"ignoring the unknown flag {flag}" in sh(f"gpuld-cc {flag} -noswitcherror -c main.c; test -s main.o").stderr


def test_flag_without_its_value_is_an_error(sh):
    assert failure(sh, "gpuld-cc -c sum.c -o") == "gpuld: -o needs a value\n"


def test_fortran_io_in_device_code_is_named(sh, tmp_path):
    (tmp_path / "io.f90").write_text("!$acc serial\nread *, i\n!$acc end serial\nend\n")
    assert re.search("io.f90:2:.* input or output is not available", failure(sh, "gpuld-fortran -acc io.f90"))


def test_manual_lists_every_nvidia_flag():
    table = (ROOT / "src/driver/command/flags.c").read_text().split("flag_table[]")[1].split("/* GCC:")[0]
    flags = {flag for names in re.findall(r'^ +\{"([^"]+)"', table, re.MULTILINE) for flag in names.split()}
    documented = set(re.findall(r"`(-[-+\w]+?)(?:NN)?[`=\[ ]", (ROOT / "docs/nvhpc.md").read_text()))
    assert len(flags) > 50
    assert flags - documented == set()


@pytest.mark.parametrize(
    ("flags", "target"), [("", 75), ("-gpu=cc90,cc80", 80), ("-gpu=sm_90a,cc86", 86), ("-gpu=cc35", 70)]
)
def test_ptx_is_for_the_oldest_gpu_asked_for(sh, tmp_path, flags, target):
    sh(f"gpuld-cc -acc -gpu=keep {flags} -c sum.c")
    assert f".target sm_{target}\n" in (tmp_path / "sum.ptx").read_text()


def test_object_holds_finished_device_code_only(sh):
    sections = sh("gpuld-cc -acc -flto -c sum.c; readelf -SW sum.o").stdout
    assert "gpuld_manifest" in sections
    assert "lto" not in sections


def test_host_only_build_needs_no_runtime(sh):
    assert sh("gpuld-cc -acc=host sum.c main.c; ./a.out").stdout == "10\n"
    assert "gpuld" not in sh("readelf -d a.out").stdout


def test_paths_may_hold_spaces_and_quotes(sh):
    done = sh(
        """
        mkdir "my #1 \\$dir" "t m'p"; export TMPDIR="$PWD/t m'p"; mv sum.c "my #1 \\$dir/the sum.c"; cd my*
        gpuld-cc -acc -c "the sum.c"; ar rc "lib the.a" "the sum.o"
        for linker in bfd gold; do
          gpuld-cc -fuse-ld=$linker ../main.c -L "$PWD" "-l the" -o "a program"; "./a program"
        done
        """
    )
    assert done.stdout == "10\n10\n"


def test_response_files_nest_and_quote(sh, tmp_path):
    (tmp_path / "outer").write_text("-acc @inner\n-o 'my program' -Wl,@linker")
    (tmp_path / "inner").write_text('sum.c "main.c"')
    (tmp_path / "linker").write_text("-rpath /from/the\\ file")
    assert sh("gpuld-cc @outer; './my program'").stdout == "10\n"
    assert "[/from/the file:" in sh("readelf -d 'my program'").stdout


def test_response_file_that_includes_itself_is_an_error(sh):
    assert "the response file loop includes itself" in failure(sh, "echo @loop > loop; gpuld-cc @loop")


def test_very_long_command_reaches_gcc(sh, tmp_path):
    (tmp_path / "long").write_text("\n".join(f"-L/no/such/folder/{'x' * 200}/{n}" for n in range(400)))
    assert sh("gpuld-cc -acc sum.c main.c @long; ./a.out").stdout == "10\n"


@pytest.mark.parametrize(
    "flags",
    [
        "-MD -c sum.c",
        "-MMD -MP -c sum.c -o out/x.o",
        "-MD -MF out/deps -MT target -c sum.c",
        "-MD -shared sum.c -o out/libx.so",
    ],
)
def test_dependency_lists_are_those_of_gcc(sh, flags):
    show = "grep -r sum.c . --include='*.d' --include=deps; rm -f *.d out/*"
    ours = sh(f"mkdir out; gpuld-cc -acc {flags}; {show}").stdout
    assert ours == sh(f"gcc -fPIC {flags}; {show}").stdout


def test_linker_dependency_file_names_the_real_output(sh, tmp_path):
    sh("gpuld-cc -acc -c sum.c; gpuld-cc -shared sum.o -o libsum.so -Wl,--dependency-file=link.d; test -s libsum.so")
    assert (tmp_path / "link.d").read_text().startswith("libsum.so:")


def test_preprocessing_defines_openacc_only_with_acc(sh):
    assert sh("echo _OPENACC | gpuld-cc -acc -E -P -x c -").stdout.strip().isdigit()
    assert sh("echo _OPENACC | gpuld-cc -E -P -x c -").stdout.strip() == "_OPENACC"


def test_queries_are_answered_on_standard_output(sh):
    assert sh("gpuld-fortran --version").stdout.startswith("gpuld-fortran (gpuld) ")
    assert sh("gpuld-cc -dumpmachine").stdout == sh("gcc -dumpmachine").stdout
    assert "GNU ld" in sh("gpuld-cc -Wl,--version").stdout


def test_same_sources_give_the_same_bytes(sh):
    assert sh("for name in a b; do gpuld-cc -acc -g -shared sum.c -o $name.so; done; cmp a.so b.so").stdout == ""


def test_assembly_output_does_not_lose_device_code_silently(sh):
    assert "-S cannot hold this file's device code" in failure(sh, "gpuld-cc -acc -S sum.c")


def test_output_may_not_overwrite_an_input(sh, tmp_path):
    assert "sum.c is both an input and the output" in failure(sh, "gpuld-cc -acc -c sum.c -o ./sum.c")
    assert (tmp_path / "sum.c").read_text() == SUM


@pytest.mark.parametrize(
    ("variable", "package"),
    [("GPULD_OBJCOPY", "binutils"), ("GPULD_CC", "gcc")],
)
def test_missing_tool_says_what_to_install(sh, variable, package):
    message = failure(sh, "gpuld-cc -acc -c sum.c", **{variable: "no-such-tool"})
    assert re.search(f"cannot find the program no-such-tool\n  fix +run `.* install .*{package}.*{variable}", message)


def test_unknown_optimisation_name_is_an_error(sh):
    assert "unknown name `by-vale`" in failure(sh, "gpuld-cc -acc -c sum.c", GPULD_DISABLE="Trip-Counts, by-vale")


def test_prefix_can_be_moved_and_names_what_it_lacks(sh, tmp_path):
    for part in ("bin", "lib", "share"):
        shutil.copytree(PREFIX / part, tmp_path / "new home" / part)
    assert sh("ln -s 'new home/bin/gpuld-cc' cc; ./cc -acc sum.c main.c; ./a.out").stdout == "10\n"
    assert f"[{tmp_path}/new home/lib]" in sh("readelf -d a.out").stdout
    assert "gpuld.so is missing" in failure(sh, "rm new*/lib/gpuld/gpuld.so; ./cc -acc -c sum.c")


@pytest.mark.parametrize(
    "command",
    [
        "gpuld-cc -acc -Dsum= -c sum.c",
        "GPULD_CLANG=false gpuld-cc -acc -c sum.c",
        "GPULD_OBJCOPY=false gpuld-cc -acc -c sum.c",
        "gpuld-cc -acc sum.c",
        "gpuld-cc main.c",
    ],
)
def test_failed_build_leaves_nothing(sh, tmp_path, command):
    failure(sh, command)
    assert files_in(tmp_path) == ["main.c", "sum.c"]


def test_interrupted_build_leaves_nothing(tmp_path):
    work, tool = tmp_path / "work", tmp_path / "slow"
    work.mkdir()
    (work / "sum.c").write_text(SUM)
    tool.write_text('#!/bin/sh\ntouch "$0.started"\nexec sleep 60\n')
    tool.chmod(0o755)
    environment = {**os.environ, "TMPDIR": str(work), "GPULD_CLANG": str(tool)}
    with subprocess.Popen([PREFIX / "bin/gpuld-cc", "-acc", "-c", "sum.c"], cwd=work, env=environment) as driver:
        while driver.poll() is None and not tool.with_suffix(".started").exists():
            time.sleep(0.01)
        driver.terminate()
    assert driver.returncode == -signal.SIGTERM
    assert [path.name for path in work.iterdir()] == ["sum.c"]


@pytest.mark.parametrize("size", ["size=4k", "size=64k", "nr_inodes=4"])
def test_a_full_folder_for_temporaries_is_named_as_the_cause(sh, size):
    if sh("unshare --map-root-user --mount mount -t tmpfs none tmp", check=False).returncode:
        pytest.skip("cannot mount a small file system")
    commands = f"mount -t tmpfs -o {size} none tmp && gpuld-cc -acc sum.c main.c"
    done = sh(f"unshare --map-root-user --mount sh -c '{commands}'", check=False)
    assert (done.returncode, "/tmp/, is full" in done.stderr) == (1, True), done.stderr


def test_a_folder_with_room_is_not_blamed(sh):
    assert "TMPDIR" not in failure(sh, "gpuld-cc -acc sum.c")


def test_only_a_function_that_just_launches_is_spared_gccs_late_passes(tmp_path):
    (tmp_path / "both.c").write_text("""
        void launches(int n, double *a) {
          for (int step = 0; step < n; step++) {
            #pragma acc parallel loop present(a[0:n])
            for (int i = 0; i < n; i++) a[i] += step;
          }
        }
        void computes(int n, double *a) {
          for (int i = 1; i < n; i++) a[i] += a[i - 1];
          #pragma acc parallel loop copy(a[0:n])
          for (int i = 0; i < n; i++) a[i] *= 2;
        }
    """)
    shell("gpuld-cc -acc -O2 -c both.c -fdump-rtl-postreload=dump", tmp_path)
    optimised = set(re.findall(r"^;; Function (\S+)", (tmp_path / "dump").read_text(), re.MULTILINE))
    assert optimised == {"launches._omp_fn.0", "computes._omp_fn.0", "computes"}
