"""Command lines from Makefiles written for NVIDIA's compilers."""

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


@pytest.mark.parametrize(("prefix", "warns"), [("", True), ("recursive ", False)])
def test_saved_locals_of_a_routine_get_a_warning(tmp_path, prefix, warns):
    (tmp_path / "a.f90").write_text(f"{prefix}subroutine s(x)\n!$acc routine seq\nt = 2 * x\nx = t\nend\n")
    assert ("all GPU threads share" in shell("gpuld-fortran -acc -Msave -c a.f90", tmp_path).stderr) == warns
