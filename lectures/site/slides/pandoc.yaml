# How pandoc turns lectures/slides/NN-name.md into a deck. Its DZSlides writer makes a <section> of each slide.
# The extensions that are off would take `2^10`, `@` and `\` in prose for markup, or a figure's alt text for a caption.
from: markdown-implicit_figures-superscript-subscript-citations-raw_tex-yaml_metadata_block+lists_without_preceding_blankline
to: dzslides
slide-level: 2
standalone: true
template: deck.html
html-math-method:
  method: katex
columns: 10000 # pandoc fixes the column widths of any table with a longer line
