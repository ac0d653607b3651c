#include "classroom/roster/headings.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

#include "classroom/intake/names.hpp"
#include "support/text.hpp"

namespace spanlab::roster {
namespace {

constexpr auto spellings = std::to_array<std::pair<Heading, std::string_view>>({
    {Heading::id, " id identifier identifiant identificador identificativo studentid userid canvasuserid "},
    {Heading::number,
     " idnumber studentnumber studentno sid sisuserid sisid matrikelnummer matrikelnr matrikel "
     "matricule matricula matricola studentnummer numeroetudiant integrationid rosteridentifier "},
    {Heading::login,
     " login loginid sisloginid username user netid uid github githubusername anmeldename benutzername "},
    {Heading::email, " email emailaddress mail emailadresse adressedecourriel courriel direcciondecorreo correo "},
    {Heading::name,
     " name student fullname studentname vollstandigername nomcomplet nombrecompleto nomecompleto "
     "volledigenaam naam "},
    {Heading::last_name, " lastname last surname familyname nachname nom apellido apellidos cognome achternaam "},
    {Heading::first_name, " firstname first givenname vorname prenom nombre nome voornaam "},
    {Heading::group, " group team groupname gruppe groupe grupo gruppo groep "},
    {Heading::status, " status statut estado stato "},
    {Heading::grade, " grade bewertung note calificacion nota valutazione cijfer "},
    {Heading::maximum, " maximumgrade bestwertung notemaximale calificacionmaxima notamaxima votomassimo "},
    {Heading::scale, " scale skala bareme escala "},
});

template <class Test>
Place find_cell(const std::vector<std::string>& header, Test test) {
  const auto found = std::ranges::find_if(header, test);
  return found == header.end() ? std::nullopt : Place(found - header.begin());
}

/// Returns "Last modified " for "Last modified (grade)", and "" for a title without brackets.
std::string_view before_brackets(std::string_view title) {
  const std::size_t bracket = std::min(title.find('('), title.find("（"));
  return bracket == std::string::npos ? "" : title.substr(0, bracket);
}

/// Checks that every student has the same number in the column.
bool is_constant(const Roster& roster, std::size_t column) {
  const std::optional<double> first = number_in(roster.rows.front().cells[column]);
  return first && std::ranges::all_of(roster.rows, [&](const Row& row) {
           return participant_in(row.cells.front()).empty() || number_in(row.cells[column]) == first;
         });
}

}  // namespace

std::string letters_of(std::string_view text) {
  std::string letters = intake::folded(text);
  std::erase_if(letters, [](unsigned char letter) { return letter < 0x80 && std::isalnum(letter) == 0; });
  return letters;
}

Heading heading_of(std::string_view cell) {
  const std::string word = " " + letters_of(cell) + " ";
  for (const auto& [heading, words] : spellings) {
    if (mentions(words, word)) return heading;
  }
  return Heading::other;
}

std::size_t known_headings(const Row& row) {
  const auto known =
      std::ranges::count_if(row.cells, [](const std::string& cell) { return heading_of(cell) != Heading::other; });
  const bool is_worksheet_header = worksheet_columns({.header = row.cells}).submitted.has_value();
  return static_cast<std::size_t>(known) + (is_worksheet_header ? 2 : 0);
}

Place find_heading(const std::vector<std::string>& header, Heading heading) {
  return find_cell(header, [&](const std::string& cell) { return heading_of(cell) == heading; });
}

Place find_title(const std::vector<std::string>& header, std::string_view title) {
  return find_cell(header, [&](const std::string& cell) { return letters_of(cell) == letters_of(title); });
}

std::string cell_at(const Row& row, Place place) { return place ? std::string(trimmed(row.cells[*place])) : ""; }

std::string assignment_id_in(std::string_view title) {
  const std::size_t bracket = title.rfind('(');
  if (bracket == std::string::npos || !title.ends_with(')')) return {};
  const std::string_view id = title.substr(bracket + 1, title.size() - bracket - 2);
  return intake::all_digits(id) ? std::string(id) : "";
}

std::string participant_in(std::string_view cell) {
  cell = trimmed(cell);
  const std::size_t word_end = cell.find_last_not_of("0123456789");
  return word_end == std::string::npos ? "" : std::string(cell.substr(word_end + 1));
}

WorksheetColumns worksheet_columns(const Roster& roster) {
  const std::vector<std::string>& header = roster.header;
  WorksheetColumns columns{.grade = find_heading(header, Heading::grade),
                           .maximum = find_heading(header, Heading::maximum)};
  // In every language, the headings of the two times differ only in a word in brackets.
  for (std::size_t second = 1; second < header.size() && !columns.graded; ++second) {
    const std::string_view shared = before_brackets(header[second]);
    if (shared.empty() || !assignment_id_in(header[second]).empty()) continue;
    const Place first = find_cell(header, [&](const std::string& title) { return before_brackets(title) == shared; });
    if (first < second) std::tie(columns.submitted, columns.graded) = std::pair(first, second);
  }
  const auto is_of_grade = [&](const std::string& title) {
    return heading_of(title.substr(before_brackets(title).size())) == Heading::grade;
  };
  if (columns.submitted && is_of_grade(header[*columns.submitted])) std::swap(columns.submitted, columns.graded);
  if (!columns.graded) columns.graded = find_title(header, "Last modified (grade)");
  columns.comments = find_title(header, "Feedback comments");
  const bool is_english = find_title(header, "Identifier").has_value();
  if (!is_english && columns.graded && *columns.graded + 1 < header.size()) columns.comments = *columns.graded + 1;
  for (std::size_t at = columns.submitted.value_or(0); !columns.maximum && !roster.rows.empty() && at > 1; --at) {
    if (is_constant(roster, at - 1)) columns.maximum = at - 1;
  }
  if (!columns.grade && columns.maximum > 0U) columns.grade = *columns.maximum - 1;
  return columns;
}

const Row* points_possible(const Roster& roster) {
  const Place id = find_title(roster.header, "ID");
  const auto labelled = [&](const Row& row) { return letters_of(row.cells.front()) == "pointspossible"; };
  if (const auto found = std::ranges::find_if(roster.rows, labelled); found != roster.rows.end()) return &*found;
  for (const Row& row : roster.rows) {  // in another language, it is still the labelled row above the first student
    if (!cell_at(row, id).empty()) break;
    if (!cell_at(row, 0).empty() &&
        std::ranges::any_of(row.cells, [](const std::string& cell) { return number_in(cell).has_value(); })) {
      return &row;
    }
  }
  return nullptr;
}

Kind kind_of(const Roster& roster) {
  const std::vector<std::string>& header = roster.header;
  const auto has = [&](std::string_view title) { return find_title(header, title).has_value(); };
  const bool has_assignment =
      std::ranges::any_of(header, [](const std::string& title) { return !assignment_id_in(title).empty(); });
  if (has("ID") && (has("Student") || has("LastName")) &&
      (has("SIS Login ID") || has("SIS User ID") || has_assignment)) {
    return Kind::canvas;
  }
  const WorksheetColumns columns = worksheet_columns(roster);
  const Place id = find_heading(header, Heading::id).value_or(0);
  const auto has_participant = [&](const Row& row) { return !participant_in(cell_at(row, id)).empty(); };
  const bool has_worksheet_columns = columns.graded || (has("Identifier") && columns.grade);
  return has_worksheet_columns && std::ranges::any_of(roster.rows, has_participant) ? Kind::moodle : Kind::plain;
}

}  // namespace spanlab::roster
