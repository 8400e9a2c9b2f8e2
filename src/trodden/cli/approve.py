"""Serve a candidate as a hint, or a workflow that waits for approval at the level that it earned.

The approval is of the steps as they are now: if a later night changes them, they need another.
"""

import argparse

from trodden.cli.deciding import arguments, decide

__all__ = ["arguments", "main"]


def main(args: argparse.Namespace) -> int:
    return decide("approve", args)
