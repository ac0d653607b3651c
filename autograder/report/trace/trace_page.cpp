#include "report/trace/trace_page.hpp"

#include <fmt/core.h>

#include "support/text.hpp"
#include "trace_files.hpp"

namespace spanlab::report {

Html trace_viewer(std::string_view data) {
  // Only a `<` could end the element early, and JSON has another way to write it.
  const Html json = Html::trusted(with_replaced(data, {{"<", "\\u003c"}}));
  return element("style", Html::trusted(std::string(trace_files::style))) +
         element("div", {{"class", "trace"}},
                 element("script", {{"type", "application/json"}}, json) +
                     element("noscript", "The trace needs JavaScript."));
}

std::string trace_script() { return fmt::format("(() => {{\n'use strict';\n{}}})();", trace_files::script); }

std::string render_trace_page(std::string_view title, std::string_view data) {
  const Html header = element("header", element("h1", element("span", {{"class", "faint"}}, "Trace of ") + title));
  return html_page(fmt::format("{}: spanlab trace", title),
                   element("div", {{"class", "trace-page"}}, header + trace_viewer(data)), trace_script());
}

}  // namespace spanlab::report
