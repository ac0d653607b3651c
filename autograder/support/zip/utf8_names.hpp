/// @file
/// libarchive converts names to and from the locale's encoding, which is ASCII until a program chooses another.
#pragma once

#include <clocale>

namespace spanlab {

/// Makes that encoding UTF-8, for this thread and while it lives.
class Utf8Names {
 public:
  Utf8Names() : before_(uselocale(utf8())) {}
  Utf8Names(const Utf8Names&) = delete;
  Utf8Names& operator=(const Utf8Names&) = delete;
  ~Utf8Names() { uselocale(before_); }

 private:
  static locale_t utf8() {
    static locale_t locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    return locale;
  }

  locale_t before_;
};

}  // namespace spanlab
