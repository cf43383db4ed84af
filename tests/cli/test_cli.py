"""The conventions of the `gpuld` command, bad input, wheels, `info` and `cache`."""

import os
import pty
import random
import re
import shutil
import struct
import subprocess
import zipfile
from pathlib import Path

import pytest

from support import FAKE_CUDA, PREFIX, ROOT, Project, library, shell
from support.tool import GPULD, SM_90, findings, gpuld, report, the

DOCUMENT = ROOT / "docs" / "doctor.md"
COMMANDS = ["doctor", "ldd", "info", "cache"]
PAIR = Project(
    {"leaf.c": "int leaf(void) { return 1; }", "user.c": "int leaf(void); int user(void) { return leaf(); }"},
    """
    gcc -fPIC -c leaf.c
    gcc -shared leaf.o -Wl,-soname,libleaf.so -o libleaf.so
    gcc -fPIC -shared user.c -L. -lleaf -Wl,-rpath,'$ORIGIN/../leaf.libs:$ORIGIN/../../..' -o user.so
    gcc -shared leaf.o -nostdlib -Wl,-soname,link000 -o link
    gcc -shared -nostdlib -Wl,--no-as-needed link -o chain
    """,
)
REGION = library("region.c", "double f(double x) {\n#pragma acc parallel copy(x)\n  x++;\n  return x;\n}")


def contents(name):
    return (PAIR.folder / name).read_bytes()


def make_wheel(path, members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as wheel:
        for name, data in members.items():
            wheel.writestr(name, data)
    return path


def refusal(folder, *arguments):
    """The one line with which both commands refuse an input."""
    (line,) = {gpuld(folder, command, *SM_90, *arguments, status=2).stderr for command in ("doctor", "ldd")}
    assert re.fullmatch(r"gpuld: .*\n", line)
    return line


def test_version():
    assert re.fullmatch(r"gpuld \d+\.\d+\.\d+\n", gpuld(".", "--version").stdout)


@pytest.mark.parametrize("command", COMMANDS)
def test_help_the_man_page_and_the_document_agree(command):
    assert f"  {command} " in gpuld(".", "--help").stdout
    page = (PREFIX / "share/man/man1/gpuld.1").read_text().replace("\\-", "-")
    options = re.findall(r"^  (--[a-z-]+)", gpuld(".", command, "--help").stdout, re.MULTILINE)
    assert "--json" in options
    assert [option for option in options if option not in page or option not in DOCUMENT.read_text()] == []


def keys_of(value):
    if isinstance(value, dict):
        return set(value).union(*map(keys_of, value.values()))
    return set().union(*map(keys_of, value)) if isinstance(value, list) else set()


@pytest.mark.parametrize("command", COMMANDS)
def test_every_json_field_is_documented(command):
    files = [PAIR.folder / "user.so", REGION.folder / REGION.target] if command in {"doctor", "ldd"} else []
    found = report(".", command, *files, status=None, LD_LIBRARY_PATH=FAKE_CUDA)
    assert (found["schema"], found["command"]) == (1, command)
    assert keys_of(found) - set(re.findall(r"`(\w+)`", DOCUMENT.read_text())) == set()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("", "Usage"),
        ("mend", "unknown command `mend`"),
        ("doctor", "needs a file"),
        ("ldd", "needs a file"),
        ("doctor --link a", "unknown option --link"),
        ("doctor --json=yes a", "unknown option"),
        ("doctor a --arch", "--arch needs a value"),
        ("doctor --arch 90 a", "such as sm_90"),
        ("doctor --driver=12 a", "such as 12.4"),
        ("doctor --pid 0", "a process id"),
        ("doctor -- --json", "cannot read --json"),
        ("info a", "takes no file"),
        ("cache burn", "one of show, prune and clear"),
        ("cache clear --size 1", "goes with `cache prune`"),
        ("cache prune --size lots", "--size"),
    ],
)
def test_wrong_use(arguments, words):
    done = gpuld(".", *arguments.split(), status=2)
    assert words in done.stderr
    assert not done.stdout


