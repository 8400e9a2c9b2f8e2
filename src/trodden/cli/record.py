"""Record yourself doing a task in a browser or in a desktop program.

  trodden record http://127.0.0.1:8000/ --task "Move press 7 to Hall B"
  trodden record --desktop mousepad --task 'Write "Call Ann" and save it as /tmp/todo.txt'

Do the task in the window that opens, or in the running program. Then press Enter here or close the window, and
say whether it worked. Record it three or more times with different values, then learn it with
`trodden run recordings`.
"""

import argparse
import sys
from contextlib import ExitStack
from importlib.util import find_spec

from trodden.cli.frame import emit, settings_of
from trodden.core.errors import UsageError


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("url", nargs="?", metavar="URL", help="where the task begins")
    parser.add_argument("--desktop", metavar="APP", help="the name or process id of a running program")
    parser.add_argument("--task", required=True, help="what you will do, with the values that you will use")
    parser.add_argument("--app", help="whose memory it belongs to (default: the site's or program's name)")
    parser.add_argument("--out", metavar="FOLDER", default="recordings", help="default: recordings")
    parser.add_argument("--no-frames", action="store_true", help="keep no pictures of the screen, and no video")
    parser.add_argument("--connect", metavar="ADDRESS", help="use a running Chrome, such as http://127.0.0.1:9222")


def main(args: argparse.Namespace) -> int:
    from trodden.recording import Recorder
    from trodden.recording.session import Terminal, wait_for_the_end, while_open, while_running, window
    from trodden.runtime.desktop.program import PATIENCE, Program

    if bool(args.url) == bool(args.desktop) or (args.desktop and args.connect):
        raise UsageError("Give either an address, for a browser, or --desktop APP.")
    if args.url and "://" not in args.url:
        raise UsageError(f'"{args.url}" is not a whole address. Begin it with https:// or http://.')
    frames = settings_of(args).privacy.frames and not args.no_frames
    video = frames and find_spec("av") is not None
    if frames and not video:
        print("There will be no video. For that: pip install 'trodden[record]'", file=sys.stderr)

    with ExitStack() as stack:
        program = Program(args.desktop) if args.desktop else None
        page = None if program else stack.enter_context(window(args.url, args.connect))
        if program:
            program.find(PATIENCE)  # before a file is begun
        recorder, terminal = stack.enter_context(Recorder(args.out, args.task, app=args.app)), Terminal()
        if program:
            recorder.desktop(program.pid or args.desktop, frames=frames, video=video)
        else:
            recorder.page(page, frames=frames, video=video, all_tabs=not args.connect)
        print("Recording. When you have finished, press Enter here or close the window.", file=sys.stderr, flush=True)
        ended = wait_for_the_end(while_running(program) if program else while_open(page), terminal)
        recorder.finish()
    worked = terminal.worked() if ended else None
    if worked is not None:
        answer = terminal.ask("If the task was a question, what is the answer? [Enter for none]") if worked else None
        recorder.finish(worked, answer or None)

    advice = f"Learn from it with: trodden run {args.out}"
    if worked is None:
        advice = "It has no outcome, so nothing is learned from it until an evaluator judges it."
    summary = {"file": str(recorder.path), "actions": recorder.actions, "success": worked}
    emit(args, summary, f"Saved {recorder.actions} actions to {recorder.path}. {advice}")
    return 0 if ended else 130
