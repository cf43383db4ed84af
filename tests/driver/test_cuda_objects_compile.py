"""CUDA sources given to the drivers."""

import re

import pytest

from support import Project, shell

SOURCE = Project(
    {
        "extra/first.h": "struct Once {};",
        "kernel.txt": """
            static_assert(__cplusplus == 202002L && sizeof(Once) == 1);
            constexpr int pair[] = {PAIR};
            static_assert(pair[1] == 2 && sizeof TEXT == 6);
            __device__ int hidden_value;
            __attribute__((visibility("default"))) __device__ int shown_value;
            __attribute__((visibility("default"))) __device__ float divide(float x, float y) { return x / y; }
            """,
    },
    """
    gpuld-fortran -gpu=cc80,cc90,fastmath,lineinfo,keep -std=gnu++20 -O2 -Wall -pedantic -Werror -fvisibility=hidden \\
      -DPAIR=1,2 '-DTEXT="a $ b"' -I extra -include first.h -MD -x cu -c kernel.txt -o out.o
    gpuld-c++ -shared out.o -o libout.so
    """,
)


def test_flags_reach_the_device_code():
    ptx = (SOURCE.folder / "out.ptx").read_text()
    assert "div.approx.ftz.f32" in ptx
    assert ".loc" in ptx


def test_the_dependency_list_names_the_real_output():
    rule = (SOURCE.folder / "out.d").read_text()
    assert re.match(r"out\.o\s*:\s*kernel\.txt", rule)
    assert "extra/first.h" in rule


def test_visibility_is_as_the_user_wrote_it():
    names = re.findall(r" D gpuld\.device\.(\w+)", shell("nm -D libout.so", SOURCE.folder).stdout)
    assert sorted(names) == ["_Z6divideff", "shown_value"]


@pytest.fixture
def nvcc_words(tmp_path):
    """The arguments that a stand-in for nvcc gets, and what the driver printed."""
    nvcc = tmp_path / "nvcc"
    nvcc.write_text(
        '#!/bin/sh\ncase $1 in --help) ;; --list*) printf "sm_80\\nsm_75\\n" ;; *) echo "$@"; false ;; esac\n'
    )
    nvcc.chmod(0o755)

    def words(flags):
        done = shell(f"gpuld-cc {flags} -c a.cu", tmp_path, check=False, GPULD_NVCC=str(nvcc))
        return done.stdout.split(), done.stderr

    return words


@pytest.mark.parametrize(
    ("flags", "wanted"),
    [("", ["75"]), ("-gpu=cc80,sm_90a -gpu=cc80", ["80", "90a"]), ("-gpu=cc60,cc75,cc80", ["75", "80"])],
)
def test_each_architecture_gets_machine_code_and_ptx(nvcc_words, flags, wanted):
    words, printed = nvcc_words(flags)
    assert [word for word in words if word.startswith("arch=")] == [
        f"arch=compute_{sm},code=[sm_{sm},compute_{sm}]" for sm in wanted
    ]
    assert ("has dropped sm_60" in printed) == ("cc60" in flags)


@pytest.mark.parametrize(
    ("flags", "wanted"),
    [
        ("-gpu=debug", "-G"),
        ("-gpu=nofma", "--fmad=false"),
        ("-gpu=ccall-major", "-arch=all-major"),
        ("--c++17", "-std=c++17"),
        ("-E", "-E"),
    ],
)
def test_a_flag_is_translated(nvcc_words, flags, wanted):
    assert wanted in nvcc_words(flags)[0]
    assert wanted not in nvcc_words("")[0]


def test_an_older_nvcc_is_not_given_the_visibility_flag(nvcc_words):
    words, _ = nvcc_words("")
    assert "--disable-optimizer-constants" in words
    assert not [word for word in words if "visibility" in word]


def test_a_region_in_a_cuda_source_is_refused(tmp_path):
    (tmp_path / "a.cu").write_text(
        "void f(int *a) {\n#pragma acc parallel loop\nfor (int i = 0; i < 9; i++) a[i] = 0; }"
    )
    done = shell("gpuld-c++ -acc -c a.cu", tmp_path, check=False)
    assert "a.cu: a CUDA source cannot have OpenACC constructs" in done.stderr
    assert not (tmp_path / "a.o").exists()
