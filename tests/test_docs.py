import re

import pytest

from tests.conftest import PROJECT
from xreftui.arguments import _parser
from xreftui.export.forms import FIELDS

PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").glob("*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.is_file()
        assert not anchor or anchor in anchors(target)


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"](docs/{page.name}) |" not in readme] == []


def test_usage_names_every_option_and_field():
    usage = (PROJECT / "docs/usage.md").read_text()
    options = [option for action in _parser()._actions for option in action.option_strings]
    assert [name for name in (*options, *FIELDS) if not re.search(f"`{name}[` ]", usage)] == []
