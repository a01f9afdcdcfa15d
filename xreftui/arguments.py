"""The command line's shape. Imports nothing heavy, so that --help is instant."""

import argparse
import re
import sys
from typing import NoReturn

from xreftui import __version__
from xreftui.export import FORMS
from xreftui.listing.formats import NAMES
from xreftui.manuals import CLOSING, OPENING, SHELLS, Completion, ManPage
from xreftui.model.errors import XreftuiError

WALKED = ("callers", "callees", "derived", "bases", "importers", "imports")
RELATIONS = ("references", "definitions", "declarations", "overrides", "family", *WALKED)

DOUBTS = ("possible", "changed", "ambiguous", "linked", "unlisted")
_TAKE_NAMES = ("-s", "--symbol", "--to", "--via", "--avoid")
PROSE = ("comments", "strings")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise XreftuiError(f"{message} (see --help)")


def _relations(text: str) -> tuple[str, ...]:
    names = tuple(dict.fromkeys(name.strip() for name in text.split(",")))
    for name in (name for name in names if name not in RELATIONS):
        raise argparse.ArgumentTypeError(f"invalid choice: {name!r} (choose from {', '.join(RELATIONS)})")
    return names


def _depth(text: str) -> int:
    """0 for all."""
    if text != "all" and not re.fullmatch(r"0*[1-9][0-9]{0,8}", text):
        raise argparse.ArgumentTypeError(f"{text!r} is neither a number from 1 nor `all`")
    return 0 if text == "all" else int(text)


