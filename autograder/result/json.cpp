#include "result/json.hpp"

#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <stdexcept>

namespace spanlab::result {
namespace {

using Json = nlohmann::ordered_json;
constexpr int result_format = 1;

// Each struct's fields are listed once. `field` is a Writer or a Reader.

void fields(auto& field, Location& it) {
  field("file", it.file)("line", it.line)("role", it.role)("source", it.source);
}

void fields(auto& field, Finding& it) {
  field("kind", it.kind)("severity", it.severity)("case", it.case_name)("message", it.message);
  field("locations", it.locations)("details", it.details)("advice", it.advice)("command", it.command);
  field.cause(it.cause, it.kind == Kind::unsupported);
}

void fields(auto& field, observers::Counts& it) {
  for (const observers::Measure& measure : observers::measures()) field(measure.name, it.*measure.field);
}

void fields(auto& field, Cost& it) {
  field("case", it.case_name)("input", it.input)("operator", it.op)("n", it.n)("variables", it.variables);
  field("useful", it.useful);
  fields(field, it.counts);
}

void fields(auto& field, Promise::Row& it) {
  field("case", it.case_name)("n", it.n)("counted", it.counted)("promised", it.promised)("kept", it.kept);
}

void fields(auto& field, Promise& it) {
  field("bound", it.bound)("rows", it.rows)("clause", it.clause)("points", it.points);
}
void fields(auto& field, PeerTime& it) { field("name", it.name)("us", it.us); }

void fields(auto& field, Term& it) { field("name", it.name)("us", it.us); }

void fields(auto& field, Prediction& it) {
  field("brent_us", it.brent_us)("queued_us", it.queued_us)("machine_us", it.machine_us)("terms", it.terms);
  field("binds", it.binds)("advice", it.advice)("extrapolated", it.extrapolated)("growth", it.growth);
  field("counted_up_to", it.counted_up_to)("floor_us", it.floor_us)("counts", it.counts);
  field("variables", it.variables)("low_us", it.low_us)("high_us", it.high_us);
  field("floor_operations", it.floor_operations)("from_blocks", it.from_blocks);
}

void fields(auto& field, Roofs& it) {
  field("gflop_per_s", it.gflop_per_s)("memory_gb_per_s", it.memory_gb_per_s);
  field("l2_gb_per_s", it.l2_gb_per_s)("l1_gb_per_s", it.l1_gb_per_s);
}

void fields(auto& field, RecordedTime& it) {
  field("gpu", it.gpu)("us", it.us)("floor_us", it.floor_us)("peers", it.peers);
}

void fields(auto& field, Clause& it) { field("bound", it.bound)("promised", it.promised)("counted", it.counted); }

void fields(auto& field, Timing& it) {
  field("case", it.case_name)("input", it.input)("type", it.type)("n", it.n);
  field("predicted_us", it.predicted_us)("measured_us", it.measured_us)("spread", it.spread);
  field("floor_us", it.floor_us)("peers", it.peers)("held", it.held)("note", it.note);
  field("prediction", it.prediction)("no_prediction", it.no_prediction)("reference", it.reference);
  field("clauses", it.clauses);
}

void fields(auto& field, LineCost& it) {
  field("line", it.line)("warp_instructions", it.warp_instructions)("sectors", it.sectors);
  field("bank_conflicts", it.bank_conflicts)("contention", it.contention)("work", it.work);
}

void fields(auto& field, PlacedCost& it) {
  field("file", it.location.file);
  fields(field, it.cost);
}

void fields(auto& field, LineCosts& it) { field("case", it.case_name)("lines", it.lines); }

void fields(auto& field, Figure& it) { field("name", it.name)("case", it.case_name)("text", it.text)("svg", it.svg); }
void fields(auto& field, Points& it) {
  field("correct", it.correct)("contract", it.contract)("speed", it.speed);
  field("speed_is_predicted", it.speed_is_predicted);
}

void fields(auto& field, MaxPoints& it) { field("correct", it.correct)("contract", it.contract)("speed", it.speed); }

void fields(auto& field, TaskResult& it) {
  field("id", it.id)("status", it.status).derived("score", it.score()).derived("max_score", it.max_score());
  field("points", it.points)("max_points", it.max_points)("source_hash", it.source_hash);
  field("cases", it.cases)("cases_passed", it.cases_passed)("findings", it.findings)("contract", it.contract);
  field("costs", it.costs)("timings", it.timings)("figures", it.figures)("output", it.output);
  field("source", it.source)("by_line", it.by_line)("promised", it.promised)("path", it.path);
  field("trace", it.trace)("dimensions", it.dimensions);
  it.attempted = it.status != Status::not_attempted;
}

void fields(auto& field, Answer& it) {
  field("id", it.id)("status", it.status).derived("score", it.score())("max_score", it.points);
  field("question", it.question)("given", it.given)("message", it.message)("withheld", it.is_withheld);
  field.cause(it.cause, it.status == Status::needs_review);
}

void fields(auto& field, Standing& it) {
  field("variant", it.variant)("clock_us", it.clock_us);
  field("brent_us", it.brent_us)("queued_us", it.queued_us)("machine_us", it.machine_us);
}

void fields(auto& field, Contest& it) {
  field("case", it.case_name)("input", it.input)("n", it.n)("standings", it.standings);
}

void fields(auto& field, Agreement& it) {
  field("model", it.model)("pairs", it.pairs)("right", it.right)("worst_miss", it.worst_miss);
}

void fields(auto& field, Crossover& it) {
  field("by", it.by)("along", it.along)("from_case", it.from_case)("to_case", it.to_case);
  field("from_winner", it.from_winner)("to_winner", it.to_winner)("n", it.n);
}

void fields(auto& field, Comparison& it) {
  field("id", it.id)("title", it.title)("variants", it.variants)("clock", it.clock)("clock_gpu", it.clock_gpu);
  field("verdict", it.verdict)("note", it.note)("models", it.models)("crossovers", it.crossovers);
  field("contests", it.contests);
}

void fields(auto& field, Result& it) {
  field.derived("format", result_format).derived("score", it.score()).derived("max_score", it.max_score());
  field("seed", it.seed)("kit_version", it.kit_version)("compiler", it.compiler)("profile", it.profile)("gpu", it.gpu);
  field("profile_gpu", it.profile_gpu)("sandbox", it.sandbox)("only_case", it.only_case);
  field("tasks", it.tasks)("answers", it.answers)("comparisons", it.comparisons)("roofs", it.roofs);
}

template <class T>
constexpr bool is_optional = requires(T value) { value.has_value(); };
template <class T>
constexpr bool is_list = requires(T value) { value.emplace_back(); };
template <class T>
constexpr bool is_plain = std::is_constructible_v<Json, T>;

struct Writer {
  Json object = Json::object();

