#include "ptx/dwarf.hpp"

#include <algorithm>
#include <map>

#include "ptx/dwarf_section.hpp"

namespace spanlab::ptx::dwarf {
namespace {

enum class Attribute : std::uint16_t {
  location = 0x02,
  name = 0x03,
  byte_size = 0x0b,
  bit_offset = 0x0c,
  bit_size = 0x0d,
  code_begin = 0x11,
  code_end = 0x12,
  constant = 0x1c,
  upper_bound = 0x2f,
  abstract_origin = 0x31,
  address_class = 0x33,
  count = 0x37,
  member_location = 0x38,
  file = 0x3a,
  line = 0x3b,
  encoding = 0x3e,
  specification = 0x47,
  type = 0x49,
  call_file = 0x58,
  call_line = 0x59,
  linkage_name = 0x6e,
  mips_linkage_name = 0x2007,
};

// clang-format off
enum class Form : std::uint16_t {
  address = 0x01, block2 = 0x03, block4 = 0x04, data2 = 0x05, data4 = 0x06, data8 = 0x07, string = 0x08, block = 0x09,
  block1 = 0x0a, data1 = 0x0b, flag = 0x0c, signed_data = 0x0d, string_offset = 0x0e, unsigned_data = 0x0f,
  section_reference = 0x10, reference4 = 0x13, section_offset = 0x17, expression = 0x18, flag_present = 0x19,
};
// clang-format on

enum class Operation : std::uint8_t {
  address = 0x03,
  unsigned_constant = 0x10,
  signed_constant = 0x11,
  add_constant = 0x23,
  named_register = 0x90,
  is_the_value = 0x9f,
};

/// The address class that NVIDIA gives to shared memory.
constexpr std::uint64_t shared_class = 8;

/// Reads an expression up to `end`. One that Location cannot hold is left unknown.
Location read_location(Section& section, std::size_t end) {
  Location location;
  while (section.place() < end) {
    switch (static_cast<Operation>(section.fixed(1))) {
      case Operation::address:
        location.symbol = section.symbol();
        section.skip(address_bytes);
        break;
      case Operation::add_constant: location.offset += section.varying(); break;
      case Operation::unsigned_constant: location.constant = section.varying(); break;
      case Operation::signed_constant: location.constant = section.signed_varying(); break;
      case Operation::is_the_value: break;
      case Operation::named_register:
        // The number of a PTX register spells its name, with the last letter in the lowest byte.
        for (std::uint64_t letters = section.varying(); letters != 0; letters >>= 8)
          location.register_name.insert(location.register_name.begin(), static_cast<char>(letters));
        break;
      default: section.seek(end); return {};
    }
  }
  if (section.place() != end) malformed();
  return location;
}

struct Abbreviation {
  Tag tag{};
  bool has_children = false;
  std::vector<std::pair<Attribute, Form>> attributes;
};

std::map<std::uint64_t, Abbreviation> read_abbreviations(Section section) {
  constexpr std::size_t most_attributes = 64;
  std::map<std::uint64_t, Abbreviation> abbreviations;
  while (const std::uint64_t code = section.varying()) {
    Abbreviation& abbreviation = abbreviations[code];
    abbreviation = {static_cast<Tag>(section.varying()), section.fixed(1) != 0};
    while (const std::uint64_t attribute = section.varying()) {
      abbreviation.attributes.emplace_back(static_cast<Attribute>(attribute), static_cast<Form>(section.varying()));
      if (abbreviation.attributes.size() > most_attributes) malformed();
    }
    section.skip(1);
  }
  return abbreviations;
}

class EntryReader {
 public:
  explicit EntryReader(const Module& module)
      : abbreviations_(read_abbreviations(Section(module, ".debug_abbrev"))), info_(module, ".debug_info") {}

  std::vector<Entry> read() {
    while (!info_.at_end()) read_unit();
    return std::move(entries_);
  }

 private:
  void read_unit() {
    unit_begin_ = info_.place();
    const std::uint64_t length = info_.fixed(4);
    const std::uint64_t end = info_.place() + length;
    version_ = info_.fixed(2);
    if (version_ < 2 || version_ > 4 || info_.fixed(4) != 0 || info_.fixed(1) != address_bytes) malformed();
    for (std::uint32_t depth = 0; info_.place() < end;) {
      Entry entry{.offset = static_cast<std::uint32_t>(info_.place()), .depth = depth};
      const std::uint64_t code = info_.varying();
      if (code == 0) {
        if (depth > 0) --depth;
        continue;
      }
      const auto found = abbreviations_.find(code);
      if (found == abbreviations_.end()) malformed();
      entry.tag = found->second.tag;
      for (const auto& [attribute, form] : found->second.attributes) read_attribute(entry, attribute, form);
      entries_.push_back(std::move(entry));
      if (found->second.has_children) ++depth;
    }
    if (info_.place() != end) malformed();
  }

