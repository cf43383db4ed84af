"""The model of ld.so, held against ld.so itself."""

import os
import re
import shutil
import struct
import subprocess
import sys
from pathlib import Path

import pytest

from support import Project, shell
from support.tool import GPULD, SM_90, faults, findings, gpuld, really_load, report, the

FILES = Project(
    {
        "leaf.c": "int leaf(void) { return VALUE; }",
        "user.c": "int leaf(void); int user(void) { return leaf(); }",
        "top.c": "int user(void); int top(void) { return user(); }",
        "main.c": "int user(void); int main(void) { return user(); }",
        "extension.c": "void *PyLong_FromLong(long); void *one(void) { return PyLong_FromLong(1); }",
        "plugin.c": "int main(void); int plugin(void) { return main(); }",
        "absolute.s": '.text\nplace: .quad place\n.section .note.GNU-stack, "", @progbits\n',
        "one.map": "LEAF_1 { global: *; };",
        "two.map": "LEAF_2 { global: *; };",
    },
    r"""
    so() { out=$1; shift; mkdir -p "$(dirname "$out")"; gcc -fPIC -shared "$@" -o "$out"; }
    so a/libleaf.so -DVALUE=1 leaf.c -Wl,-soname,libleaf.so
    so b/libleaf.so -DVALUE=2 leaf.c -Wl,-soname,libleaf.so
    mkdir -p tuned/glibc-hwcaps/x86-64-v2 foreign broken
    cp a/libleaf.so tuned; cp b/libleaf.so tuned/glibc-hwcaps/x86-64-v2
    cp b/libleaf.so foreign; printf '\267' | dd of=foreign/libleaf.so bs=1 seek=18 conv=notrunc status=none
    head -c 4000 leaf.c /dev/zero > broken/libleaf.so
    gcc -fPIC -c user.c top.c
    so rpath.so user.o -La -lleaf -Wl,--disable-new-dtags,-rpath,'$ORIGIN/a'
    so runpath.so user.o -La -lleaf -Wl,--enable-new-dtags,-rpath,'${ORIGIN}/a'
    so libbare.so user.o -La -lleaf
    so inherits.so top.o -L. -lbare -Wl,--disable-new-dtags,-rpath,'$ORIGIN:$ORIGIN/b'
    so inherits_not.so top.o -L. -lbare -Wl,--enable-new-dtags,-rpath,'$ORIGIN:$ORIGIN/b'
    so cached.so -DVALUE=0 leaf.c -Wl,--no-as-needed -lgomp
    so no_defaults.so -DVALUE=0 leaf.c -Wl,--no-as-needed,-z,nodefaultlib -lgomp
    so unlinked.so user.o
    so extension.so extension.c
    so plugin.so plugin.c
    so text.so absolute.s -Wl,-z,notext
    so old/libleaf.so -DVALUE=1 leaf.c -Wl,-soname,libleaf.so,--version-script=one.map
    so new/libleaf.so -DVALUE=2 leaf.c -Wl,-soname,libleaf.so,--version-script=two.map
    so versioned.so user.o -Lnew -lleaf
    gcc main.c -rdynamic -L. -lbare -Wl,-rpath-link,a,--disable-new-dtags,-rpath,'$ORIGIN:$ORIGIN/b' -o program
    mkdir elsewhere; ln -s ../program elsewhere/program
    """,
)
SHOW_MAPS = "print(open('/proc/self/maps').read())"


def modelled(name, *arguments, **variables):
    libraries = report(FILES, "ldd", *SM_90, *arguments, **variables)["libraries"]
    return {str((FILES.folder / each["path"]).resolve()) for each in libraries if each["soname"] == name}


