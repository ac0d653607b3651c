/// @file
/// Chooses what the site shows, and leads its links to where their targets will be.
#pragma once

#include <string>
#include <vector>

#include "publish/allow_list.hpp"

namespace spanlab::publish {

/// The slides of one lecture, for pandoc.
struct Deck {
  std::string path;  ///< in the site: slides/NAME.html
  std::string title;
  std::string markdown;
  Bundle pictures;  ///< by their addresses in the deck
};

struct SitePages {
  Bundle pages;    ///< for Sphinx: Markdown and pictures. index.md has the menu
  Bundle headers;  ///< for Doxygen
  std::vector<Deck> decks;
};

/// Gathers the lectures and their slides, the handouts, the manual, and a listing of each source file that they link
/// to. A skeleton that has been filled in is left out, and a link to what is left out becomes its text. Throws
/// InputError if anything quotes a reference.
SitePages gather_pages(const Origin& origin, const course::Course& course);

}  // namespace spanlab::publish
