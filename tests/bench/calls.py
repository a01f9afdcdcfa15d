"""Hierarchies and chains beside one search by ripgrep, on Linux's tree with its index freshly built.

python -m tests.bench.calls TREE
"""

import statistics
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

from tests.bench.index import XREFTUI, median
from xreftui.arguments import parse_arguments
from xreftui.checkout.paths.root import Checkout
from xreftui.session.launch import open_session
from xreftui.session.workspace import Workspace

CHAINS = (
    *(("ext4_writepage", "ext4_journal_start"), ("vfs_write", "ext4_journal_start"), ("ksys_read", "submit_bio")),
    *(("tcp_sendmsg", "dev_queue_xmit"), ("ext4_journal_start", "ext4_writepage"), ("tcp_sendmsg", "ext4_mkdir")),
    *(("ext4_mkdir", "e1000_probe"), ("do_exit", "kfree")),
)
WALKS = ("-s ext4_journal_start --relation callers --depth 3", "-s tun_get_user --relation callers --depth all")
NODES = 40  # opened one by one in each tree


def opening(root, name, relation):
    """The seconds that each node takes in a session such as the screen's, with the index watching for changes."""
    with closing(Workspace()) as workspace:
        workspace.index_of(Checkout(root)).start()
        flags = ["--root", str(root), "-s", name, "--relation", relation]
        session = open_session(parse_arguments(flags), workspace).start()
        session.wait()
        time.sleep(2)  # for the index to have looked at every file
        tree, seconds = session.store.listings[0].calls, []
        for node, _ in enumerate(tree.nodes):
            if node not in tree.opened and tree.can_have_children(node) and len(seconds) < NODES:
                start = time.perf_counter()
                session.open_node(node)
                session.wait()
                seconds.append(time.perf_counter() - start)
        session.close()
        return sorted(seconds)


def main(root):
    def run(*command):
        return subprocess.run(command, cwd=root, stdin=subprocess.DEVNULL, capture_output=True, text=True)

    def ripgrep():
        return min(median(lambda: run("rg", "-nw", "ext4_journal_start", "."), 1) for _ in range(2))

    def report(flags, runs):
        done, rg = [], ripgrep()
        seconds = median(lambda: done.append(run(*XREFTUI, *flags.split(), "--print", "json")), runs)
        said = done[0].stderr.partition(". Not")[0].strip()
        print(f"{flags}: {seconds:.1f} s, {seconds / rg:.1f}x, {done[0].stdout.count(chr(10))} rows. {said}")

    rg = ripgrep()
    print(f"rg -nw: {rg:.2f} s")
    for name, relation in (("vfs_write", "callees"), ("ext4_writepage", "callees")):
        ratios = [seconds / rg for seconds in opening(root, name, relation)]
        figures = statistics.median(ratios), ratios[len(ratios) * 9 // 10], ratios[-1]
        print(
            "opening {} nodes of {} of {}: median {:.2f}x, 90% {:.2f}x, most {:.2f}x".format(
                len(ratios), relation, name, *figures
            )
        )
    for flags in WALKS:
        print("for the first time, and again:")
        report(flags, 1)
        report(flags, 3)
    print("after ten files have changed:")
    for file in sorted(root.glob("drivers/net/*.c"))[:10]:
        file.touch()
    report(WALKS[0], 1)
    for start, goal in CHAINS:
        report(f"-s {start} --to {goal}", 1)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
