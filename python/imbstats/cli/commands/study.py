"""Repeat the simulation study of Mohr, Seo and Obermayer (Tables I and II)."""

import argparse
import csv
import os
from contextlib import suppress
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--datasets",
        type=int,
        default=100_000,
        metavar="N",
        help="data sets in each of the 16 scenarios (default: %(default)s, as in the paper)",
    )
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="the CSV to write")
    parser.add_argument("--seed", type=int, default=0, help="random seed (default: %(default)s)")
    parser.add_argument(
        "--workers", type=int, default=-1, metavar="N", help="processes (default: one per core)"
    )
    parser.add_argument(
        "--checkpoint",
        type=Path,
        metavar="DIR",
        help="where to keep finished work, so that the same command resumes "
        "(default: FILE.checkpoint, removed once FILE is written)",
    )


def run(arguments: argparse.Namespace) -> None:
    from ..._simulation.arguments import MAX_TRIALS, check_count, seed_from
    from ..._study import checkpoint_files, run_study

    datasets = check_count("--datasets", arguments.datasets, MAX_TRIALS)
    seed = seed_from(arguments.seed)
    out: Path = arguments.out
    _check_writable(out)
    directory = arguments.checkpoint or out.with_name(f"{out.name}.checkpoint")
    directory.mkdir(parents=True, exist_ok=True)
    try:
        rows = run_study(datasets, seed, arguments.workers, directory)
        with out.open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
            writer.writeheader()
            writer.writerows(rows)
        if arguments.checkpoint is None:
            for path in checkpoint_files(directory):
                path.unlink()
    finally:
        if arguments.checkpoint is None:
            with suppress(OSError):  # it stays unless it is empty
                directory.rmdir()


def _check_writable(out: Path) -> None:
    """Fail now rather than after the run."""
    if out.is_dir():
        raise IsADirectoryError(f"cannot write {out}: it is a directory")
    if not out.parent.is_dir():
        raise FileNotFoundError(f"cannot write {out}: there is no directory {out.parent}")
    if not os.access(out if out.exists() else out.parent, os.W_OK):
        raise PermissionError(f"cannot write {out}: permission denied")
