/// @file
/// Turns the descriptions in drawings/ into SVG. A description has a command a line:
///
///     figure NAME WIDTH HEIGHT        starts figures/NAME.svg
///     left|centre|right X,Y COLOUR TEXT    text; `|` breaks a line, and a leading `*` makes it bold
///     box X,Y W,H COLOUR [TEXT]
///     dot X,Y COLOUR [TEXT]
///     row NAME X,Y WIDTH CELL...      cells side by side; `o:7` is orange, `:` empty, `7*3` repeats, and `_` is a gap
///     line|dashes|arrow COLOUR X,Y X,Y...
///     links ROW ROW COLOUR I>J...     arrows from cells of one row to cells of another
///     under ROW I J COLOUR TEXT       a bracket below those cells
///     network NAME LANES X,Y WIDTH HEIGHT    with that much room for each lane and each step
///     step N                          on a slide, what follows appears at step N of a build. Step 0 is there at once
///     only N                          what follows is seen during step N alone, and never in the notes
///
/// A network's levels appear one by one, from the step after the present one.
#pragma once

#include <map>
#include <string>

namespace spanlab::lectures {

/// Each figure's name and SVG. Throws std::runtime_error, quoting the line.
std::map<std::string, std::string> draw_figures(const std::string& description);

}  // namespace spanlab::lectures