def test_a_finding_gives_evidence_effect_and_fix():
    output = gpuld(PAIR, "doctor", *SM_90, "user.so", status=1).stdout
    assert re.fullmatch(
        r"fault: user.so: cannot get libleaf.so \[missing-library]\n"
        r"  evidence   searched .*\n  effect     .*\n  fix        .*\n\n1 fault in \d+ files\n",
        output,
    )


@pytest.mark.parametrize(("variables", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_colour_on_a_terminal(variables, coloured):
    ours, theirs = pty.openpty()
    subprocess.run([GPULD, "doctor", *SM_90, PAIR.folder / "user.so"], stdout=theirs, env=variables, check=False)
    output = os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    assert b"fault" in output
    assert (b"\033[" in output) == coloured


def test_control_characters_are_escaped(tmp_path):
    name = "é\033[2J\n.so"
    (tmp_path / name).write_bytes(contents("user.so").replace(b"libleaf.so", b'l\x07\xc2\x9b\xff"\\.so'))
    for command in ("doctor", "ldd"):
        output = gpuld(tmp_path, command, *SM_90, name, status=1).stdout
        assert r"é\x1b[2J\x0a.so" in output
        assert r'l\x07\xc2\x9b\xff"\.so' in output
    assert the(findings(tmp_path, name), "missing-library").startswith(f'{name}: cannot get l\a\x9b\ufffd"\\.so')
    assert r"gone\x1b" in refusal(tmp_path, "gone\033")


def test_output_that_cannot_be_written_is_trouble(tmp_path):
    assert shell("gpuld --version > /dev/full", tmp_path, check=False).returncode == 2


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda data: b"", "not an ELF file"),
        (lambda data: b"INPUT(libc.so.6)\n" * 9, "not an ELF file"),
        (lambda data: data[:30], "truncated"),
        (lambda data: data[:5000], "truncated"),
        (lambda data: data[:40] + bytes(8) + data[48:5000], "truncated"),
        (lambda data: data[:18] + b"\xb7" + data[19:], "built for AArch64"),
        (lambda data: data[:4] + b"\1" + data[5:18] + b"\3" + data[19:], "built for 32-bit x86"),
        (lambda data: contents("leaf.o"), "an object file"),
    ],
)
def test_a_bad_file_gets_one_line(tmp_path, change, words):
    (tmp_path / "bad.so").write_bytes(change(contents("libleaf.so")))
    assert re.match(f"gpuld: bad.so: .*{words}", refusal(tmp_path, "bad.so"))


