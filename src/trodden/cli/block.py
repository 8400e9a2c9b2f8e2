"""Stop serving a workflow, and those that call it, whatever later nights find."""

import argparse

from trodden.cli.deciding import arguments, decide

__all__ = ["arguments", "main"]


def main(args: argparse.Namespace) -> int:
    return decide("block", args)