@pytest.mark.parametrize(
    ("files", "variables", "folder"),
    [
        (["rpath.so"], {"LD_LIBRARY_PATH": "b"}, "a"),
        (["runpath.so"], {"LD_LIBRARY_PATH": "b"}, "b"),
        (["runpath.so"], {}, "a"),
        (["inherits.so"], {}, "b"),
        (["b/libleaf.so", "rpath.so"], {}, "b"),
        (["rpath.so"], {"LD_PRELOAD": "b/libleaf.so"}, "b"),
        (["libbare.so"], {"LD_LIBRARY_PATH": "nowhere;foreign:a"}, "a"),
        (["libbare.so"], {"LD_LIBRARY_PATH": "tuned"}, "tuned/glibc-hwcaps/x86-64-v2"),
    ],
)
def test_the_search_finds_what_the_loader_finds(files, variables, folder):
    wanted = {str((FILES.folder / folder / "libleaf.so").resolve())}
    assert set(re.findall(r"\S+/libleaf.so", really_load(FILES, *files, then=SHOW_MAPS, **variables).stdout)) == wanted
    assert modelled("libleaf.so", *files, **variables) == wanted


def test_options_stand_in_for_the_environment():
    wanted = {str((FILES.folder / "b/libleaf.so").resolve())}
    assert modelled("libleaf.so", "--library-path", "b", "runpath.so") == wanted
    assert modelled("libleaf.so", "--preload", "b/libleaf.so", "rpath.so") == wanted


def test_a_programs_origin_is_where_its_link_leads():
    assert subprocess.run([FILES.folder / "elsewhere/program"], check=False).returncode == 2
    assert modelled("libleaf.so", "elsewhere/program") == {str((FILES.folder / "b/libleaf.so").resolve())}


def test_the_cache_gives_what_ldconfig_lists():
    listed = re.search(r"libgomp.so.1 \(libc6,x86-64\) => (\S+)", shell("/sbin/ldconfig -p", FILES.folder).stdout)
    libraries = report(FILES, "ldd", *SM_90, "cached.so", LD_LIBRARY_PATH="")["libraries"]
    (need,) = [need for each in libraries for need in each["needs"] if need["name"] == "libgomp.so.1"]
    assert (need["path"], need["found_by"]) == (listed[1], "ld.so.cache")


@pytest.mark.parametrize(
    ("file", "variables", "missing", "evidence"),
    [
        ("inherits_not.so", {"LD_LIBRARY_PATH": "x"}, "libleaf.so", "searched x (LD_LIBRARY_PATH), /etc/ld.so.cache"),
        ("libbare.so", {"LD_LIBRARY_PATH": "foreign"}, "libleaf.so", "built for AArch64"),
        ("libbare.so", {"LD_LIBRARY_PATH": "broken:a"}, "libleaf.so", "broken/libleaf.so: not an ELF file"),
        ("no_defaults.so", {"LD_LIBRARY_PATH": ""}, "libgomp.so.1", "searched"),
    ],
)
def test_a_missing_library_is_a_fault(file, variables, missing, evidence):
    assert missing in really_load(FILES, file, **variables).stderr
    text = the(findings(FILES, file, **variables), "missing-library")
    assert f"cannot get {missing}" in text
    assert evidence in text


def test_a_missing_version_is_a_fault():
    assert "version `LEAF_2' not found" in really_load(FILES, "old/libleaf.so", "versioned.so").stderr
    assert "needs version LEAF_2" in the(findings(FILES, "old/libleaf.so", "versioned.so"), "missing-version")
    assert findings(FILES, "new/libleaf.so", "versioned.so") == []


def test_an_undefined_symbol_is_a_fault():
    assert "undefined symbol: leaf" in really_load(FILES, "unlinked.so").stderr
    assert "`leaf`" in the(findings(FILES, "unlinked.so"), "undefined-symbol")


