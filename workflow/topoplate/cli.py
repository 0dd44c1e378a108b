"""The `topoplate` command."""

import argparse
import os
import re
import sys
from pathlib import Path

from topoplate import __version__
from topoplate.errors import exit_on_user_error
from topoplate.files import expand_home
from topoplate.locations import ROOT


def _parse_path(text: str) -> Path:
    return Path(expand_home(text))


def parser() -> argparse.ArgumentParser:
    command = argparse.ArgumentParser(prog="topoplate", description="From raw screening plates to an honest benchmark.")
    command.add_argument("--version", action="version", version=__version__)
    actions = command.add_subparsers(dest="action", required=True)
    init = actions.add_parser("init", help="describe a folder of plates, and write a config and a plate map for it")
    init.add_argument("folder", type=_parse_path, help="an instrument's export, a folder of them, or a sample sheet")
    init.add_argument("--layout", type=_parse_path, help="your plate map, if you have one")
    init.add_argument("--pattern", help='for names of no known instrument, such as "{well}_pos{field}_{channel}.tif"')
    actions.add_parser("run", help="run config/config.yaml, or the demo if there is none; takes Snakemake's arguments")
    return command


def run(arguments: list[str]) -> None:
    # Options with "=" first, so that they swallow no target and the user's own win.
    options = [f"--snakefile={ROOT / 'Snakefile'}", "--cores=all", "--rerun-incomplete"]
    # The shell does not expand ~ in --configfile=~/a.yaml.
    arguments = [re.sub(r"(?<=^--configfile=)~.*", lambda match: expand_home(match[0]), text) for text in arguments]
    if not Path("cluster").exists():
        profile = str(ROOT / "cluster")
        pairs = zip(["", *arguments], arguments, strict=False)
        arguments = [profile if pair == ("--profile", "cluster") else pair[1] for pair in pairs]
    os.execv(sys.executable, [sys.executable, "-m", "snakemake", *options, *arguments])


def main() -> None:
    if sys.argv[1:2] == ["run"]:
        run(sys.argv[2:])
    arguments = parser().parse_args()
    from topoplate.planning.first_look import initialise  # keeps --help quick

    with exit_on_user_error():
        runner = os.environ.get("TOPOPLATE_RUN", "topoplate run")
        print(initialise(arguments.folder, arguments.layout, arguments.pattern, runner))


if __name__ == "__main__":
    main()
