import sys

from xreftui.review.location import MarksFiles
from xreftui.session.config import config_path


def test_on_macos_nothing_moves_with_the_xdg_variables(private_home, monkeypatch, tmp_path):
    def paths():
        return config_path(), MarksFiles(None, tmp_path).path_for(None)

    by_xdg = paths()
    assert [path.relative_to(private_home).parts[:2] for path in by_xdg] == [
        ("config", "xreftui"),
        ("state", "xreftui"),
    ]
    monkeypatch.setattr(sys, "platform", "darwin")
    support = private_home / "Library/Application Support/xreftui"
    assert paths() == (support / "config.toml", support / "marks" / by_xdg[1].name)
    for path in by_xdg:  # as written where platformdirs heeded those variables
        path.parent.mkdir(parents=True)
        path.touch()
    assert paths() == by_xdg
    assert MarksFiles(None, tmp_path / "other").path_for(None).parent == support / "marks"