def test_an_earlier_library_supplies_symbols_only_if_it_is_global():
    files = "a/libleaf.so", "unlinked.so"
    assert really_load(FILES, *files).returncode == 0
    assert "undefined symbol: leaf" in really_load(FILES, *files, mode=os.RTLD_LOCAL).stderr
    assert "RTLD_LOCAL" in the(findings(FILES, *files), "undefined-symbol", "warning")
    assert faults(FILES, *files) == []
    assert "a/libleaf.so defines" in the(findings(FILES, "--local", *files), "undefined-symbol")
    assert "a/libleaf.so defines" in the(findings(FILES, *reversed(files)), "undefined-symbol")


def test_a_host_supplies_its_plugins():
    assert findings(FILES, "extension.so") == []
    assert findings(FILES, "program", "plugin.so") == []
    assert "`PyLong_FromLong`" in the(findings(FILES, "program", "extension.so"), "undefined-symbol")


def test_text_relocations_are_a_warning_that_strict_counts():
    assert "TEXTREL" in the(findings(FILES, "text.so"), "text-relocations", "warning")
    gpuld(FILES, "doctor", *SM_90, "--strict", "text.so", status=1)


def test_a_file_needs_no_section_table(tmp_path):
    for name in ("a/libleaf.so", "unlinked.so"):
        contents = bytearray((FILES.folder / name).read_bytes())
        struct.pack_into("<Q", contents, 40, 0)
        (tmp_path / Path(name).name).write_bytes(contents)
    assert "libleaf.so defines" in the(findings(tmp_path, "--local", "libleaf.so", "unlinked.so"), "undefined-symbol")


def test_in_a_folder_a_library_is_loaded_through_its_user(tmp_path):
    shutil.copytree(FILES.folder / "b", tmp_path / "b")
    shutil.copy(FILES.folder / "libbare.so", tmp_path / "libbare.so")
    shutil.copy(FILES.folder / "inherits.so", tmp_path / "z.so")
    for other in ("user.o", "user.c"):
        shutil.copy(FILES.folder / other, tmp_path)
    (tmp_path / "loop").symlink_to(".")
    found = report(tmp_path, "doctor", *SM_90, ".")
    assert found["findings"] == []
    assert {"./z.so", "./libbare.so", "./b/libleaf.so"} <= set(found["files"])


def test_nothing_that_is_inspected_is_run(tmp_path):
    (tmp_path / "a.c").write_text('#include <stdio.h>\n__attribute__((constructor)) void f() { fopen("ran", "w"); }')
    shell("gcc -fPIC -shared a.c -o a.so", tmp_path)
    for command in ("doctor", "ldd"):
        gpuld(tmp_path, command, "--preload", "./a.so", "a.so")
    assert not (tmp_path / "ran").exists()
    really_load(tmp_path, "a.so")
    assert (tmp_path / "ran").exists()


def test_a_running_process_is_judged_by_what_it_has_loaded(tmp_path):
    shutil.copy(FILES.folder / "text.so", tmp_path)
    script = "import ctypes, sys; [ctypes.CDLL(path) for path in sys.argv[1:]]; print(flush=True); input()"
    paths = [FILES.folder / "b/libleaf.so", FILES.folder / "rpath.so", tmp_path / "text.so"]
    with subprocess.Popen(
        [sys.executable, "-c", script, *paths], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as child:
        child.stdout.readline()
        assert [each["kind"] for each in findings(tmp_path, "--pid", child.pid)] == ["text-relocations"]
        assert modelled("libleaf.so", "--pid", child.pid) == {str(paths[0].resolve())}
        paths[2].unlink()
        assert "removed or replaced" in gpuld(tmp_path, "doctor", "--pid", child.pid, status=2).stderr
        child.communicate(b"\n")
    assert f"cannot read /proc/{child.pid}" in gpuld(tmp_path, "doctor", "--pid", child.pid, status=2).stderr


def test_numpy_and_the_tool_itself_are_healthy():
    package = Path(pytest.importorskip("numpy").__file__).parent
    assert findings(".", package, package.with_name("numpy.libs")) == []
    assert findings(".", GPULD) == []
