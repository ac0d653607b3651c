/// @file
/// How much each kind of evidence speaks against a line. The mutants of `spanlab verify` measure how well these choose.
#pragma once

namespace spanlab::traced::weight {

constexpr int bad_join = 300;
constexpr int skipped_while_holding = 200;  ///< the thread had a missing piece in hand, and skipped a join
constexpr int neighbours_write = 100;
constexpr int loop_of_last_join = 95;
constexpr int last_write = 90;
constexpr int missing_piece = 88;  ///< the join that made it
constexpr int no_effect = 86;
constexpr int unread_input = 84;
constexpr int join_before_gap = 82;  ///< of elements that were never joined
constexpr int join = 80;
constexpr int skipped_at_edge = 76;  ///< a lane beside it did not skip, or the loop made no round
constexpr int repeated_launch = 74;
constexpr int unused_write = 72;
constexpr int skipped_after_piece = 68;  ///< by the thread that had what is missing
constexpr int idle_launch = 63;
constexpr int missing_element = 64;  ///< the load that read it
constexpr int skipped_join = 63;
constexpr int entered_at_edge = 62;
constexpr int fetch = 60;
constexpr int write = 58;
constexpr int skipped = 57;
constexpr int launch = 56;
constexpr int index = 52;

/// Is added for what fetched an operand of the bad join.
constexpr int beside_bad_join = 24;
/// Is taken off for the lines that computed a decision's condition.
constexpr int behind_decision = 14;
/// Is taken off for each line that lies between a value and the fault.
constexpr int each_line_between = 3;

}  // namespace spanlab::traced::weight
