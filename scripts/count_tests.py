"""count_tests.py FOLDER: prints the totals of the JUnit files in a folder."""

import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree


def outcome(case: ElementTree.Element) -> str:
    tags = {child.tag for child in case}
    if tags & {"failure", "error"}:
        return "failed"
    return "skipped" if "skipped" in tags else "passed"


def main() -> None:
    reports = Path(sys.argv[1]).glob("*.xml")
    counts = Counter(outcome(case) for report in reports for case in ElementTree.parse(report).iter("testcase"))
    print(", ".join(f"{counts[name]} {name}" for name in ("passed", "failed", "skipped")))


if __name__ == "__main__":
    main()
