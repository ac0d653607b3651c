"""A Sphinx extension that writes _static/search_index.js, with an entry for each section and each C++ name.

It replaces Sphinx's own index. That one ranks whole pages, and its excerpts need a server.
"""

from __future__ import annotations

import json
import re
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Iterator
from xml.etree import ElementTree

from docutils import nodes
from github_markdown import sections_of
from sphinx.application import Sphinx

FORMULA_MARK = "\ufffc"


@dataclass
class Entry:
    """search.js reads these fields, and globals.d.ts describes them."""

    address: str
    page: str
    heading: str
    text: str = ""
    formulas: list[str] = field(default_factory=list)
    defined: list[str] = field(default_factory=list)
    listed: list[str] = field(default_factory=list)


def add_text(entry: Entry, node: nodes.Node, starts_parent: bool = False) -> None:
    if isinstance(node, nodes.Text):
        entry.text += node.astext()
    elif isinstance(node, (nodes.math, nodes.math_block)):
        entry.text += f" {FORMULA_MARK} " if isinstance(node, nodes.math_block) else FORMULA_MARK
        entry.formulas.append(node.astext())
    elif isinstance(node, nodes.Element) and not isinstance(node, (nodes.section, nodes.raw, nodes.image)):
        if isinstance(node, nodes.strong):
            (entry.listed if starts_parent else entry.defined).append(node.astext())
        elif isinstance(node, nodes.entry) and starts_parent:
            entry.listed.append(node.astext())
        children = [child for child in node.children if child.astext()]
        for child in children:
            add_text(entry, child, child is children[0])
        if isinstance(node, nodes.entry):
            entry.text += "· "
        elif not isinstance(node, nodes.Inline):
            entry.text += " "


def section_entries(app: Sphinx) -> Iterator[Entry]:
    """Yields the sections of the pages in the menu, in its order."""
    root = app.config.root_doc
    for name in [*app.env.toctree_includes[root], root]:
        for section in sections_of(app.env.get_doctree(name)):
            address = f"{app.builder.get_target_uri(name)}#{section['ids'][0]}"
            entry = Entry(address, app.env.titles[name].astext(), section[0].astext())
            for child in section.children[1:]:
                add_text(entry, child)
            entry.text = re.sub(r"\s+", " ", entry.text).strip()
            yield entry


def reference_entries(tag_file: Path) -> Iterator[Entry]:
    """Yields each class and namespace that Doxygen found. Its text lists its members."""
    for compound in ElementTree.parse(tag_file).iter("compound"):
        if compound.get("kind") not in ("class", "struct", "namespace"):
            continue
        members = sorted({member.findtext("name", "") for member in compound.iter("member")})
        file = Path(compound.findtext("filename", "")).with_suffix(".html")
        yield Entry(f"reference/{file}", "Reference", compound.findtext("name", ""), ", ".join(members))


def write_index(app: Sphinx, error: Exception | None) -> None:
    if error:
        return
    entries = [*section_entries(app), *reference_entries(Path(app.srcdir).parent / "reference/tags.xml")]
    text = json.dumps([asdict(entry) for entry in entries], ensure_ascii=False)
    (Path(app.outdir) / "_static/search_index.js").write_text(f"const searchIndex = {text};\n", encoding="utf-8")


def setup(app: Sphinx) -> None:
    app.connect("builder-inited", lambda app: setattr(app.builder, "search", False))
    app.connect("build-finished", write_index)