  void read_attribute(Entry& entry, Attribute attribute, Form form) {
    if (form == Form::string) {
      const std::string_view text = info_.text();
      if (attribute == Attribute::name) entry.name = text;
      if (attribute == Attribute::linkage_name || attribute == Attribute::mips_linkage_name) entry.linkage_name = text;
    } else if (const std::optional<std::uint64_t> length = read_block_length(form)) {
      read_block(entry, attribute, *length);
    } else if (form == Form::reference4 || form == Form::section_reference) {
      store_reference(entry, attribute, read_reference(form));
    } else {
      if (attribute == Attribute::code_begin) entry.code_begin = info_.symbol();
      if (attribute == Attribute::code_end) entry.code_end = info_.symbol();
      const std::uint64_t number = read_number(form);
      if (form != Form::signed_data || attribute == Attribute::constant) store_number(entry, attribute, number);
    }
  }

  void read_block(Entry& entry, Attribute attribute, std::uint64_t length) {
    const std::size_t begin = info_.place();
    info_.skip(length);
    const std::size_t end = info_.place();
    info_.seek(begin);
    if (attribute == Attribute::location || attribute == Attribute::member_location)
      entry.location = read_location(info_, end);
    if (attribute == Attribute::constant && length <= sizeof(std::uint64_t))
      entry.location.constant = info_.fixed(length);
    info_.seek(end);
  }

  static void store_reference(Entry& entry, Attribute attribute, std::uint64_t target) {
    if (attribute == Attribute::type) entry.type = target;
    if (attribute == Attribute::abstract_origin || attribute == Attribute::specification) entry.origin = target;
  }

  static void store_number(Entry& entry, Attribute attribute, std::uint64_t number) {
    switch (attribute) {
      case Attribute::code_begin: entry.has_code = true; break;
      case Attribute::byte_size:
      case Attribute::count: entry.size = number; break;
      case Attribute::upper_bound: entry.size = number + 1; break;
      case Attribute::bit_offset: entry.bits_above = number; break;
      case Attribute::bit_size: entry.bits = number; break;
      case Attribute::encoding: entry.encoding = static_cast<Encoding>(number); break;
      case Attribute::address_class: entry.is_shared = number == shared_class; break;
      case Attribute::file: entry.declared.file = number; break;
      case Attribute::line: entry.declared.line = number; break;
      case Attribute::call_file: entry.call.file = number; break;
      case Attribute::call_line: entry.call.line = number; break;
      case Attribute::location: entry.location_list = number; break;
      case Attribute::member_location: entry.location.offset = number; break;
      case Attribute::constant: entry.location.constant = number; break;
      default: break;
    }
  }

  std::uint64_t read_reference(Form form) {
    if (form == Form::reference4) return unit_begin_ + info_.fixed(4);
    return info_.fixed(version_ == 2 ? address_bytes : 4);
  }

  std::optional<std::uint64_t> read_block_length(Form form) {
    switch (form) {
      case Form::block1: return info_.fixed(1);
      case Form::block2: return info_.fixed(2);
      case Form::block4: return info_.fixed(4);
      case Form::block:
      case Form::expression: return info_.varying();
      default: return std::nullopt;
    }
  }

  std::uint64_t read_number(Form form) {
    switch (form) {
      case Form::flag_present: return 1;
      case Form::flag:
      case Form::data1: return info_.fixed(1);
      case Form::data2: return info_.fixed(2);
      case Form::data4:
      case Form::string_offset:
      case Form::section_offset: return info_.fixed(4);
      case Form::data8:
      case Form::address: return info_.fixed(8);
      case Form::signed_data: return static_cast<std::uint64_t>(info_.signed_varying());
      case Form::unsigned_data: return info_.varying();
      default: malformed();
    }
  }

  std::map<std::uint64_t, Abbreviation> abbreviations_;
  Section info_;
  std::size_t unit_begin_ = 0;
  std::uint64_t version_ = 0;
  std::vector<Entry> entries_;
};

}  // namespace

std::optional<std::vector<Entry>> read_entries(const Module& module) {
  try {
    return EntryReader(module).read();
  } catch (const SyntaxError&) {
    return std::nullopt;
  }
}

LocationLists read_location_lists(const Module& module) {
  LocationLists lists;
  try {
    Section section(module, ".debug_loc");
    for (std::size_t first = 0; !section.at_end();) {
      ListedLocation listed{.begin = section.symbol()};
      section.skip(address_bytes);
      listed.end = section.symbol();
      section.skip(address_bytes);
      if (listed.begin.empty()) {
        first = section.place();
        continue;
      }
      const std::uint64_t length = section.fixed(2);
      listed.location = read_location(section, section.place() + length);
      lists[first].push_back(std::move(listed));
    }
  } catch (const SyntaxError&) {
    return {};
  }
  return lists;
}

const Entry* entry_at(const std::vector<Entry>& entries, std::uint32_t offset) {
  const auto found = std::ranges::lower_bound(entries, offset, {}, &Entry::offset);
  return found != entries.end() && found->offset == offset ? &*found : nullptr;
}

}  // namespace spanlab::ptx::dwarf
