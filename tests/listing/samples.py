"""One small listing in each format."""

from tests.listing.reading import FIELD, PAGES

SAMPLES = {
    "opengrok hits": (
        "19 bool Pool::grow() {  in grow()  function in Pool\n"
        "22     return grow(doubled) || grow(1);  in grow()\n"
        "40 // may grow in reset()\n"
        "61 \tif (!grow(blocks))  in operator ()()\n"
    ),
    "opengrok page": (PAGES / "opengrok-more.copied.txt").read_text() + "\n",
    "opengrok search": (PAGES / "opengrok-search.copied.txt").read_text() + "\n",
    "opengrok html": (PAGES / "opengrok-more.html").read_text() + "\n",
    "opengrok rest": (
        '{\n "resultCount": 1,\n "results": {\n  "/demo/pool.cpp": [\n'
        '   {"line": "  <b>grow</b>(a &lt; b);", "lineNumber": "7", "tag": null}\n  ]\n }\n}\n'
    ),
    "kythe": (PAGES / "kythe.copied.txt").read_text() + "\n",
    "kythe html": (PAGES / "kythe.html").read_text() + "\n",
    "kythe on one line": "12 a = grow(1); 30 if (n > 4 && grow(n)) 31 return grow(2);\n",
    "cscope": "src/pool.cpp reserve 12 if (!grow(n))\nsrc/pool.h <global> 19 bool grow();\nmain.c main 4 grow();\n",
    "global": (
        "grow               12 src/pool.cpp         if (!grow(n))\ngrow                4 main.c           grow();\n"
    ),
    "ctags": (
        "grow             function     19 src/pool.cpp     bool Pool::grow() {\n"
        "operator ==      prototype    30 src/pool.h       bool operator==(const Pool &) const;\n"
    ),
    "grep": "src/pool.cpp:12:    if (!grow(n))\nsrc/pool.h:19:bool grow();\nmain.c:4:\tgrow();\n",
    "grep context": "a.c-11-int n;\na.c:12:  grow(n);\n--\nb.c=3=int main(void)\nb.c:4:  grow();\nb.c-5-}\n",
    "grep heading": "src/pool.cpp\n12:    if (!grow(n))\n20:  grow(1);\n\nmain.c\n4:\tgrow();\n",
    "grep one file": "12:    if (!grow(n))\n20:  grow(1);\n",
    "vimgrep": "a.c:12:3:  grow(grow(1));\na.c:12:8:  grow(grow(1));\nb.c:4:1:grow();\n",
    "rg json": (
        '{"type":"begin","data":{"path":{"text":"a.c"}}}\n'
        '{"type":"match","data":{"path":{"text":"a.c"},"lines":{"text":"\\tgrow();\\n"},"line_number":4}}\n'
    ),
    "xreftui": '{"path": "a.c", "line": 4, "text": "\\tgrow();", "function": "main", "kind": "call"}\n',
    "diagnostics": (
        "a.c: In function ‘main’:\na.c:4:7: warning: unused variable ‘n’ [-Wunused-variable]\n"
        "    4 |   int n;\n      |       ^\n"
    ),
}
FIELD_SAMPLES = {
    f"{file.parent.name} {file.stem}": file.read_bytes().decode().removesuffix("\n") + "\n"
    for file in sorted(FIELD.glob("*/*.txt"))
}
