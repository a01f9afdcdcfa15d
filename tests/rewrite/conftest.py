import re

import pytest

from tests.rewrite.projects import read, write
from xreftui.cli import main


class Project:
    """In its files `@` is the symbol, `^` is the occurrence of it that `--at` is given, and `¿` is one in doubt.

    `§` stands for an `@` of the language. A path may have the marks too.
    """

    def __init__(self, root, capfd):
        self.root, self._capfd = root, capfd

    def of(self, files, word="grow"):
        self.files, self.word = files, word
        write(self.root, self.with_name(word))
        return self

    def with_name(self, certain, doubtful=None):
        names = {"@": certain, "^": certain, "¿": doubtful or self.word}
        pattern = re.compile(r"[@^¿](?![A-Za-z])")

        def spelled(text):
            return pattern.sub(lambda mark: names[mark[0]], text).replace("§", "@")

        return {spelled(path): spelled(text).encode() for path, text in self.files.items()}

    @property
    def asking(self):
        for path, text in self.files.items():
            if "^" in text:
                lines = re.sub(r"[@¿](?![A-Za-z])", self.word, text.partition("^")[0]).split("\n")
                return "--at", f"{path.replace('@', self.word)}:{len(lines)}:{len(lines[-1]) + 1}"
        return "-s", self.word

    def run(self, *arguments, asking=None):
        status = main(["--root", str(self.root), *(asking or self.asking), *arguments])
        self.diff, self.said = self._capfd.readouterr()
        return status

    def refuses(self, cause, *arguments, to="expand", asking=None):
        before = read(self.root)
        assert self.run("--replace", to, "--write", *arguments, asking=asking) == 2, self.said
        assert cause in self.said and "nothing was changed" in self.said
        assert read(self.root) == before

    def renames(self, *arguments, to="expand", doubtful=None, asking=None):
        assert self.run("--replace", to, "--write", *arguments, asking=asking) == 0, self.said
        assert read(self.root) == self.with_name(to, doubtful)


@pytest.fixture
def project(tmp_path, capfd):
    return Project(tmp_path / "project", capfd).of
