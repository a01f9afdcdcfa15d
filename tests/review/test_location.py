from pathlib import Path

from xreftui.review.location import default_marks_file
from xreftui.store.store import Store


def located(root=None, file=None, **known):
    store = Store()
    listing = store.add_listing("listing", file)
    vars(listing).update(known)
    return default_marks_file(store, listing, root)


def test_a_listing_file_has_one_marks_file_however_it_is_named(tmp_path, monkeypatch, private_home):
    monkeypatch.chdir(tmp_path)
    path = located(file=Path("calls.txt"))
    assert path == located(tmp_path, tmp_path / "x" / ".." / "calls.txt", symbols=("get",))
    assert path != located(file=Path("other/calls.txt"))
    assert path.is_relative_to(private_home)
    assert path.name.startswith("calls.txt-")


def test_a_pipe_has_one_per_checkout_and_symbols(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = located(symbols=("get", "put"))
    assert path == located(tmp_path, symbols=("put", "get"))
    assert len({path, located(symbols=("get",)), located(tmp_path / "other", symbols=("get", "put"))}) == 3


def test_any_symbol_gives_a_plain_name_in_the_same_folder():
    path = located(symbols=("../operator/", "𠀀" * 300))
    assert path.parent == located(symbols=("get",)).parent
    assert len(path.name.encode()) < 255


def test_the_last_rows_of_a_migration_find_their_file_by_a_shared_word():
    words = ("old_api", "pool", "size")
    assert located(shared_words=words) is None
    path = located(symbols=("old_api",))
    path.parent.mkdir(parents=True)
    path.touch()
    assert located(shared_words=words) == path
    assert located(shared_words=words, symbols=("pool",), inferred=True) != path
    assert located(shared_words=words, symbols=("pool",)) != path
    located(symbols=("size",)).touch()
    assert located(shared_words=words) is None
