"""What runs is not listed by `--unreferenced`. In each project, only `spare` is dead."""

import pytest

from tests.analysis.test_unreferenced import dead

PROJECTS = {
    "a call in TypeScript": {"a.ts": "function used() {}\nfunction spare() {}\nused();\n"},
    "an element": {"a.jsx": "function Used() {}\nfunction spare() {}\nrender(<Used></Used>);\n"},
    "a command": {"a.sh": "used() { :; }\nspare() { :; }\nexport -f spare\nused\n"},
    "a computed command": {"a.sh": 'do_it() { :; }\nspare() { :; }\n"do_$1"\n'},
    "a script behind typings": {
        "a.js": "export function used() {}\nfunction spare() {}\n",
        "a.d.ts": "export function used(): void;\n",
        "b.ts": 'import { used } from "./a";\nused();\n',
    },
}


@pytest.mark.parametrize("files", PROJECTS.values(), ids=PROJECTS)
def test_only_the_spare_function_is_dead(tmp_path, files):
    assert dead(tmp_path, files) == ["spare"]
