"""Sources as people save them: each has every oddity at once, and must run on the device, from the right line."""

import re

import pytest

from support import Project, shell

# In a shell, an assembler, a format string, PTX or the plugin's notes, some part of this would act.
NAME = 'año \'1\' "2" $(touch ran) `touch ran`;\t%s\\n\n.error "x" #'
COMMENT = "größe, 温度 and an unmatched ' or \""

C = """\
/* {comment} */
{heading}
{linkage} double {function}(int n) {{
\tdouble sum = 0; // {comment}
\t#\tpragma\t{first} \\
\t\t{second} // {comment}
\tfor (int i = 1; i <= n; i++)
\t\tsum += {on_device} ? i : 0;
\treturn sum;
}}"""

FREE = """\
! {comment}
FUNCTION {function}(N) RESULT(SUM) BIND(C)
\t{heading}
\tINTEGER, VALUE :: N
\tREAL(8) SUM
\tSUM = 0
\t!${sentinel} {first} & ! {comment}
\t!${sentinel}&\t{second}
\tDO I = 1, N
\t\tIF ({on_device}) SUM = SUM + &
\t\t\tI
\tEND DO
END"""

FIXED = """\
C     {comment}
      FUNCTION {function}(N) RESULT(SUM) BIND(C)
\t{heading}
\tINTEGER, VALUE :: N
\tREAL(8) SUM
\tSUM = 0
C${sentinel} {first:66}CARD0007
*${sentinel}1 {second}
      DO 10 I = 1, N
\tIF ({on_device}) SUM = SUM +
\t1 I
10\tCONTINUE
      END"""

# The pre-pass leaves the first kind alone, and gives GCC a changed copy of the second.
MODELS = {
    "openacc": ("-acc", "acc", "parallel loop", "reduction(+:sum)"),
    "translated": ("-acc", "acc", "parallel loop self(n < 0)", "reduction(+:sum)"),
    "openmp": ("-mp=gpu", "omp", "target teams distribute parallel do", "reduction(+:sum) map(sum)"),
}
LANGUAGES = {"c": "c", "cxx": "cpp", "free": "f90", "fixed": "f", "free_cpp": "F90", "fixed_cpp": "F"}


def source(language, model):
    _, sentinel, first, second = MODELS[model]
    is_openmp = sentinel == "omp"
    if language in {"c", "cxx"}:
        template = C
        fields = {
            "heading": f"#include <{'omp' if is_openmp else 'openacc'}.h>",
            "linkage": 'extern "C"' if language == "cxx" else "",
            "first": f"{sentinel}\t{first.replace(' do', ' for')}",
            "second": second,
            "on_device": "!omp_is_initial_device()" if is_openmp else "acc_on_device(acc_device_not_host)",
        }
    else:
        template = FREE if language.startswith("free") else FIXED
        fields = {
            "heading": "USE OMP_LIB" if is_openmp else "USE OPENACC",
            "sentinel": sentinel.upper(),
            "first": first.upper(),
            "second": second.upper(),
            "on_device": ".NOT. OMP_IS_INITIAL_DEVICE()" if is_openmp else "ACC_ON_DEVICE(ACC_DEVICE_NOT_HOST)",
        }
    text = template.format(comment=COMMENT, function=f"in_{language}", **fields)
    return "\N{BYTE ORDER MARK}" + text.replace("\n", "\r\n")


def path_of(language):
    return f"{NAME}/{language} {NAME}.{LANGUAGES[language]}"


PROJECTS = {
    model: Project(
        {path_of(language): source(language, model) for language in LANGUAGES},
        f"""
        for source in */*; do
          gpuld-fortran {flag} -O1 -g -gpu=lineinfo -fPIC -c "$source" -o "$source.o"
        done
        gpuld-fortran {flag} -shared */*.o -o libsaved.so
        """,
    )
    for model, (flag, *_) in MODELS.items()
}
OPENACC, TRANSLATED, OPENMP = PROJECTS.values()  # the GPU pack builds the projects that have names


@pytest.mark.devices("emulated", "fake", "nvidia")
@pytest.mark.parametrize("model", MODELS)
def test_every_language_runs_on_the_device(device, model):
    project = PROJECTS[model]
    script = f"print(*(load('libsaved.so')['in_' + name](100) for name in {list(LANGUAGES)}))"
    done = device.python(project, script, NV_ACC_NOTIFY=1)
    if device.name != "fake":
        assert done.stdout.split() == ["5050.0"] * len(LANGUAGES)
    launches = re.findall(r"file=(.*?) +function=\S+ line=(\d+)", done.stderr, re.DOTALL)
    # Where gfortran reads a name from a line marker, a newline becomes an n.
    files = [file.replace("\n", "n") for file, _ in launches]
    assert files == [path_of(language).replace("\n", "n") for language in LANGUAGES], done.stderr
    # gfortran places a directive on its last line, and the pre-pass on its first.
    assert [int(line) for _, line in launches] == [5, 5, *[7 if model == "translated" else 8] * 4], done.stderr
    assert not list(project.folder.rglob("ran"))


def test_included_and_response_files_from_windows(tmp_path):
    files = {
        "queue.h": b"  #define QUEUE \\\n 3\n",
        "set.inc": "! größe\n\t!$ACC SET DEFAULT_ASYNC(queue)\n".encode("latin-1"),
        "main.F90": b'  #include "queue.h"\nuse openacc\ninteger :: queue = QUEUE\ninclude "set.inc"\n'
        b"print *, acc_get_default_async()\nend\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_bytes("\N{BYTE ORDER MARK}".encode() + text.replace(b"\n", b"\r\n"))
    (tmp_path / "flags").write_bytes(b"-acc\r\nmain.F90\r\n")
    assert shell("gpuld-fortran @flags; ./a.out", tmp_path, GPULD_DEVICE="emulated").stdout.split() == ["3"]
