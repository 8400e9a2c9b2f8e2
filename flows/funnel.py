"""A summary in a few lines, for the terminal and for Prefect's artifact."""

from typing import Any

from trodden.text.words import counted, first_few


def funnel(summary: dict[str, Any]) -> str:
    counts, workflows, stages = summary["trajectories"], summary["workflows"], summary["stages"].values()
    rejected = counts["rejected"]
    reasons = ", ".join(f"{count:,} {reason.replace('_', ' ')}" for reason, count in rejected.items())
    levels = f"{workflows['callable']:,} callable, {counted(workflows['hints'], 'hint')}"
    waiting = f"; {counted(workflows['candidates'], 'candidate')} not served" if workflows["candidates"] else ""
    rows = [
        ("read", counts["read"], f"recordings, with {counted(counts['actions'], 'action')}"),
        ("dropped", sum(rejected.values()), reasons),
        ("verified", counts["verified"], f"successes; {counts['failed']:,} failed, {counts['unknown']:,} unknown"),
        ("induced", workflows["induced"], "workflows"),
        ("served", workflows["served"], levels + waiting),
    ]
    rows += [("guides", workflows["guides"], "served as text")] if workflows.get("guides") else []
    width = max(len(f"{count:,}") for _, count, _ in rows)
    lines = [f"{label:<9}{count:>{width},}  {text}".rstrip() for label, count, text in rows]
    names = workflows | {"revoked": [*workflows["revoked"], *workflows.get("revoked_guides", ())]}
    lines += [f"{fate:<9}{first_few(names[fate])}" for fate in ("added", "changed", "revoked") if names[fate]]
    if summary["flips"]:
        lines.append(f"{'flipped':<9}{counted(summary['flips'], 'verdict')}")
    if agreement := sorted(summary["agreement"], key=lambda row: row["agreeing"] / row["applicable"]):
        said = [
            f"{row['name']} {row['agreeing']}/{row['applicable']}" + " (retested)" * row["fallen"] for row in agreement
        ]
        lines.append(f"{'agreeing':<9}{first_few(said)}")
    if tokens := sum(stage["tokens"] for stage in stages):
        lines.append(f"{'tokens':<9}{tokens:,}")

    worked = any(stage["computed"] or stage["failed"] or stage["postponed"] for stage in stages)
    seconds = sum(stage["seconds"] for stage in stages)
    ending = f"{seconds:.1f} s of work" if worked else "nothing to compute"
    lines.append(f"{'snapshot':<9}{summary['snapshot']}, {ending}")
    return "\n".join([*lines, *_remarks(summary)])


def planned(plan: dict[str, Any]) -> str:
    files, lines = plan["files"], []
    if files["to_read"]:
        lines += [
            f"{counted(files['to_read'], 'file')} to read, of {files['listed']:,} ({files['bytes'] / 1e6:,.1f} MB)"
        ]
    for stage, own in plan["stages"].items():
        work = f"{own['computed']:,} to compute" if own["computed"] else "as needed" if own["follows"] else "up to date"
        why = "; ".join(own["why"]) or ("only where an earlier stage's result changes" if own["follows"] else "")
        tokens = f" (about {own['tokens']:,} tokens)" if own["tokens"] else ""
        lines.append(f"{stage:<9} {work:<15} {why}{tokens}".rstrip())
    return "\n".join([*lines, *_remarks(plan)])


def previewed(dry_run: dict[str, Any]) -> str:
    directions = ", ".join(f"{count:,} {direction}" for direction, count in dry_run["directions"].items())
    lines = [
        planned(dry_run),
        "",
        f"{counted(dry_run['flips'], 'verdict')} would flip" + (directions and f": {directions}"),
    ]
    shown = dry_run["flipped"][:10]
    lines += [
        f"  {row['id']} ({row['app']}, {row['day']}): {row['old']} to {row['new']}; {row['basis']}" for row in shown
    ]
    if dry_run["flips"] > len(shown):
        lines.append(f"  and {dry_run['flips'] - len(shown):,} more")
    if resting := [*dry_run["workflows"], *dry_run["guides"]]:
        lines += ["", "What rests on them:", *(f"  {each['name']}: {each['why']}" for each in resting)]
    return "\n".join([*lines, "", "Nothing was changed. Leave out --dry-run to do it."])


def _remarks(summary: dict[str, Any]) -> list[str]:
    remarks = [
        *(f"rejected: {row['where']}: {row['detail']}" for row in summary.get("rejections", ())),
        *(f"stale: {counted(item['recordings'], 'recording')}, as {item['why']}" for item in summary["stale"]),
        *(f"note: {note}" for note in summary["notes"]),
        *(f"error: {error}" for error in summary.get("errors", ())),
    ]
    return ["", *remarks] if remarks else []
