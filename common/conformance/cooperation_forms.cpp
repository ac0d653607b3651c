// What cuda::barrier, cuda::pipeline, grid sync and malloc are made of.
#include "conformance/form.hpp"

namespace spanlab::conformance {
namespace {

// In these, the block shares the barrier in the first eight bytes of the first thread's cell.
#define BLOCK_BARRIER(count) \
  "setp.eq.u32 p0, thread, 0; @p0 mbarrier.init.shared.b64 [tile], " #count "; fence.proxy.async; bar.sync 0;"
#define OTHER_WARPS_CELL "xor.b32 w0, thread, 45; sub.s32 w0, w0, thread; mad.wide.s32 l1, w0, 32, generic_cell;"
#define AWAIT_FIRST_PHASE "again: mbarrier.try_wait.parity.shared.b64 p1, [tile], 0; @!p1 bra again;"

constexpr Pattern async_barrier_table[] = {
    {"mbarrier.{test_wait,try_wait,try_wait.acquire.cta}.shared.b64 for the block", "w:w",
     BLOCK_BARRIER(64) OTHER_WARPS_CELL R"(st.b32 [generic_cell+16], a; mbarrier.arrive.shared.b64 l0, [tile];
        again: $OP p1, [tile], l0; @!p1 bra again; ld.b32 r, [l1+16];)"},
    {"mbarrier.try_wait.shared.b64 with a time limit", "w:w",
     BLOCK_BARRIER(128) OTHER_WARPS_CELL R"(st.b32 [generic_cell+16], a;
        mbarrier.arrive.release.cta.shared::cta.b64 l0, [tile], 2;
        again: $OP p1, [tile], l0, 1000; @!p1 bra again; ld.b32 r, [l1+16];)"},
    {"mbarrier.{test_wait,try_wait}.parity.shared.b64 over six phases", "w:w",
     BLOCK_BARRIER(64) OTHER_WARPS_CELL R"(mov.b32 r, a; mov.b32 w1, 0;
        round: st.b32 [generic_cell+16], r; mbarrier.arrive.shared.b64 _, [tile];
        written: $OP p1, [tile], 0; @!p1 bra written;
        ld.b32 w2, [l1+16]; mad.lo.u32 r, r, 3, w2; mbarrier.arrive.shared.b64 _, [tile];
        read: $OP p1, [tile], 1; @!p1 bra read;
        add.u32 w1, w1, 1; setp.lt.u32 p2, w1, 3; @p2 bra round;)"},
    {"mbarrier.arrive_drop.shared.b64 by one warp", "w:w", BLOCK_BARRIER(64) OTHER_WARPS_CELL R"(
        st.b32 [generic_cell+16], a; setp.ge.u32 p2, thread, 32; @p2 $OP _, [tile]; @p2 bra done;
        mbarrier.arrive.shared.b64 _, [tile];)" AWAIT_FIRST_PHASE R"(mbarrier.arrive.shared.b64 l0, [tile];
        second: mbarrier.try_wait.shared.b64 p1, [tile], l0; @!p1 bra second; ld.b32 r, [l1+16]; done:)"},
    {"cp.async.mbarrier.arrive.shared.b64", "l:l",
     BLOCK_BARRIER(64) OTHER_WARPS_CELL R"(
        cp.async.ca.shared.global [cell+16], [input], 8; $OP [tile]; mbarrier.arrive.shared.b64 _, [tile];)" AWAIT_FIRST_PHASE
                                        "ld.b64 r, [l1+16];"},
    {"cp.async.mbarrier.arrive.noinc.shared.b64", "l:l", BLOCK_BARRIER(64) OTHER_WARPS_CELL R"(
        cp.async.ca.shared.global [cell+16], [input], 8; $OP [tile];)" AWAIT_FIRST_PHASE "ld.b64 r, [l1+16];"},

