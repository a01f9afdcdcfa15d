"""A small git repository to review, and the real command run in it."""

import subprocess

from tests.building import printed, xreftui
from tests.conftest import require

SOURCES = {
    "src/pool.c": (
        "void take(int *lock);\n\nint grow(int *a)\n{\n\ttake(a);\n\tgive(a);\n\treturn 0;\n}\n\n"
        "int shrink(int *b)\n{\n\ttake(b);\n\tif (*b)\n\t\ttake(b + 1);\n\treturn 1;\n}\n"
    ),
    "src/queue.c": "int push(int *q)\n{\n\ttake(q);\n\tgive(q), take(q + 2);\n\treturn grow(q);\n}\n",
    "lib/lock.c": "void take(int *lock)\n{\n\t*lock = 1;\n}\n\nint other(int *z)\n{\n\treturn grow(z);\n}\n",
}
AUDIT = ("-s", "take", "--marks", "audit.marks")


class Project:
    def __init__(self, top):
        self.top = top
        for name, text in (SOURCES | {".gitattributes": "*.marks merge=union\n"}).items():
            (top / name).parent.mkdir(parents=True, exist_ok=True)
            (top / name).write_text(text)
        self.git("init", "-q", "-b", "main")
        self.git("config", "user.name", "first")
        self.git("config", "user.email", "first@example.invalid")
        self.commit()

    def git(self, *arguments):
        subprocess.run([require("git"), *arguments], cwd=self.top, check=True, capture_output=True)

    def commit(self):
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "work")

    def mark(self, state, query, search=AUDIT, folder=""):
        done = xreftui(*search, "-q", query, "--mark", state, cwd=self.top / folder)
        assert done.returncode == 0, done.stderr

    def rows(self, *search, folder=""):
        return printed(*(search or AUDIT), cwd=self.top / folder)

    def marked(self, *search, folder=""):
        """The mark and note of each row that has either, by its text."""
        rows = self.rows(*search, folder=folder)
        return {row["text"].strip(): (row["mark"], row["note"]) for row in rows if row["mark"] or row["note"]}
