from xreftui.cli import run

run()
