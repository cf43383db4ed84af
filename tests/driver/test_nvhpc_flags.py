"""Command lines from Makefiles written for NVIDIA's compilers."""

import re

import pytest

from support import shell

SOURCES = {
    "gpuld-c++ a.cpp": """
        #include <cstdio>
        int main() {
          int sum = 0;
        #pragma acc parallel loop reduction(+:sum)
          for (int i = 0; i < 10; i++)
            sum += i;
          std::printf("%d\\n", sum);
        }
        """,
    "gpuld-fortran a.f90": """
        isum = 0
        !$acc parallel loop reduction(+:isum)
        do i = 0, 9
          isum = isum + i
        end do
        print '(i0)', isum
        end
        """,
}


@pytest.mark.parametrize(
    ("command", "flags"),
    [
        ("gpuld-c++ a.cpp", "-g -O2 --c++17 -cuda -gpu=cuda12.6,lineinfo,cc70,cc80 -acc -Mautoinline"),
        ("gpuld-fortran a.f90", "-gpu=mem:separate:pinnedalloc -mp -acc:gpu -fast"),
        ("gpuld-c++ a.cpp", "-acc=gpu -mp=gpu -gpu=cc80,lineinfo,fastmath"),
        ("gpuld-fortran a.f90", "-acc=gpu,multicore -acclibs -gpu=cc70,cuda10.1 -cudalib=cufft,cublas,cusolver"),
        ("gpuld-fortran a.f90", "-fastsse -Mipa=fast -Mlist -acc -Minfo=acc -ta=nvidia,cc35 -mp=nonuma"),
        ("gpuld-fortran a.f90", "-acc -Mallocatable=03 -Mdaz -Mflushz -Mfprelaxed=intrinsic -Mcray=pointer -Mchkfpstk"),
        ("gpuld-fortran a.f90", "-acc -target=gpu -gpu=gvmode,safecache,stacklimit:1024 -Minit-real=snan -Minit-msg"),
    ],
)
def test_a_real_line_builds_a_program_that_offloads(tmp_path, command, flags):
    (tmp_path / command.split()[1]).write_text(SOURCES[command])
    built = shell(f"{command} {flags}", tmp_path, check=False)
    if "cannot find" in built.stderr and "-cudalib" in flags:
        pytest.skip(built.stderr.splitlines()[0])
    assert built.returncode == 0, built.stderr
    done = shell("./a.out", tmp_path, GPULD_DEVICE="emulated", NV_ACC_NOTIFY="1")
    assert done.stdout == "45\n"
    assert done.stderr.count("launch CUDA kernel") == 1


def test_restrict_is_a_keyword_of_cxx_only_under_its_flag(tmp_path):
    (tmp_path / "a.cpp").write_text("void halve(float *restrict y) { *y /= 2; }\n")
    (tmp_path / "b.cpp").write_text("int restrict = 1;\n")
    shell("gpuld-c++ --restrict -c a.cpp; gpuld-c++ -c b.cpp; gpuld-c++ --restrict --no_restrict -c b.cpp", tmp_path)


def test_the_target_flag_offloads_openmp_too(tmp_path):
    (tmp_path / "a.c").write_text("int main(int n) {\n#pragma omp target map(n)\nn = 0;\nreturn n; }\n")
    done = shell("gpuld-cc -mp -target=gpu a.c; ./a.out", tmp_path, GPULD_DEVICE="emulated", NV_ACC_NOTIFY="1")
    assert done.stderr.count("launch CUDA kernel") == 1


def test_unset_reals_start_as_the_flag_says(tmp_path):
    (tmp_path / "a.f90").write_text("print *, isnan(x), i\nend\n")
    printed = shell("gpuld-fortran -Minit-real=snan -Minit-integer=7 a.f90; ./a.out", tmp_path).stdout
    assert printed.split() == ["T", "7"]


@pytest.mark.parametrize(
    "link",
    ["gpuld-cc main.c clock.o", "gpuld-cc -acc -shared clock.o -o libclock.so; gcc main.c ./libclock.so"],
)
def test_openmps_timer_needs_no_flag(tmp_path, link):
    (tmp_path / "clock.c").write_text("#include <omp.h>\ndouble now(void) { return omp_get_wtime(); }\n")
    (tmp_path / "main.c").write_text("double now(void);\nint main(void) { return !(now() > 0); }\n")
    shell(f"gpuld-cc -acc -c clock.c; {link}; ./a.out", tmp_path)


@pytest.mark.parametrize("flag", ["-gpu=cc80,managed", "-gpu=mem:unified", "-ta=tesla:managed", "-Mcuda=managed"])
def test_managed_memory_is_refused_with_what_to_do(tmp_path, flag):
    (tmp_path / "a.f90").write_text("end\n")
    done = shell(f"gpuld-fortran -acc {flag} -c a.f90", tmp_path, check=False)
    assert done.returncode == 1
    assert re.search(r"(managed|unified) is not supported\n.*move data with data clauses", done.stderr)


def test_the_report_lists_each_do_concurrent_with_the_data_that_it_may_copy(tmp_path):
    (tmp_path / "a.f90").write_text(
        "subroutine s(a)\nreal a(9, 9)\ndo concurrent (j = 1:9, i = 1:9)\na(i, j) = 0\nend do\nend\n"
    )
    report = shell("gpuld-fortran -stdpar=gpu -Minfo=accel -c a.f90", tmp_path).stderr
    assert re.search(r"3, Generating implicit copy\(a\) \[if not already present\]", report)
    assert re.search(r"3, !\$acc loop gang, vector collapse\(2\)", report)


def test_stdpar_is_refused_for_cxx(tmp_path):
    (tmp_path / "a.cpp").write_text("int main() {}\n")
    done = shell("gpuld-c++ -stdpar -c a.cpp", tmp_path, check=False)
    assert done.returncode == 1 and "a.cpp: -stdpar is not supported for C++" in done.stderr


def test_gccs_default_sizes_are_refused_with_what_to_do(tmp_path):
    (tmp_path / "a.c").write_text("int a;\n")
    done = shell("gpuld-cc -fopenacc -fopenacc-dim=8:1:32 -c a.c", tmp_path, check=False)
    assert done.returncode == 1
    assert re.search(r"-fopenacc-dim=8:1:32 is not supported\n.*num_gangs", done.stderr)