def _count(text: str) -> int:
    if not re.fullmatch(r"0*[1-9][0-9]{0,11}", text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a number from 1")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="xreftui",
        usage="xreftui [LISTING ...] [options]",
        description=OPENING,
        epilog=CLOSING,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
        add_help=False,
    )

    add = parser.add_argument_group("reading a listing").add_argument
    add("listings", nargs="*", metavar="LISTING", help="a tool's output: files, folders or -; a pipe needs no argument")
    add("--demo", action="store_true", help="open a temporary copy of the demo")
    add("--command", metavar="CMD", help="read what CMD prints; R runs it again")
    add("--follow", action="store_true", help="keep reading a growing file")
    add("--format", metavar="NAME", choices=list(NAMES), help=f"override detection: {', '.join(NAMES)}")
    add("--highlight", metavar="NAME", help="the listing's symbol, where it is inferred wrongly")
    add("--file", metavar="PATH", help="the source file of a listing that names none")

    add = parser.add_argument_group("searching the code").add_argument
    add(
        "-s",
        "--symbol",
        metavar="NAME",
        action="append",
        default=[],
        help="find the uses of NAME, or of a glob; repeatable",
    )
    add("--at", metavar="PATH:LINE:COLUMN", help="the same for the symbol at that place, counted from 1")
    about = f"of -s or --at, or else of the functions that hold the rows; one or more by commas: {', '.join(RELATIONS)}"
    relation = add("--relation", metavar="NAME", type=_relations, help=about)
    vars(relation)["offered"] = RELATIONS  # for completion; as `choices`, they would refuse two joined by a comma
    add("--depth", metavar="N|all", type=_depth, help="levels of callers, callees, classes or imports (default: 1)")
    add("--to", metavar="NAME", help="the calls on the shortest chains from there to NAME")
    add("--via", metavar="NAME", action="append", default=[], help="with --to: only chains through NAME; repeatable")
    about = "leave the functions that are NAME, or that use it, out of a walk or a chain; repeatable"
    add("--avoid", metavar="NAME", action="append", default=[], help=about)
    about = "the definitions that differ from REV (default: HEAD), and all that reaches them"
    add("--affected", metavar="REV", nargs="?", const="HEAD", help=about)
    add("--functions", metavar="PATH", nargs="?", const="", help="every function defined under PATH")
    add("--unreferenced", metavar="PATH", nargs="?", const="", help="functions under PATH that nothing names")
    about = "with --unreferenced: leave out names like this, such as 'on_*'; repeatable"
    add("--except", metavar="PATTERN", dest="excepted", action="append", default=[], help=about)

    group = parser.add_argument_group("where the code is")
    add = group.add_mutually_exclusive_group().add_argument
    add("--root", metavar="DIR", help="the checkout (default: the repository, or where a listing's paths are found)")
    add("--no-root", action="store_true", help="use no checkout")
    add = group.add_argument
    add("--index", action="store_true", help="build or refresh the checkout's index, print its figures, and exit")
    add("--remote", metavar="URL|NAME", help="ask this OpenGrok or Zoekt server in place of the checkout")
    add("--project", metavar="NAME", action="append", default=[], help="only this project of that server; repeatable")
    add = group.add_mutually_exclusive_group().add_argument
    about = "allow language servers in this checkout, and exit; they may run its code"
    add("--trust", action="store_true", help=about)
    add("--distrust", action="store_true", help="no longer allow them, and exit")

    add = parser.add_argument_group("filtering and output").add_argument
    about = "keep what matches, such as 'path:net/ kind:call !is:test'; also for --print, --mark and --replace"
    add("-q", "--query", metavar="TEXT", default="", help=about)
    add("--print", metavar="FORM", choices=list(FORMS), help=f"print, with no screen: {', '.join(FORMS)}")
    add("--limit", metavar="N", type=_count, help="with --print: at most N rows, and say how many there are")
    add("--pick", action="store_true", help="Enter prints path:line on standard output and quits")

    add = parser.add_argument_group("reviewing").add_argument
    add("--marks", metavar="FILE", help="keep marks and notes in FILE; xreftui FILE reopens the review")
    about = "set done, flagged or todo on what the query keeps, with no screen"
    add("--mark", metavar="STATE", choices=("done", "flagged", "todo"), help=about)
    add("--since", metavar="LISTING", help="compare with an earlier listing")

    add = parser.add_argument_group("changing the source").add_argument
    add("--replace", metavar="TEXT", help="print a diff that replaces the symbol on the rows that the query keeps")
    add("--write", action="store_true", help="with --replace: apply all of it, or refuse and change nothing")
    about = f"with --replace: also change rows that are {', '.join(DOUBTS + PROSE)}; repeatable"
    add("--include", metavar="DOUBT", action="append", default=[], choices=DOUBTS + PROSE, help=about)
    about = "with --replace: leave these doubtful rows, and change the rest; repeatable"
    add("--exclude", metavar="DOUBT", action="append", default=[], choices=DOUBTS + PROSE, help=about)
    add("--undo", action="store_true", help="take back the checkout's last rewrite, and exit")

    add = parser.add_argument_group("serving other programs").add_mutually_exclusive_group().add_argument
    add("--lsp", action="store_true", help="be a language server for an editor, on standard input and output")
    add("--mcp", action="store_true", help="be an MCP server for a coding agent there; needs the extra `mcp`")

    add = parser.add_argument_group("the program").add_argument
    about = f"print the completion script for a shell: {', '.join(SHELLS)}"
    add("--completion", metavar="SHELL", choices=SHELLS, action=Completion, help=about)
    add("--man", nargs=0, action=ManPage, help="print the man page")
    add("--log", metavar="FILE", help="where unexpected errors are logged (default: the platform's log folder)")
    add("--version", action="version", version=f"xreftui {__version__}", help="print the version")
    add("-h", "--help", action="help", help="print this help")
    return parser


