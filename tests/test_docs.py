"""The manual's links lead somewhere, and its commands exist."""

import re

import click
import pytest
from commands import ROOT

from grader.cli import main

PAGES = [ROOT / "README.md", ROOT / "examples/README.md", *sorted(ROOT.glob("docs/**/*.md"))]
COMMAND = re.compile(r"(?m)(?:`|^\$ |^(?=.* --))grader ([a-z]+)([^`\n&|]*)")
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text("utf-8"))


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.+)", prose(page))
    return {re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings}


@every_page
def test_links_and_anchors_exist(page):
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", re.sub(r"`[^`]*`", "", prose(page))):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []


@every_page
def test_commands_and_options_exist(page):
    unknown = []
    for name, rest in COMMAND.findall(page.read_text("utf-8")):
        command = main.get_command(click.Context(main), name)
        options = {"--help", *(one for parameter in command.params for one in parameter.opts)}
        unknown += [(name, one) for one in re.findall(r"--[\w-]+", rest) if one not in options]
    assert unknown == []
