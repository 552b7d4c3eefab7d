"""Finds the outside data, which is not part of the project. docs/comparing.md describes it."""

import argparse
import sys
from pathlib import Path


def add_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--data", type=_folder, help="the folder of outside data; without it, cases that need it are skipped"
    )


def find(data: Path | None, pattern: str) -> list[Path]:
    """The files of the data folder that match. Says so if there are none."""
    found = sorted(data.glob(pattern)) if data else []
    if not found:
        cause = f"{data} has none" if data else "give --data FOLDER"
        print(f"skipped the cases that need {pattern}: {cause} (see docs/comparing.md)", file=sys.stderr)
    return found


def _folder(text: str) -> Path:
    if not Path(text).is_dir():
        raise argparse.ArgumentTypeError(f"{text} is not a folder")
    return Path(text)
