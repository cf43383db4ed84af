"""Names that reach other programs than GCC, or the link step, never pass through a shell."""

import pytest

from support import shell

NAME = 'año \'1\' "2" $(touch $MARK) `touch $MARK`;\t%s\\n\n.error "x" #'
SUM = """
double total(int n) {
  double sum = 0;
#pragma acc parallel loop self(n < 0) reduction(+:sum)
  for (int i = 0; i < n; i++)
    sum += __builtin_cbrt(i * i * i);
  return sum;
}
"""
MAIN = '#include <stdio.h>\ndouble total(int);\nint main(void) { printf("%g\\n", total(5)); }\n'
KERNEL = "__device__ int count;\n__global__ void add() { count++; }\nvoid start() { add<<<1, 1>>>(); }\n"


@pytest.fixture
def sh(tmp_path):
    def run(commands, check=True):
        done = shell(commands, tmp_path, check, NAME=NAME, MARK=str(tmp_path / "ran"), GPULD_DEVICE="emulated")
        assert not (tmp_path / "ran").exists(), "a shell read the name"
        return done

    return run


def test_name_of_a_temporary_folder_an_archive_a_library_and_a_program(sh, tmp_path):
    (tmp_path / NAME).mkdir()
    (tmp_path / NAME / "sum.c").write_text(SUM)
    (tmp_path / NAME / "main.c").write_text(MAIN)
    done = sh(
        """
        cd "$NAME"; export TMPDIR="$PWD"
        gpuld-cc -acc -fPIC -c sum.c -o "$NAME.o"
        gpuld-cc -acc -shared "$NAME.o" -lm -o "$NAME.so"
        ar rc "$NAME.a" ./*.o
        gpuld-cc main.c "./$NAME.so" -o "$NAME"; "./$NAME"
        gpuld-cc main.c "$NAME.a" -lm -o "$NAME"; "./$NAME"
        """
    )
    assert done.stdout == "10\n10\n"


@pytest.mark.parametrize(
    "commands",
    [
        'mv kernel.cu "$NAME.cu"; gpuld-c++ -c "$NAME.cu" -o kernel.o',
        'mkdir "$NAME"; mv kernel.cu "$NAME"; cd "$NAME"; gpuld-c++ -c kernel.cu',
        'touch "$NAME"; gpuld-c++ -include "$NAME" -c kernel.cu',
        'gpuld-c++ -E kernel.cu -o "$NAME"',
        'mkdir "$NAME"; TMPDIR="$PWD/$NAME" gpuld-c++ -c kernel.cu',
    ],
    ids=["source", "folder", "header", "preprocessed", "temporary"],
)
def test_path_that_nvcc_would_give_to_a_shell_is_refused(sh, tmp_path, commands):
    (tmp_path / "kernel.cu").write_text(KERNEL)
    done = sh(commands, check=False)
    assert done.returncode == 1 and "through a shell" in done.stderr and NAME in done.stderr


def test_other_names_work_with_nvcc(sh, tmp_path):
    (tmp_path / "l'été; 1.cu").write_text('#include "kernel.h"')
    (tmp_path / NAME).mkdir()
    (tmp_path / NAME / "kernel.h").write_text(KERNEL)
    done = sh(
        """
        mkdir "t m'p"; export TMPDIR="$PWD/t m'p"; cd "$NAME"
        gpuld-c++ -I "$PWD" -MD -c ../*.cu -o "$NAME.o"
        nm -C "$NAME.o"
        """
    )
    assert " T start()" in done.stdout
