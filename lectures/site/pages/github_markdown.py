"""A Sphinx extension for what GitHub does and MyST does not: its anchors and its ways to write a formula."""

from __future__ import annotations

import re
from collections import Counter

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.writers.html5 import HTML5Translator


def add_anchors(_app: Sphinx, page: nodes.document) -> None:
    """Gives each heading the anchor that it has on GitHub too, so that the slides' links arrive."""
    uses: Counter[str] = Counter()
    for section in sections_of(page):
        name = re.sub(r"[^\w\- ]", "", section[0].astext().lower()).replace(" ", "-")
        anchor = f"{name}-{uses[name]}" if uses[name] else name
        uses[name] += 1
        if anchor not in page.ids:
            section["ids"].append(anchor)


def sections_of(parent: nodes.Element) -> list[nodes.section]:
    """Returns the sections at every depth, in the order of the page."""
    children = [child for child in parent.children if isinstance(child, nodes.section)]
    return [section for child in children for section in [child, *sections_of(child)]]


def read_formulas(_app: Sphinx, parent: nodes.Element) -> None:
    """Reads a fenced block of the language `math`, and a formula between $` and `$."""
    for index, child in enumerate(parent.children):
        if isinstance(child, nodes.literal_block) and child.get("language") == "math":
            parent[index] = nodes.math_block("", child.astext(), nowrap=False, number=None)
        elif isinstance(child, nodes.math):
            parent[index] = nodes.math("", child.astext().strip("`"))
        elif isinstance(child, nodes.Element):
            read_formulas(_app, child)


def open_formula(writer: HTML5Translator, formula: nodes.Element) -> None:
    """Writes the TeX as it is, for typeset.js. Sphinx's own renderer would load MathJax from the network."""
    kind = "display" if isinstance(formula, nodes.math_block) else "inline"
    writer.body.append(f'<span class="math {kind}">')


def close_formula(writer: HTML5Translator, _formula: nodes.Element) -> None:
    writer.body.append("</span>")


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", add_anchors)
    app.connect("doctree-read", read_formulas)
    app.add_html_math_renderer("katex", (open_formula, close_formula), (open_formula, close_formula))
