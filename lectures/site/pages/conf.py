"""Sphinx's settings. `spanlab lectures` runs it in a folder that holds these files and the course's pages."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))

project = "spanlab"
extensions = ["myst_parser", "sphinx_rtd_theme", "github_markdown", "search_index"]

# The pages are written for GitHub, so they are read by its rules.
myst_enable_extensions = ["dollarmath"]
myst_dmath_allow_space = False  # "$5 or $6" is no formula
myst_dmath_double_inline = True
myst_heading_anchors = 6
smartquotes = False
highlight_language = "text"
suppress_warnings = ["myst.header", "misc.highlighting_failure"]

html_theme = "sphinx_rtd_theme"
html_theme_options = {"navigation_depth": 2, "sticky_navigation": False}
html_title = project
html_math_renderer = "katex"
html_static_path = ["static"]
html_css_files = ["katex/katex.min.css", "site.css"]
html_js_files = [(name, {"defer": "defer"}) for name in ["katex/katex.min.js", "typeset.js", "site.js", "search.js"]]
html_copy_source = False
html_show_copyright = False
html_use_index = False
