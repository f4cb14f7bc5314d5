"""Test results in the XML that CI services read."""

import re
from collections.abc import Sequence
from dataclasses import replace
from xml.etree import ElementTree

from kemrig.checks.verdicts import CellResult, Verdict
from kemrig.core.errors import KemrigError
from kemrig.plan import Skip


def render(
    results: Sequence[CellResult],
    skips: Sequence[Skip],
    errors: Sequence[KemrigError],
    remarks: Sequence[str] = (),
) -> bytes:
    suites = {str(result.cell): _cases(result) for result in results}
    notes = {str(result.cell): result.notes for result in results}
    for skip in skips:
        suites[f"{skip.variant} on {skip.platform}"] = [Verdict("all", "skip", 0, skip.reason)]
    if remarks:
        suites["waivers"], notes["waivers"] = [], remarks
    if errors:
        suites["set-up"] = [Verdict("set-up", "fail", 0, str(error)) for error in errors]

    root = ElementTree.Element("testsuites")
    for name, verdicts in suites.items():
        statuses = [verdict.status for verdict in verdicts]
        counts = {
            "tests": len(statuses),
            "failures": statuses.count("fail"),
            "skipped": statuses.count("skip"),
        }
        attributes = {"name": _legal(name)} | {key: str(n) for key, n in counts.items()}
        suite = ElementTree.SubElement(root, "testsuite", attributes)
        for verdict in verdicts:
            time = f"{verdict.seconds:.3f}"
            case = ElementTree.SubElement(
                suite, "testcase", classname=_legal(name), name=verdict.check, time=time
            )
            if verdict.status != "pass":
                tag = "failure" if verdict.status == "fail" else "skipped"
                message = _legal(verdict.message)
                detail = ElementTree.SubElement(case, tag, message=message.partition("\n")[0])
                detail.text = f"{message}\n{_legal(verdict.replay)}".strip()
        if notes.get(name):
            ElementTree.SubElement(suite, "system-out").text = _legal("\n".join(notes[name]))
    return bytes(ElementTree.tostring(root, encoding="utf-8", xml_declaration=True))


def _cases(result: CellResult) -> list[Verdict]:
    """JUnit knows only passes, failures and skips: a waived failure and a doubt become skips."""
    cases = []
    for verdict in result.verdicts:
        if verdict.status == "waived":
            message = f"WAIVED: {verdict.waiver}\n{verdict.message}"
            cases.append(replace(verdict, status="skip", message=message))
        else:
            cases.append(verdict)
    if result.doubts:
        cases.append(Verdict("confirmed", "skip", 0, f"UNCONFIRMED: {'; '.join(result.doubts)}"))
    return cases


def _legal(text: str) -> str:
    """XML cannot hold most control characters, even escaped."""
    return re.sub("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]", "?", text)