def test_what_is_not_a_file_gets_one_line(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    assert "not a regular file" in refusal(tmp_path, "pipe")
    assert "No such file" in refusal(tmp_path, "absent")


def test_the_other_files_are_still_judged():
    found = report(PAIR, "doctor", *SM_90, "leaf.c", "user.so", status=2)
    assert found["errors"] == ["leaf.c: not an ELF file"]
    assert [finding["kind"] for finding in found["findings"]] == ["missing-library"]


def test_damage_never_crashes(tmp_path):
    chance = random.Random(7)
    originals = [
        (REGION.folder / REGION.target).read_bytes(),
        make_wheel(tmp_path / "a", {"a.so": contents("user.so")}).read_bytes(),
    ]
    names = [f"{number}.so" for number in range(300)]
    for number, name in enumerate(names):
        data = bytearray(originals[number % 2])
        for _ in range(chance.choice([1, 4, 40])):
            data[chance.randrange(chance.choice([2000, len(data)])) % len(data)] = chance.choice([0, 1, 127, 255])
        (tmp_path / name).write_bytes(data)
    for command in ("doctor", "ldd"):
        assert 0 < len(report(tmp_path, command, *SM_90, *names, status=2)["errors"]) < len(names)


def test_dependencies_may_form_a_cycle_but_not_too_long_a_chain(tmp_path):
    for number in range(70):
        (tmp_path / f"link{number:03}").write_bytes(contents("chain").replace(b"link000", b"link%03d" % (number + 1)))
    (tmp_path / "link070").write_bytes(contents("chain").replace(b"link000", b"link060"))
    assert findings(tmp_path, "--library-path", ".", "link050") == []
    assert "limit of 64 levels" in refusal(tmp_path, "--library-path", ".", "link000")


def test_folders_may_not_nest_too_deep(tmp_path):
    tmp_path.joinpath(*"d" * 34).mkdir(parents=True)
    assert "limit of 32 levels" in refusal(tmp_path, ".")


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_STORED])
@pytest.mark.parametrize("place", ["leaf.libs/libleaf.so", "leaf-1.0.data/data/lib/libleaf.so"])
def test_wheels_are_judged_as_if_installed_together(tmp_path, method, place):
    make_wheel(tmp_path / "user.whl", {"user/__init__.py": "", "user/user.so": contents("user.so")}, method)
    make_wheel(tmp_path / "leaf.whl", {place: contents("libleaf.so")}, method)
    text = the(findings(tmp_path, "user.whl"), "missing-library")
    assert text.startswith("user.whl/user/user.so: ")
    assert "SITE-PACKAGES/leaf.libs (RUNPATH)" in text
    found = report(tmp_path, "doctor", *SM_90, "user.whl", "leaf.whl", TMPDIR=tmp_path)
    assert f"leaf.whl/{place}" in found["files"]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["leaf.whl", "user.whl"]


def test_a_wheel_with_64_bit_fields(tmp_path, monkeypatch):
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 100)
    wheel = make_wheel(
        tmp_path / "a.whl", {"a/user.so": contents("user.so"), "leaf.libs/libleaf.so": contents("libleaf.so")}
    )
    assert b"PK\6\6" in wheel.read_bytes()
    assert "a.whl/leaf.libs/libleaf.so" in report(tmp_path, "doctor", *SM_90, "a.whl")["files"]


def test_bad_wheels_get_one_line(tmp_path, monkeypatch):
    def refused(data):
        (tmp_path / "bad.whl").write_bytes(data)
        return refusal(tmp_path, "bad.whl")

    def wheel(name="a.so", data=None, method=zipfile.ZIP_DEFLATED):
        return make_wheel(tmp_path / "a.whl", {name: data or contents("libleaf.so")}, method).read_bytes()

    size = len(contents("libleaf.so"))
    assert "truncated or damaged" in refused(wheel()[:-30])
    assert "truncated or damaged" in refused(wheel(method=zipfile.ZIP_STORED).replace(b"leaf", b"loaf"))
    assert "truncated or damaged" in refused(wheel().replace(struct.pack("<I", size), struct.pack("<I", 100)))
    assert "other than deflate" in refused(wheel(method=zipfile.ZIP_BZIP2))
    assert "outside the prefix" in refused(wheel("../../../../a.so"))
    assert "built for AArch64" in refused(wheel(data=contents("libleaf.so").replace(b"\3\0>\0", b"\3\0\xb7\0", 1)))
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 100)
    assert "limit of 4 GiB" in refused(wheel().replace(struct.pack("<Q", size), struct.pack("<Q", 5 << 30)))


def test_info_shows_gpus_and_tools():
    settings = {"LD_LIBRARY_PATH": FAKE_CUDA, "FAKE_CUDA_DEVICES": 2, "FAKE_CUDA_SM": 86}
    found = report(".", "info", **settings)
    parts = {part["name"]: part for part in found["parts"]}
    assert [gpu["architecture"] for gpu in found["gpus"]] == ["sm_86"] * 2
    assert parts["driver"]["found"].startswith("CUDA ")
    for name in ("runtime", "C", "clang", "libdevice", "nvcc", "libgomp.so.1"):
        assert Path(parts[name]["found"]).is_file()
    assert parts["libgomp.so.1"]["note"] == "GCC's libgomp"
    assert re.search(r"GPU 1 .*sm_86, 1.0 GiB", gpuld(".", "info", **settings).stdout)