    // From here on, each thread has a barrier of its own.
    {"mbarrier.test_wait.parity.shared.b64 before any arrival",
     "pp:", "mbarrier.init.shared.b64 [cell], 1; $OP r, [cell], 0; $OP s, [cell], 1;"},
    {"mbarrier.{arrive.shared.b64,arrive.b64 to shared} with a count", "pp:w", R"(and.b32 w0, a, 3; add.u32 w0, w0, 1;
        mbarrier.init.b64 [generic_cell], 4; $OP l0, [cell], w0; mbarrier.test_wait.b64 r, [generic_cell], l0;
        mbarrier.test_wait.parity.b64 s, [generic_cell], 1;)"},
    {"mbarrier.{arrive,arrive_drop}.noComplete.shared.b64", "ww:w", R"(and.b32 w0, a, 7; add.u32 w0, w0, 1;
        mbarrier.init.shared.b64 [cell], 1000; $OP l0, [cell], w0; mbarrier.pending_count.b64 r, l0;
        $OP l0, [cell], 1; mbarrier.pending_count.b64 s, l0;)"},
    {"mbarrier.arrive_drop.shared.b64 and the next phase", "pw:w", R"(and.b32 w0, a, 3; add.u32 w0, w0, 1;
        mbarrier.init.shared.b64 [cell], 9; $OP l0, [cell], w0; sub.u32 w1, 9, w0;
        mbarrier.arrive.shared.b64 l1, [cell], w1; mbarrier.test_wait.shared.b64 r, [cell], l0;
        mbarrier.arrive.noComplete.shared.b64 l0, [cell], 1; mbarrier.pending_count.b64 s, l0;)"},
    {"mbarrier.inval.shared.b64 and a new start", "pp:", R"(mbarrier.init.shared.b64 [cell], 1;
        mbarrier.arrive.shared.b64 _, [cell]; mbarrier.test_wait.parity.shared.b64 r, [cell], 0; $OP [cell];
        mbarrier.init.shared.b64 [cell], 2; mbarrier.test_wait.parity.shared.b64 s, [cell], 0;)"},
    {"mbarrier.expect_tx.relaxed.cta.shared.b64", "pp:", R"(mbarrier.init.shared.b64 [cell], 1; $OP [cell], 48;
        mbarrier.arrive.shared.b64 l0, [cell]; mbarrier.complete_tx.relaxed.cta.shared.b64 [cell], 32;
        mbarrier.test_wait.shared.b64 r, [cell], l0; mbarrier.complete_tx.relaxed.cta.shared.b64 [cell], 16;
        mbarrier.test_wait.shared.b64 s, [cell], l0;)"},
    {"mbarrier.arrive.expect_tx.shared.b64", "pp:", R"(mbarrier.init.shared.b64 [cell], 1; $OP l0, [cell], 16;
        mbarrier.test_wait.shared.b64 r, [cell], l0; mbarrier.complete_tx.relaxed.cta.shared.b64 [cell], 16;
        mbarrier.test_wait.shared.b64 s, [cell], l0;)"},
};

constexpr Pattern bulk_copy_table[] = {
    {"cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes", "ll:ll", BLOCK_BARRIER(64) R"(
        @p0 $OP [tile+32], [input], 2016, [tile]; @p0 mbarrier.expect_tx.relaxed.cta.shared.b64 [tile], 2016;
        mbarrier.arrive.shared.b64 _, [tile];)" AWAIT_FIRST_PHASE "@!p0 ld.v2.b64 {r, s}, [generic_cell];"},
    {"cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes by every thread", "ll:ll",
     BLOCK_BARRIER(64) OTHER_WARPS_CELL R"(mbarrier.arrive.expect_tx.shared.b64 _, [tile], 16; mov.b32 w1, 16;
        $OP [cell+16], [input], w1, [tile];)" AWAIT_FIRST_PHASE "ld.v2.b64 {r, s}, [l1+16];"},
    {"cp.async.bulk.global.shared::cta.bulk_group", "ll:ll", R"(st.v2.b64 [generic_cell], {a, b};
        st.v2.b64 [generic_cell+16], {b, a}; fence.proxy.async; bar.sync 0; setp.ne.u32 p0, thread, 0; @p0 bra copied;
        $OP [global_cell], [tile], 2048; cp.async.bulk.commit_group; cp.async.bulk.wait_group 0; fence.proxy.async;
        copied: bar.sync 0; ld.volatile.global.v2.b64 {r, s}, [global_cell+16];)"},
};

#undef BLOCK_BARRIER
#undef OTHER_WARPS_CELL
#undef AWAIT_FIRST_PHASE

/// Leaves in l0 the address of the words that the driver gives a cooperative launch.
#define GRID_WORKSPACE "mov.u32 w0, %envreg2; mov.u32 w1, %envreg1; mov.b64 l0, {w0, w1};"

constexpr Pattern grid_table[] = {
    {"mov.u32 of %envreg in a plain launch", "p:", GRID_WORKSPACE "setp.ne.u64 r, l0, 0;"},
    {.names = "mov.u32 of %envreg in a cooperative launch",
     .signature = "p:",
     .code = GRID_WORKSPACE "setp.ne.u64 r, l0, 0;",
     .cooperative = true},
    // The first block adds so much that the top bit of the second word flips when the last block arrives.
    {.names = "atom.add.release.gpu.u32 as a barrier of the grid",
     .signature = "w:ww",
     .code =
         GRID_WORKSPACE R"(st.global.b32 [global_cell], a; barrier.sync 0; setp.ne.u32 p0, thread, 0; @p0 bra passed;
        mov.u32 w0, %nctaid.z; mad.lo.u32 w0, w0, -3, 0x80000001; mov.u32 w1, %ctaid.x; mov.u32 w2, %ctaid.z;
        or.b32 w1, w1, w2; setp.eq.u32 p1, w1, 0; selp.b32 w0, w0, 1, p1; $OP w1, [l0+4], w0;
        again: ld.acquire.gpu.u32 w2, [l0+4]; xor.b32 w2, w2, w1; setp.ge.s32 p1, w2, 0; @p1 bra again;
        passed: barrier.sync 0; mov.u32 w0, %ctaid.x; setp.eq.u32 p1, w0, 2; selp.b64 l1, -4096, 2048, p1;
        add.s64 l1, l1, global_cell; ld.global.b32 r, [l1];)",
     .cooperative = true},
};

