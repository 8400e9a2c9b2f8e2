"""Runs the manual's examples as a reader would, in the folder that `trodden demo` leaves, and follows its links.

Each page starts from a fresh demo, and its examples run in order: the `bash` ones, and the `python` ones that import
something. A page's Python examples share their variables.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

import trodden

ROOT = Path(__file__).parents[2]
PAGES = [str(path.relative_to(ROOT)) for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md")))]
SET_UP = re.compile(r"^\s*(?:make\b|git clone\b|(?:\S+ )*?(?:pip|pipx|uv tool|playwright) install\b).*$", re.MULTILINE)


def tokens(path):
    return MarkdownIt().enable("table").parse(path.read_text(encoding="utf-8"))


def examples(page):
    """Each as Python, on the lines that it has in the page."""
    for fence in (token for token in tokens(ROOT / page) if token.type == "fence"):
        if fence.info == "bash" and (script := SET_UP.sub("", fence.content)).strip():
            yield "\n" * fence.map[0] + f"__import__('subprocess').run(['bash', '-exc', {script!r}], check=True)"
        elif fence.info == "python" and re.search(r"^(import|from) ", fence.content, re.MULTILINE):
            yield "\n" * (fence.map[0] + 1) + fence.content


def anchors(path):
    found = tokens(path)
    titles = (found[at + 1].content for at, token in enumerate(found) if token.type == "heading_open")
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


def run(folder, *command):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    finished = subprocess.run(command, cwd=folder, env=os.environ | {"PATH": path}, timeout=600, **options)
    assert finished.returncode == 0, finished.stdout[-4000:]


@pytest.fixture
def folder(demo):
    shutil.rmtree(demo.made_at, ignore_errors=True)
    return shutil.copytree(demo.folder, demo.made_at)


def test_other_commands_follow_on_in_the_demos_folder(folder, cli, monkeypatch):
    monkeypatch.chdir(folder)
    assert "callable" in {workflow["level"] for workflow in cli("ls", "--json").json}
    assert not any(stage["computed"] for stage in cli("run", "--json").json["stages"].values())
    assert cli("demo", "--json").json["demo"]["status"] == "done"


@pytest.mark.parametrize("page", [page for page in PAGES if any(examples(page))])
def test_the_examples_run(page, folder):
    script = f"for example in {list(examples(page))!r}: exec(compile(example, {str(ROOT / page)!r}, 'exec'))"
    run(folder, sys.executable, "-c", script)


@pytest.mark.parametrize("page", PAGES)
def test_relative_links_lead_somewhere(page):
    inline = (child for token in tokens(ROOT / page) for child in token.children or ())
    links = [urlsplit(unquote(link)) for child in inline if (link := child.attrs.get("href") or child.attrs.get("src"))]
    for link in (link for link in links if not link.scheme):
        target = (ROOT / page).parent / link.path if link.path else ROOT / page
        assert target.exists(), link.geturl()
        assert not link.fragment or target.suffix != ".md" or link.fragment in anchors(target), link.geturl()


def test_the_api_page_has_every_public_name():
    text = (ROOT / "docs/api.md").read_text(encoding="utf-8")
    members = [name for name in vars(trodden.Memory) if not name.startswith("_")]
    assert [name for name in (*trodden.__all__, *members) if not re.search(rf"[`.]{name}\b", text)] == []
