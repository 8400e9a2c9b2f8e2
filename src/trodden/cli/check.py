"""Verify every artifact of the newest snapshot against its hash, and name the rerun that mends a damaged one."""

import argparse

from trodden.cli.frame import emit, store_of


def arguments(parser: argparse.ArgumentParser) -> None:
    """It has none of its own."""


def main(args: argparse.Namespace) -> int:
    from trodden.storage.upkeep import check

    count, faults = check(store_of(args))
    lines = [f"{fault.file} is damaged or missing. To mend it: {fault.remedy}" for fault in faults]
    value = {"ok": not faults, "checked": count, "damaged": [fault._asdict() for fault in faults]}
    emit(args, value, "\n".join(lines) or f"All {count:,} files are whole.")
    return 1 if faults else 0
