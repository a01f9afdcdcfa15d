"""Renames that were each worked out for the same files, applied together so that a compiler starts once for all."""

from collections import defaultdict


def places_of(rename):
    return {place for place, _ in rename.changes} | {move.path for move in rename.moves}


def independent_batches(renames):
    """`renames` are by any key. Those of one batch change no place in common."""
    batches = []
    for key, rename in renames.items():
        places = places_of(rename)
        fitting = (batch for batch in batches if all(places.isdisjoint(places_of(renames[other])) for other in batch))
        if batch := next(fitting, None):
            batch.append(key)
        else:
            batches.append([key])
    return batches


def renamed(texts, renames):
    """The texts, by path, after `renames`. Each of those is the old word with a `Rename`."""
    changes, new_paths = defaultdict(list), {}
    for word, rename in renames:
        new_paths.update(rename.moves)
        for place, new in rename.changes:
            changes[place.path].append((place.line, place.column, rename.other_words.get(place, word), new))
    after = dict(texts)
    for path, own in changes.items():
        lines = texts[path].split("\n")
        for line, column, word, new in sorted(own, reverse=True):
            before, rest = lines[line - 1][: column - 1], lines[line - 1][column - 1 :]
            assert rest.lower().startswith(word.lower()), f"{path}:{line}:{column} is not {word}"
            lines[line - 1] = before + new + rest[len(word) :]
        after[path] = "\n".join(lines)
    return {new_paths.get(path, path): text for path, text in after.items()}


def new_name(word, number):
    """No two renames get the same one, so that neither can mend what the other breaks."""
    return f"{word}_R{number}" if word.isupper() else f"{word}R{number}"
