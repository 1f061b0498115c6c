"""The manual's pages, read as a Markdown renderer reads them."""

import re
from collections import Counter
from functools import cached_property
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).resolve().parents[3]
PATHS = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("roles/*/README.md")])


def name_of(path):
    return str(path.relative_to(ROOT))


class Page:
    def __init__(self, path):
        self._tokens = MarkdownIt("commonmark").enable("table").parse(path.read_text())

    @cached_property
    def anchors(self):
        """GitHub's: one for each heading, where a repeated one gets a number, and those written as HTML."""
        seen, anchors = Counter(), set()
        for opening, heading in zip(self._tokens, self._tokens[1:]):
            if opening.type == "heading_open":
                text = "".join(part.content for part in heading.children if part.type in ("text", "code_inline"))
                anchor = re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-")
                anchors.add(f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor)
                seen[anchor] += 1
        return anchors | {name for token in self._all_tokens() for name in _html_attributes(token, "id|name")}

    def links(self):
        for token in self._all_tokens():
            if token.type in ("link_open", "image"):
                yield token.attrGet("href") or token.attrGet("src") or ""
            yield from _html_attributes(token, "href|src")

    def code_blocks(self, *languages):
        """Each one's line number and text."""
        for token in self._tokens:
            if token.type == "fence" and token.info.strip().partition(" ")[0] in languages:
                yield token.map[0] + 1, token.content

    def _all_tokens(self):
        for token in self._tokens:
            yield token
            yield from token.children or ()


def _html_attributes(token, names):
    is_html = token.type in ("html_block", "html_inline")
    return re.findall(rf'\s(?:{names})="([^"]*)"', token.content) if is_html else []
