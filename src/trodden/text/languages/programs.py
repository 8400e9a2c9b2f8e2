"""What is commonly known of command-line programs: their subcommands, which flags take a value, and what they do."""

import re
from collections.abc import Sequence

from trodden.text.languages import sql
from trodden.text.languages.urls import METHODS

_READING = frozenset(
    "ls cat head tail wc grep egrep rg find stat file du df pwd cd echo printf whoami id uname which ps sort uniq cut "
    "tr jq diff cmp basename dirname realpath tree date test true md5sum sha256sum nl tac free uptime printenv".split()
)
_WRITING = frozenset("rm rmdir mv cp mkdir touch ln chmod chown tee kill pkill dd truncate rsync scp".split())
_OTHERS = frozenset("sed awk curl wget tar zip unzip python python3 node bash sh sqlite3 psql mysql xargs ssh".split())
PLAIN = _READING | _WRITING | _OTHERS  # these have no subcommands

_READING_VERBS = frozenset(
    "status log logs show diff blame grep shortlog rev-parse rev-list ls-files ls-tree ls-remote cat-file merge-base "
    "for-each-ref show-ref describe list ls get view ps images inspect top info search freeze is-active".split()
)
_WRITING_VERBS = frozenset(
    "add rm mv commit push pull fetch merge rebase reset revert restore checkout switch cherry-pick clean clone init "
    "create delete remove set update edit apply patch scale install uninstall start stop restart enable disable close "
    "reopen drop pop prune rename run exec kill up down cp sync undo comment".split()
)
VERBS = _READING_VERBS | _WRITING_VERBS
WITH_VERBS = frozenset("git gh docker kubectl helm npm yarn pip apt brew cargo systemctl aws gcloud az".split())
KNOWN = PLAIN | WITH_VERBS

# The short flags that take a value. Of a program that is not known, all but the usual switches are taken to.
_VALUED = {"git": "CmnSGLF", "head": "nc", "tail": "nc", "grep": "efmABC", "rg": "egtmABC", "cut": "dfc", "sort": "kto"}
_VALUED |= {"curl": "XHdouFTAw", "sed": "ef", "awk": "Fv", "tar": "fC", "mkdir": "m", "du": "d", "date": "ds"}
_VALUED |= {"psql": "cdhUpf", "mysql": "ehuD", "python": "cm", "python3": "cm", "bash": "c", "sh": "c", "stat": "c"}
_VALUED |= {"kubectl": "nolcf", "docker": "epvfuw", "gh": "RtbBlaLqXf"}
_SWITCH = re.compile(
    r"-[rfqvy]|--(?:no-.*|force|recursive|all|quiet|silent|verbose|yes|delete|hard|soft|cached|staged|oneline|stat"
    r"|short|list|count|amend|dry-run|name-only|porcelain|follow|global|annotate|ignore-case|now|rm|detach|ff-only)"
)
_LISTING = set("-a -r -v -l --all --list --remotes --verbose --show-current --sort --format".split())
_SELECTING = set("-l --list --contains --merged --no-merged --points-at".split())
_WRITING_FLAGS = {
    "find": "-delete -exec -execdir -ok -okdir -fprint -fprint0 -fprintf -fls",
    "sort": "-o",
    "tree": "-o",
    "date": "-s --set",
    "sed": "-i --in-place",
    "rg": "--pre",
    "curl": "-d -F -T -o -O --data --data-raw --data-binary --data-urlencode --json --form --upload-file",
}


def takes_value(program: str, flag: str) -> bool:
    if flag[1:].isdigit() or flag == "--":
        return False
    if len(flag) == 2 and program in KNOWN:
        return flag[1] in _VALUED.get(program, "")
    return not _SWITCH.fullmatch(flag)


def writes(names: Sequence[str], flags: dict[str, str], operands: Sequence[str]) -> bool | None:
    """Whether a program writes, called with these subcommands, flags and operands. None if that is not known."""
    program, verb = names[0], names[-1]
    if program in _WRITING or flags.keys() & {"--output", *_WRITING_FLAGS.get(program, "").split()}:
        return None if program in WITH_VERBS else True  # to some, --output is only a format
    if program == "curl":
        return METHODS.get((flags.get("-X") or flags.get("--request") or "GET").upper())
    if program in ("sqlite3", "psql", "mysql"):
        given = [flags[flag] for flag in ("-c", "-e") if flag in flags] or operands[1:]
        statement = sql.parse("sql", "; ".join(given))
        return statement.writes if statement else None
    if program == "git" and verb in ("branch", "tag", "remote"):
        return bool(flags.keys() - _LISTING - _SELECTING or (operands and not flags.keys() & _SELECTING))
    if program in WITH_VERBS:
        return False if verb in _READING_VERBS else True if verb in _WRITING_VERBS else None
    if program in _READING:
        return program == "uniq" and len(operands) > 1
    return True if verb in _WRITING_VERBS else None


def has_second_subcommand(program: str, first: str, word: str) -> bool:
    """As in "gh issue close". The word after a verb is a value, as in "git checkout list"."""
    if program == "git":
        return first in ("stash", "remote", "worktree", "submodule") and word in VERBS
    if program in ("gh", "aws", "gcloud", "az"):
        return True
    return first not in VERBS and word in VERBS
