"""What `verify` finds, and the same as JUnit XML."""

from collections.abc import Sequence
from itertools import groupby
from xml.etree import ElementTree

from msgspec import Struct

from grader.values.text import printable


class Claim(Struct, frozen=True):
    """A statement about an assignment. It holds when no gap was found."""

    assignment: str
    title: str
    gaps: tuple[str, ...]


def junit(claims: Sequence[Claim]) -> bytes:
    root = ElementTree.Element("testsuites", _counts(claims))
    for name, group in groupby(claims, key=lambda claim: claim.assignment):
        own = list(group)
        suite = ElementTree.SubElement(root, "testsuite", _counts(own), name=name)
        for claim in own:
            case = ElementTree.SubElement(suite, "testcase", classname=name, name=claim.title)
            if claim.gaps:
                text = printable("\n".join(claim.gaps))
                ElementTree.SubElement(case, "failure", message=text.splitlines()[0]).text = text
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True))


def _counts(claims: Sequence[Claim]) -> dict[str, str]:
    failures = sum(bool(claim.gaps) for claim in claims)
    return {"tests": str(len(claims)), "failures": str(failures), "errors": "0", "skipped": "0"}
