"""Shell commands. Every word but programs, subcommands, flags and operators is a literal."""

import re
import shlex
from dataclasses import dataclass, field
from typing import Any

from trodden.text.languages import programs
from trodden.text.languages.parsed import Found, Parsed, cut
from trodden.text.words import spelled, words

_ARGUMENTS = {"command", "cmd", "cmdline", "commandline", "script", "shell", "bash"}
_TOKEN = re.compile(
    r"(?P<joint>&&|\|\||[|;\n&])|(?P<redirect>\d?>&\d|\d?>>?|<)"
    r"""|(?P<word>(?:[^\s'"\\|&;<>()]|\\.|'[^']*'|"(?:[^"\\]|\\.)*+")++)|(?P<other>\S)"""
)
_INERT = re.compile(r"""\\.|'[^']*'|"((?:[^"\\]|\\.)*+)\"""")
_FLAG = re.compile(r"(--?[A-Za-z][\w-]*|-\d+|--)(?:=|$)")
_SUBCOMMAND = re.compile(r"[a-z][a-z-]*\d?")
_KEYWORDS = {"for", "while", "until", "if", "case", "function", "{", "[", "[["}


@dataclass
class _Command:
    """One program with its words."""

    names: list[str] = field(default_factory=list)  # the program, then its subcommands
    flags: list[tuple[str, Found | str | None]] = field(default_factory=list)
    operands: list[Found | str] = field(default_factory=list)  # text stays as it is, since the shell expands it
    redirects: list[tuple[str, Found | str | None]] = field(default_factory=list)
    prefix: list[str] = field(default_factory=list)  # sudo, and settings of the environment
    joint: str = ""

    def add(self, word: re.Match[str]) -> None:
        last = self.flags[-1] if self.flags else ("", "")
        only_operands = last[0] == "--"
        if self.redirects and self.redirects[-1][1] is None:
            self.redirects[-1] = self.redirects[-1][0], _literal(word, "file")
        elif not self.names:
            (self.prefix if word[0] == "sudo" or re.match(r"\w+=", word[0]) else self.names).append(word[0])
        elif not only_operands and (flag := _FLAG.match(word[0].strip("'\""))) and word[0].startswith(flag[0]):
            self._add_flag(word, flag)
        elif last[1] is None:
            self.flags[-1] = last[0], _literal(word, last[0])
        elif not only_operands and self._is_subcommand(word[0]):
            self.names.append(word[0])
        else:
            self.operands.append(_literal(word, "path" if only_operands else self.names[-1]))

    def _add_flag(self, word: re.Match[str], flag: re.Match[str]) -> None:
        program = self.names[0]
        if flag[0].endswith("="):
            self.flags.append((flag[1], _literal(word, flag[1], flag.end())))
            return
        is_bundle = program in programs.KNOWN and program != "find" and re.fullmatch(r"-[A-Za-z]+", flag[1])
        for name in [f"-{letter}" for letter in flag[1][1:]] if is_bundle else [flag[1]]:
            self.flags.append((name, None if programs.takes_value(program, name) else ""))

    def _is_subcommand(self, word: str) -> bool:
        if self.operands or self.names[0] in programs.PLAIN or not _SUBCOMMAND.fullmatch(word):
            return False
        if len(self.names) == 2:
            return programs.has_second_subcommand(self.names[0], self.names[1], word)
        return len(self.names) == 1

    @property
    def parts(self) -> list[Found | str]:
        """Its words in a fixed order. In `find` the order of flags matters."""
        flags = self.flags if self.names[0] == "find" else sorted(self.flags, key=lambda flag: flag[0])
        options = [part for pair in flags if pair[0] != "--" for part in pair]
        redirects = [part for pair in self.redirects for part in pair]
        return [part for part in (*self.prefix, *self.names, *options, *self.operands, *redirects, self.joint) if part]

    @property
    def writes(self) -> bool | None:
        if any(">" in sign and target not in ("", "/dev/null") for sign, target in self.redirects):
            return True
        flags = {flag: _text(value) for flag, value in self.flags}
        said = programs.writes(self.names, flags, list(map(_text, self.operands)))
        hidden = any(isinstance(part, str) and part.startswith(("$", '"$', "-")) for part in self.operands)
        return None if hidden and not said else said  # a variable or a quoted word may hold any flag

    @property
    def summary(self) -> str:
        return " ".join([*self.names, *sorted(flag for flag, value in self.flags if not value and flag != "--")])


def parse(argument_name: str, text: str) -> Parsed | None:
    if not _ARGUMENTS.intersection(words(argument_name)) or not (commands := _commands(text)):
        return None
    if commands[0].names[0] not in programs.KNOWN and not re.match(
        r"[a-z./][\w./-]* .*[-/|\d]|[\w./-]+(ctl|cli) ", text
    ):
        return None  # a `command` may as well be "turn on the lights"
    parts = [part for command in commands for part in command.parts]
    key = " ".join(part if isinstance(part, str) else "?" for part in parts)
    said = {command.writes for command in commands}
    telling = [command for command in commands if command.writes] or [c for c in commands if c.names != ["cd"]][:1]
    summary = ", ".join(dict.fromkeys(command.summary for command in telling or commands))
    found = [part for part in parts if isinstance(part, Found)]
    return cut("shell", text, found, key, summary, True if True in said else None if None in said else False)


def quote(value: Any, before: str) -> str:
    if (text := spelled(value)).startswith("-") and not before.endswith("="):
        raise ValueError("it would be read as a flag")
    return shlex.quote(text)


def _commands(text: str) -> list[_Command]:
    """None of a script with loops, subshells, comments or here-documents: quoting has other rules in those."""
    if re.search(r"`|\$\(", _INERT.sub(lambda quoted: quoted[1] or "", text)) or re.search(r"<<|\$'", text):
        return []
    commands = [_Command()]
    for token in _TOKEN.finditer(text):
        if token["other"] or token[0].startswith("#"):
            return []
        if token["word"]:
            commands[-1].add(token)
        elif token["redirect"]:
            commands[-1].redirects.append((token[0], "" if "&" in token[0] else None))
        elif commands[-1].names:
            commands[-1].joint = token[0].replace("\n", ";")
            commands.append(_Command())
    if commands[-1] == _Command() and commands.pop() and commands and commands[-1].joint == ";":
        commands[-1].joint = ""
    return commands if all(command.names and command.names[0] not in _KEYWORDS for command in commands) else []


def _literal(word: re.Match[str], name: str, skipped: int = 0) -> Found | str:
    written = word[0][skipped:]
    bare = _INERT.sub(lambda quoted: "$" * ("$" in (quoted[1] or "")) or "x", written)
    value = "".join(shlex.split(written))
    if re.search(r"[$*?\[]|^~|\{.*[,.].*\}", bare):
        return written
    if value == "/dev/null" or (value.startswith("-") and not skipped):
        return value
    return Found(word.start() + skipped, word.end(), value, name)


def _text(part: Found | str | None) -> str:
    return str(part.value) if isinstance(part, Found) else part or ""
