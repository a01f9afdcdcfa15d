import pytest

from tests.browse.keys import using
from tests.rewrite.projects import write
from xreftui.source.exits import exits
from xreftui.source.source import Source

LOCKS = b"""\
int fill(int n)
{
	lock();
	if (n < 0)
		return -1;
	unlock();
	return 0;
}
int other(void) { return 1; }
"""


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (
            "a.c",
            "int f(int n) {\n// return\nif (n) goto out; //<\n"
            'puts("return");\nswitch (n) {\ndefault: break; }\nout: //<\nreturn returned; //<\n}',
        ),
        ("a.cpp", 'int f() {\nthrow 1; //<\nauto s = R"(\nreturn)";\n}'),
        ("a.py", "def f():\n  def g():\n    return 1\n  '''raise'''\n  raise E #<\n  return #<"),
        ("a.rs", "fn f<T: ?Sized>() -> R {\ng()?; //<\nlet panic = 1;\npanic!(); //<\n}"),
        ("a.go", "package a\nfunc f() {\ngoto end //<\npanic(1) //<\nend: //<\n}"),
        ("a.js", "function f() {\nit.return()\nthrow e //<\n}"),
    ],
)
def test_exits_are_found_in_code_only(path, text):
    source = Source(path, text.encode())
    assert exits(source, source.functions[0]) == [at for at, line in enumerate(text.split("\n"), 1) if line[-1:] == "<"]


async def test_an_early_return_shows_between_the_rows_with_their_marks(tmp_path):
    async with using("--root", write(tmp_path, {"a.c": LOCKS}), "-s", "lock", "-s", "unlock") as user:
        await user.press("tab", "!", *"/text:unlock", "enter", "x")
        store, outline = user.step.session.store, user.step.outline
        rows = [(one.line, one.kind.label, one.mark.label) for one in store.references(outline.refs(0, 1))]
        assert (rows, outline.total) == (
            [(3, "call", "flagged"), (5, "exit", None), (6, "call", None), (7, "exit", None)],
            4,
        )
        await user.press("x")
        assert (user.step.query_text, user.step.session.store.count) == ("text:unlock", 2)