def test_info_says_how_to_get_what_is_missing():
    absent = dict.fromkeys(["GPULD_CLANG", "GPULD_LIBDEVICE"], "absent")
    output = gpuld(".", "info", LD_LIBRARY_PATH=FAKE_CUDA, FAKE_CUDA_DEVICES=0, **absent).stdout
    assert re.search(r"clang +missing .*\n +fix: run `.* install .*clang`", output)
    assert re.search(r"libdevice +missing .*\n +fix: .*install .*nvvm", output)
    assert re.search(r"driver +missing .*\n +fix: install NVIDIA's driver", output)


@pytest.mark.parametrize(
    ("manager", "release", "wanted"),
    [
        ("apt", 13, "sudo apt install gfortran-13"),
        ("dnf", 13, "sudo dnf install gcc-gfortran"),
        ("conda", 13, "conda install -c conda-forge gfortran=13"),
        ("conda", 16, "conda install -c conda-forge gxx=14"),
        ("apt", 11, "sudo apt install g++-12 gfortran-12 gcc-12-plugin-dev"),
    ],
)
def test_info_gives_this_systems_command_for_its_compiler(tmp_path, manager, release, wanted):
    for name in "gcc", "g++", manager:
        (tmp_path / name).write_text(f"#!/bin/sh\necho '\nConfigured with: x\ngcc version {release}.1.0' >&2\n")
        (tmp_path / name).chmod(0o755)
    (tmp_path / "cuda/include/crt").mkdir(parents=True)
    (tmp_path / "cuda/include/crt/host_config.h").write_text("#error gcc versions later than 14 are not supported!")
    (tmp_path / "cuda/bin").mkdir()
    nvcc = shutil.copy(tmp_path / "gcc", tmp_path / "cuda/bin/nvcc")
    environment = {"PATH": tmp_path, "CONDA_PREFIX": tmp_path if manager == "conda" else "", "GPULD_NVCC": nvcc}
    done = subprocess.run([PREFIX / "bin/gpuld", "info"], env=environment, capture_output=True, text=True, check=True)
    assert f"run `{wanted}`" in done.stdout
    assert ("nvcc takes GCC up to 14" in done.stdout) == (release > 14)


def test_info_writes_only_in_tmpdir_and_leaves_nothing(tmp_path):
    (tmp_path / "gcc").write_text(f"#!/bin/sh\nreadlink /proc/$$/fd/2 >>'{tmp_path}/written'\n")
    (tmp_path / "gcc").chmod(0o755)
    gpuld(".", "info", GPULD_CC=tmp_path / "gcc", TMPDIR=tmp_path)
    assert (tmp_path / "written").read_text().startswith(f"{tmp_path}/gpuld-")
    assert not list(tmp_path.glob("gpuld-*"))


def test_cache_shows_prunes_and_clears():
    folder = Path(os.environ["GPULD_CACHE_DIR"])
    (folder / "notes.txt").write_text("not gpuld's")
    gpuld(REGION, "ldd", "--link", "--arch", "sm_80", REGION.target)
    (older,) = folder.glob("*.image")
    os.utime(older, (1, 1))
    gpuld(REGION, "ldd", "--link", *SM_90, REGION.target)
    size = sum(path.stat().st_size for path in folder.glob("*.image"))
    shown = report(".", "cache")
    assert (shown["folder"], shown["entries"], shown["size"]) == (str(folder), 2, size)
    assert report(".", "cache", "prune")["removed"] == 0
    assert report(".", "cache", "prune", "--size", size - 1)["removed"] == 1
    assert not older.exists()
    assert "removed    1 image\n  holds      0 images" in gpuld(".", "cache", "clear").stdout
    assert [path.name for path in folder.iterdir()] == ["notes.txt"]