  template <class T>
  Writer& operator()(std::string_view key, T& value) {
    object[std::string(key)] = written(value);
    return *this;
  }
  template <class T>
  Writer& derived(std::string_view key, T value) {
    return (*this)(key, value);
  }

  /// Writes only the causes that the reader cannot infer. It assumes `kit` for an undecided item, and else `code`.
  void cause(Cause& value, bool /*is_undecided*/) {
    if (value == Cause::machine || value == Cause::upload) (*this)("cause", value);
  }

  /// Whole numbers are written without a fraction: a score is 2, not 2.0.
  static Json written(double& value) {
    constexpr double exact_limit = 0x1p53;
    const bool whole = value == std::floor(value) && std::abs(value) < exact_limit;
    return whole ? Json(static_cast<std::int64_t>(value)) : Json(value);
  }

  template <class T>
  static Json written(T& value) {
    if constexpr (std::is_enum_v<T>) {
      return std::string(name_of(value));
    } else if constexpr (is_optional<T>) {
      return value ? written(*value) : Json();
    } else if constexpr (is_list<T>) {
      Json list = Json::array();
      for (auto& element : value) list.push_back(written(element));
      return list;
    } else if constexpr (is_plain<T>) {
      return value;
    } else {
      Writer inner;
      fields(inner, value);
      return std::move(inner.object);
    }
  }
};

std::string text_of(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"; }

template <class Enum>
Enum known(const std::optional<Enum>& value, const Json& json) {
  if (!value) throw std::invalid_argument(fmt::format("a result cannot hold the value {}", json.dump()));
  return *value;
}

/// Returns the error without the library's own prefix, such as "[json.exception.type_error.302]".
std::invalid_argument malformed(std::string_view what, const Json::exception& error) {
  const std::string_view message = error.what();
  return std::invalid_argument(fmt::format("malformed {}:{}", what, message.substr(message.find(']') + 1)));
}

/// A field that is missing keeps its default.
struct Reader {
  const Json* object = nullptr;

  template <class T>
  Reader& operator()(std::string_view key, T& value) {
    try {
      if (const auto found = object->find(std::string(key)); found != object->end()) read(*found, value);
    } catch (const Json::type_error& error) {
      throw malformed(key, error);
    }
    return *this;
  }
  template <class T>
  Reader& derived(std::string_view, const T&) {
    return *this;
  }

  void cause(Cause& value, bool is_undecided) {
    value = is_undecided ? Cause::kit : Cause::code;
    (*this)("cause", value);
  }

  static void read(const Json& json, Cause& value) { value = known(cause_named(json.get<std::string>()), json); }
  static void read(const Json& json, Status& value) { value = known(status_named(json.get<std::string>()), json); }
  static void read(const Json& json, Kind& value) {
    value = known(observers::kind_named(json.get<std::string>()), json);
  }
  static void read(const Json& json, Severity& value) {
    value = known(observers::severity_named(json.get<std::string>()), json);
  }
  /// JSON has no infinity, and writes null for it.
  static void read(const Json& json, double& value) { value = json.is_null() ? HUGE_VAL : json.get<double>(); }

  template <class T>
  static void read(const Json& json, T& value) {
    if constexpr (is_optional<T>) {
      if (!json.is_null()) read(json, value.emplace());
    } else if constexpr (is_list<T>) {
      for (const Json& element : json.get_ref<const Json::array_t&>()) read(element, value.emplace_back());
    } else if constexpr (is_plain<T>) {
      json.get_to(value);
    } else {
      if (!json.is_object()) throw std::invalid_argument(fmt::format("expected an object, not {}", json.type_name()));
      Reader inner{&json};
      fields(inner, value);
    }
  }
};

}  // namespace

std::string to_json(const Result& result) {
  Result copy = result;  // fields() is also used for reading, so it cannot take a const
  return text_of(Writer::written(copy));
}

std::string to_json(ProgramRun run) {
  const auto plain = [](const observers::Counts& counts) {
    Json json;
    for (const observers::Measure& it : observers::plain_measures()) json[std::string(it.name)] = counts.*it.field;
    return json;
  };
  Writer field;
  field.derived("format", result_format)("status", run.status)("exit_status", run.exit_status)("seed", run.seed);
  field("checks", run.checks)("findings", run.findings);
  for (Json& finding : field.object["findings"]) {
    finding.erase("case");
    finding.erase("command");
  }
  Json& kernels = field.object["kernels"] = Json::array();
  for (KernelCost& it : run.kernels) {
    kernels.push_back({{"name", it.name},
                       {"location", Writer::written(it.location)},
                       {"counts", plain(it.counts)},
                       {"lines", Writer::written(it.lines)}});
  }
  field.object["total"] = plain(run.total);
  return text_of(field.object);
}

Result from_json(std::string_view text) {
  try {
    const Json json = Json::parse(text);
    if (!json.is_object() || json.value("format", 0) != result_format) {
      throw std::invalid_argument(fmt::format("this is no result of format {}", result_format));
    }
    Result result;
    Reader::read(json, result);
    for (std::size_t i = 0; i < result.tasks.size(); ++i) {
      const Json& task = json["tasks"][i];  // a task may give only its max_score
      if (!task.contains("max_points")) result.tasks[i].max_points.correct = task.value("max_score", 0.0);
    }
    return result;
  } catch (const Json::exception& error) {
    throw malformed("result", error);
  }
}

}  // namespace spanlab::result