#undef GRID_WORKSPACE

constexpr std::string_view heap_functions = R"(
.extern .func (.param .b64 address) malloc(.param .b64 bytes);
.extern .func free(.param .b64 address);)";

#define MALLOC \
  "{ .param .b64 in; .param .b64 out; st.param.b64 [in], l1; call (out), malloc, (in); ld.param.b64 l0, [out]; }"
#define FREE "{ .param .b64 in; st.param.b64 [in], l0; call free, (in); }"

constexpr Pattern heap_table[] = {
    {"call malloc for each thread",
     "lp:l",
     "mad.wide.u32 l1, thread, 3, 8;" MALLOC R"(st.b64 [l0], a; bar.sync 0; ld.volatile.b64 r, [l0];
        and.b64 l2, l0, 15; setp.eq.u64 s, l2, 0;)" FREE,
     {},
     heap_functions},
    {"call malloc for a block, with a shared pointer",
     "wp:w",
     "setp.ne.u32 p0, thread, 0; mov.b64 l1, 256; @p0 bra made;" MALLOC R"(st.shared.b64 [tile], l0;
        made: bar.sync 0; ld.shared.b64 l0, [tile]; mad.wide.u32 l1, thread, 4, l0; st.b32 [l1], a; bar.sync 0;
        xor.b32 w0, thread, 45; mad.wide.u32 l1, w0, 4, l0; ld.b32 r, [l1]; isspacep.global s, l0; bar.sync 0;
        setp.ne.u32 p0, thread, 40; @p0 bra done;)" FREE "done:",
     {},
     heap_functions},
    {"call malloc for more than the heap, and free its null",
     "p:",
     "mov.b64 l1, 0x40000000;" MALLOC "setp.eq.u64 r, l0, 0;" FREE,
     {},
     heap_functions},
};

#undef MALLOC
#undef FREE

}  // namespace

std::span<const Pattern> async_barrier_patterns() { return async_barrier_table; }
std::span<const Pattern> bulk_copy_patterns() { return bulk_copy_table; }
std::span<const Pattern> grid_patterns() { return grid_table; }
std::span<const Pattern> heap_patterns() { return heap_table; }

}  // namespace spanlab::conformance