def parse_arguments(argv: list[str] | None) -> argparse.Namespace:
    parser = _parser()
    argv = list(sys.argv[1:] if argv is None else argv)
    for at in reversed(range(1, len(argv))):
        if argv[at].startswith("->") and argv[at - 1] in _TAKE_NAMES:  # a member's name, and no flag
            argv[at - 1 : at + 1] = [f"{'--symbol' if argv[at - 1] == '-s' else argv[at - 1]}={argv[at]}"]
    arguments = parser.parse_args(argv) if "--" in argv else parser.parse_intermixed_args(argv)
    replaces = arguments.replace is not None
    arguments.headless = bool(arguments.print or arguments.mark or replaces)
    asked = (arguments.symbol or None, arguments.at, arguments.unreferenced, arguments.functions, arguments.affected)
    arguments.searches = searches = sum(one is not None for one in asked)
    remote = arguments.remote
    others = (arguments.listings, arguments.command, searches, arguments.headless, arguments.pick, arguments.no_root)
    arguments.sets_trust = arguments.trust or arguments.distrust
    other_tasks = (*others, arguments.index, arguments.undo, arguments.demo, arguments.file, remote)
    relations = set(arguments.relation or ())
    walks = arguments.to or relations.intersection(WALKED) or arguments.affected is not None
    arguments.starts_from_rows = bool(relations or arguments.to) and not (arguments.symbol or arguments.at)
    has_one_walk = arguments.unreferenced is not None or arguments.affected is not None
    serves = arguments.lsp or arguments.mcp
    for fault, message in (
        (searches > 1, "give only one of -s, --at, --unreferenced, --functions and --affected"),
        (arguments.index and any(others), "--index only builds the index; name the checkout with --root"),
        (remote == "" or "" in arguments.project, "--remote and --project need a name"),
        (arguments.project and not remote, "--project needs --remote"),
        (remote and any(sign in remote for sign in "@?#"), "--remote takes no user, password or query; use .netrc"),
        (
            remote and (arguments.index or asked[2:] != (None, None, None) or arguments.starts_from_rows),
            "a server is asked only by -s and --at",
        ),
        (searches and arguments.no_root and not remote, "a search needs a checkout, so --no-root cannot go with it"),
        (arguments.undo and (any(others) or arguments.index), "--undo stands alone; name the checkout with --root"),
        (
            arguments.sets_trust and any(other_tasks),
            "--trust and --distrust stand alone; name the checkout with --root",
        ),
        (arguments.sets_trust and arguments.root == "", "--root needs a folder"),
        ((arguments.write or arguments.include) and not replaces, "--write and --include need --replace"),
        (arguments.exclude and not replaces, "--exclude needs --replace"),
        (set(arguments.include) & set(arguments.exclude), "--include and --exclude name the same rows"),
        (replaces and (arguments.print or arguments.mark), "--replace cannot go with --print or --mark"),
        (replaces and (arguments.pick or arguments.follow), "--replace cannot go with --pick or --follow"),
        (arguments.starts_from_rows and has_one_walk, "--relation and --to need -s, --at, --functions or a listing"),
        (arguments.starts_from_rows and arguments.no_root, "--relation and --to need a checkout, and not --no-root"),
        (arguments.starts_from_rows and arguments.follow, "--follow never ends, so no relation can start from it"),
        (arguments.via and not arguments.to, "--via needs --to"),
        (arguments.avoid and not walks, "--avoid needs --to, --affected, or a relation that unfolds, such as callers"),
        (not all(name.strip() for name in arguments.via + arguments.avoid), "--via and --avoid need a name"),
        (arguments.affected == "", "--affected needs a revision, or nothing for HEAD"),
        (arguments.limit and not arguments.print, "--limit needs --print"),
        (
            serves and (any(other_tasks) or arguments.sets_trust),
            "--lsp and --mcp stand alone, but for --root and --log",
        ),
        (arguments.to is not None and not arguments.to.strip(), "--to needs a name"),
        (arguments.to and relations - {"callees"}, "--to follows callees, so it cannot go with another --relation"),
        (arguments.depth is not None and not walks, "--depth needs --to, or a relation that unfolds, such as callers"),
        (arguments.excepted and arguments.unreferenced is None, "--except needs --unreferenced"),
        (not all(name.strip() for name in arguments.symbol), "-s needs a name"),
        (arguments.headless and arguments.pick, "--pick needs the screen, so it cannot go with --print or --mark"),
        (arguments.headless and arguments.follow, "--follow never ends, so it cannot go with --print or --mark"),
    ):
        if fault:
            parser.error(message)
    return arguments
