#include "parts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "course/material/generated_parts.hpp"
#include "course/material/variant.hpp"
#include "networks.hpp"
#include "tables.hpp"
#include "testing/program.hpp"

namespace spanlab::lectures {
namespace {

namespace kit = cli::testing;

/// Top-level definitions are the stretches between empty lines that are followed by an unindented one.
Words definitions_in(const std::string& source) {
  Words definitions;
  for (const std::string& paragraph : split(source, "\n\n")) {
    if (paragraph.starts_with(' ')) {
      definitions.back() += "\n\n" + paragraph;
    } else {
      definitions.push_back(paragraph);
    }
  }
  return definitions;
}

bool defines(const std::string& definition, const std::string& name) {
  return std::ranges::any_of(split(definition, "\n"), [&](const std::string& line) {
    const std::string head = split(line, "{").front();
    return !line.starts_with(' ') && !line.starts_with("//") &&
           (contains(head, " " + name + "(") || head == "struct " + name + " ");
  });
}

std::string code(const Words& request) {
  return listing(checkout() / "lectures" / request.at(1), {request.begin() + 2, request.end()});
}

struct Run {
  std::string command;
  Words paragraphs;  ///< the program's output, a table for each kernel, the findings, and the verdict
  bool passed = false;
};

Run run_example(const std::string& file, const Words& arguments) {
  Words command{"run", "lectures/" + file};
  if (!arguments.empty()) command.emplace_back("--");
  command.insert(command.end(), arguments.begin(), arguments.end());
  const process::Exit exit = kit::run_spanlab(command, checkout());
  if (exit.code > 1 || contains(exit.output, " [compile]\n")) throw std::runtime_error(exit.output + exit.errors);
  // If the program printed nothing, the report's empty first line makes an empty paragraph.
  return {joined(command, " "), split((exit.output.starts_with('\n') ? "\n" : "") + exit.output, "\n\n"),
          exit.succeeded()};
}

std::string run(const Words& request) {
  Run result = run_example(request.at(1), {request.begin() + 2, request.end()});
  std::erase_if(result.paragraphs, [](const std::string& it) { return it.empty() || it.starts_with("kernel "); });
  return fmt::format("```text\n$ ./spanlab {}\n{}```\n", result.command, joined(result.paragraphs, "\n\n"));
}

std::string counts(const Words& request) {
  const Words measures = split(request.at(2), ",");
  const Run result = run_example(request[1], {request.begin() + 3, request.end()});
  if (!result.passed) throw std::runtime_error(joined(result.paragraphs, "\n\n"));
  std::string table = fmt::format("| kernel | `{}` |\n| --- |", joined(measures, "` | `"));
  for (std::size_t column = 0; column < measures.size(); ++column) table += " ---: |";
  for (const std::string& paragraph : result.paragraphs) {
    if (!paragraph.starts_with("kernel ")) continue;
    const std::string signature = replaced(split(paragraph, "(").front(), "void ", "");
    table += fmt::format("\n| `{}` |", replaced(signature, "kernel ", ""));
    const Words cells = words_of(split(paragraph.substr(paragraph.find('\n')), "\n  line ").front());
    for (const std::string& measure : measures) {
      const auto name = std::ranges::find(cells, measure);
      table += fmt::format(" {} |", name == cells.end() ? "0" : *(name + 1));  // a count of zero is not printed
    }
  }
  return fmt::format("{}\n\n*Counted by `./spanlab {}`.*\n", table, result.command);
}

std::string finding(const Words& request) {
  const material::Variant variant = material::read_variant(checkout() / "solutions" / request.at(1));
  const kit::Desk desk;
  desk.write(variant.task_id, variant.text);
  Words arguments{variant.task_id};
  arguments.insert(arguments.end(), request.begin() + 2, request.end());
  const process::Exit exit = desk.check(arguments);
  const Words paragraphs = split(exit.output, "\n\n");
  const auto first = std::ranges::find_if(paragraphs, [](const std::string& it) { return contains(it, ": error: "); });
  if (first == paragraphs.end()) throw std::runtime_error("no finding in: " + exit.output + exit.errors);
  Words lines = split(*first, "\n");
  // A line of a variant is nearly a line of a solution.
  const std::string file = split(variant.task_id, "/").back() + ".cuh:";
  std::erase_if(lines, [&](const std::string& line) {
    return line.starts_with(' ') && (contains(line, file) || contains(line, "Run it alone"));
  });
  lines.front() = replaced(lines.front(), "mine/", "assignments/");
  return fmt::format("```text\n{}\n```\n", joined(lines, "\n"));
}

std::string table(const Words& request) {
  const auto found = std::ranges::find(measured_tables(), request.at(1), &Table::name);
  if (found == measured_tables().end()) throw std::runtime_error("tables.toml has no " + request[1]);
  return to_markdown(*found);
}

/// Returns a command and what it printed on a real GPU.
std::string transcript(const Words& request) {
  const std::string heading = request.at(1) + "\n";
  for (const char* file : {"h200_transcripts.txt", "h100_transcripts.txt"}) {
    for (const std::string& text : split(read_file(checkout() / "lectures/recorded" / file), "\n# transcript ")) {
      if (text.starts_with(heading)) return fmt::format("```text\n{}```\n", text.substr(heading.size()));
    }
  }
  throw std::runtime_error("lectures/recorded has no transcript " + request[1]);
}

std::string networks(const Words& request) {
  const auto lanes = static_cast<unsigned>(std::stoul(request.at(1)));
  std::string text = fmt::format("| {} lanes | size | depth | size + depth | SIMD steps | lane use |\n", lanes);
  text += "| --- | ---: | ---: | ---: | ---: | ---: |\n";
  for (std::size_t i = 2; i < request.size(); ++i) {
    const Network network = network_named(request[i], lanes);
    const std::size_t size = size_of(network);
    const unsigned depth = depth_of(network, lanes);
    text += fmt::format("| {} | {} | {} | {} | {} | {:.0f}% |\n", request[i], size, depth, size + depth, network.size(),
                        100.0 * static_cast<double>(size) / static_cast<double>(lanes * network.size()));
  }
  return text;
}

std::string tasks(const Words& request) {
  std::string text;
  for (const bool core : {true, false}) {
    Words links;
    double hours = 0;
    for (const auto [assignment, task] : kit::kit_course().select({request.begin() + 1, request.end()})) {
      if (task->core != core) continue;
      links.push_back(fmt::format("[`{}`](../assignments/{}/{})", task->id(), assignment->name, task->file_name()));
      hours += task->hours;
    }
    if (links.empty()) continue;
    text += fmt::format("- **{}, about {:g} hours:** {}\n", core ? "Core" : "Extensions", hours, joined(links, ", "));
  }
  return text;
}

std::string hours(const Words& request) {
  struct Hours {
    std::string assignment;
    double core = 0;
    double extensions = 0;
  };
  std::vector<Hours> rows;
  Hours all{"all"};
  for (const auto [assignment, task] : kit::kit_course().select({request.begin() + 1, request.end()})) {
    const std::string link = fmt::format("[{}](../assignments/{}/README.md)", assignment->title, assignment->name);
    if (rows.empty() || rows.back().assignment != link) rows.push_back({link});
    for (Hours* sum : {&rows.back(), &all}) (task->core ? sum->core : sum->extensions) += task->hours;
  }
  rows.push_back(all);
  std::string text = "| assignment | core, hours | extensions, hours |\n| --- | ---: | ---: |\n";
  for (const Hours& row : rows) text += fmt::format("| {} | {:g} | {:g} |\n", row.assignment, row.core, row.extensions);
  return text;
}

}  // namespace

std::string refreshed_page(const std::string& page, const std::string& way_to_lectures) {
  static const std::map<std::string, std::string (*)(const Words&)> makers{
      {"code", code},         {"run", run},     {"counts", counts}, {"finding", finding},      {"table", table},
      {"networks", networks}, {"tasks", tasks}, {"hours", hours},   {"transcript", transcript}};
  return material::with_fresh_parts(page, [&](const std::string& request) {
    const Words words = words_of(request);
    if (!makers.contains(words.at(0))) throw std::runtime_error(fmt::format("the notes cannot generate `{}`", request));
    return replaced(makers.at(words[0])(words), "](../", "](" + way_to_lectures + "../");
  });
}

std::string listing(const std::filesystem::path& file, const Words& names) {
  const std::string source = read_file(file);
  const Words definitions = definitions_in(source);
  Words chosen;
  for (const std::string& name : names) {
    const auto found = std::ranges::find_if(definitions, [&](const auto& it) { return defines(it, name); });
    if (found == definitions.end()) throw std::runtime_error(fmt::format("{} defines no {}", file.string(), name));
    chosen.push_back(*found);
  }
  return fmt::format("```cpp\n{}```\n", chosen.empty() ? source : joined(chosen, "\n\n") + "\n");
}

}  // namespace spanlab::lectures
