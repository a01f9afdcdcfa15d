"""A language server that follows a script: `fake_server.py SCRIPT_FILE [FLAG ...]`.

The script maps a method to its result, or to one of the mishaps in `main`. Each message received is added to
SCRIPT_FILE.log with the server's process id. A `$/` request is refused, as the protocol asks.
"""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

writing = threading.Lock()


def send(**message):
    body = json.dumps({"jsonrpc": "2.0", **message}).encode()
    with writing:
        os.write(1, b"Content-Length: %d\r\n\r\n%b" % (len(body), body))


def progress(kind, message=None):
    send(method="$/progress", params={"token": 1, "value": {"kind": kind, "message": message}})


def index_until(file):
    while not file.exists():
        progress("report", "12/340")
        time.sleep(0.02)
    progress("end")


def messages():
    while header := sys.stdin.buffer.readline():
        while sys.stdin.buffer.readline().strip():
            pass
        yield json.loads(sys.stdin.buffer.read(int(header.split()[1])))


def main(file, flags):
    script = json.loads(file.read_text())
    for flag in set(flags) & set(script.get("unknown flags", ())):
        sys.exit(f"clangd: Unknown command line argument '{flag}'.  Try: 'clangd --help'")
    print("noise on standard error", file=sys.stderr, flush=True)
    for message in messages():
        with open(f"{file}.log", "a") as log:
            print(json.dumps({"pid": os.getpid(), "flags": flags, **message}), file=log)
        method = message.get("method", "")
        step = script.get(method)
        if script.get("cancels") and "id" in message:
            send(method="$/cancelRequest", params={"id": message["id"]})
        if method == "initialized" and "stuck" in script:
            send(method="$/progress", params={"token": 2, "value": {"kind": "begin", **script["stuck"]}})
        elif method == "initialized" and script.get("indexes"):
            progress("begin")
            threading.Thread(target=index_until, args=[file.with_name("indexed")], daemon=True).start()
        elif step == "hang":
            for ignored in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
                signal.signal(ignored, signal.SIG_IGN)
            child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(120)"])
            file.with_name("child.new").write_text(str(child.pid))
            file.with_name("child.new").rename(file.with_name("child"))
            time.sleep(120)
        elif step == "exit":
            sys.exit("out of\tcheese")
        elif step == "garble":
            os.write(1, b"Content-Length: 3\r\n\r\n{{{")
        elif step == "refuse" or (method.startswith("$/") and "id" in message):
            send(id=message["id"], error={"code": -32601, "message": "not\ntoday"})
        elif step != "ignore" and method and "id" in message:
            send(id=message["id"], result=step)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
