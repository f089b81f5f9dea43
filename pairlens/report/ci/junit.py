"""JUnit's XML, which CI systems show as test results."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from pairlens.report.ci.case import Case
from pairlens.report.terminal import one_line


def junit(command: str, title: str, cases: Iterable[Case]) -> str:
    """`one_line` spells out each character that XML forbids even as an entity."""
    root, faults = Element("testsuites", name=f"pairlens {command}"), Counter[str | None]()
    suite = SubElement(root, "testsuite", name=(title := one_line(title)))
    for case in cases:
        faults[case.fault] += 1
        element = SubElement(suite, "testcase", classname=title, name=one_line(case.name))
        if case.fault:
            fault = SubElement(element, case.fault, message=one_line(case.why), type=case.outcome)
            texts = {"result": case.outcome} | case.texts | {"why": case.why}
            fault.text = "\n".join(f"{name}: {one_line(own)}" for name, own in texts.items() if own)
    counts = {"tests": faults.total(), "failures": faults["failure"], "errors": faults["error"]}
    for element in (root, suite):
        element.attrib |= {name: str(count) for name, count in counts.items()}
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "unicode")}\n'
