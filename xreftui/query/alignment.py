"""How well an abbreviation fits one name. This plain form defines the costs; `windows` computes them in bulk.

People abbreviate by typing the first letters of successive words, so that is free, and every other move costs.
"""

LATER_WORD = 1  # to the start of a word, past others: people drop `get`, `of` and prefixes
SAME_WORD = 2  # ahead within a word: dropped vowels, or a missed key
MID_WORD = 4  # into the middle of another word: seldom meant
FIRST_MID_WORD = 3  # starting there is likelier: a remembered fragment
WORST = 11  # costs stop here; such matches are all noise


def word_starts(name: str) -> list[bool]:
    """Where words begin: after punctuation, at a camelCase hump, and at the `P` of `MIParser`."""
    lower = [c.isalnum() and not "A" <= c <= "Z" if c.isascii() else True for c in name] + [False]
    upper = ["A" <= c <= "Z" for c in name] + [False]
    return [
        (lower[at] and not (lower[at - 1] or upper[at - 1]))
        or (upper[at] and (not upper[at - 1] or "a" <= name[at + 1 : at + 2] <= "z"))
        for at in range(len(name))
    ]


def align(term: str, name: str, qualifier: int = 0) -> tuple[int, tuple[int, ...]] | None:
    """The least cost of finding `term`'s characters in `name` in order, and where; None if they are not there.

    The bare name begins `qualifier` characters in, and starting there is as good as starting at the front.
    """
    starts = word_starts(name)
    word = [0] * len(name)
    for at, is_start in enumerate(starts):
        word[at] = word[at - 1] + is_start if at else is_start
    heads = {0, qualifier}
    heads.update(starts.index(True, head) for head in (0, qualifier) if True in starts[head:])
    letters = [c.lower() for c in name] if term == term.lower() else list(name)

    def step(before: int, at: int) -> int:
        if at == before + 1 or (starts[at] and word[at] == word[before] + 1):
            return 0
        return LATER_WORD if starts[at] else SAME_WORD if word[at] == word[before] else MID_WORD

    paths: list[tuple[int, tuple[int, ...]]] = [
        (0 if at in heads else LATER_WORD if starts[at] else FIRST_MID_WORD, (at,))
        for at, letter in enumerate(letters)
        if letter == term[0]
    ]
    for wanted in term[1:]:
        paths = [
            min((cost + step(path[-1], at), (*path, at)) for cost, path in paths if path[-1] < at)
            for at, letter in enumerate(letters)
            if letter == wanted and paths and paths[0][1][-1] < at
        ]
    if not paths:
        return None
    cost, path = min(paths)
    return min(cost, WORST), path
