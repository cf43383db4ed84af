"""The manual holds: the tutorial's commands print what it shows, links lead somewhere, and no setting is left out."""

import re

from support import ROOT, shell
from support.examples import PYTHON, WITH_GPULD

DOCS = ROOT / "docs"
SYSTEM_VARIABLES = {"HOME", "LC_ALL", "LD_LIBRARY_PATH", "LD_PRELOAD", "PATH", "TERM"}
BLOCK = re.compile(r"^```(\S*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def test_the_tutorial_runs_as_it_is_shown(tmp_path):
    """A block is a file that its first line names, or a session in which `...` stands for any text."""
    commands = []
    for language, text in BLOCK.findall((DOCS / "tutorial.md").read_text()):
        if language != "console":
            (tmp_path / text.split()[1]).write_text(text)
            continue
        for command, shown in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", text, re.MULTILINE):
            done = shell(f"{command.replace('python', PYTHON)} 2>&1", tmp_path, check=False, **WITH_GPULD)
            assert re.fullmatch(".*".join(map(re.escape, shown.split("..."))), done.stdout, re.DOTALL), done.stdout
            assert (done.returncode != 0) == ("Error" in shown), command
            commands.append(command)
    assert len(commands) > 5


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    links = [
        (page, page.parent / path if path else page, anchor)
        for page in [*ROOT.glob("*.md"), *DOCS.glob("*.md")]
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text())
    ]
    assert len(links) > 50
    assert [link for link in links if not link[1].exists() or (link[2] and link[2] not in anchors(link[1]))] == []


def test_every_variable_that_gpuld_reads_is_in_the_table():
    code = "".join(path.read_text() for path in (ROOT / "src").rglob("*.c*"))
    names = set(re.findall(r'(?:getenv|setting_find)\("(\w+)"', code))
    names |= set(re.findall(r'"(GPULD_[A-Z_]+|\w+_LOCAL_?N?(?:RANK|ID|SIZE)\w*)"', code))
    names |= {f"NV_ACC_{name}" for name in re.findall(r'setting_nvidia_number\("(\w+)"', code)}
    table = re.findall(r"^\| .*", (DOCS / "running.md").read_text(), re.MULTILINE)
    assert len(names) > 30
    assert {name for name in names if not any(f"`{name}`" in row for row in table)} == SYSTEM_VARIABLES
