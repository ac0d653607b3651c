// Loads, stores, addresses and atomics.
#include "conformance/form.hpp"

namespace spanlab::conformance {
namespace {

constexpr std::string_view load = "st.v2.b64 [generic_cell], {a, a}; $OP r, [cell+$BYTES];";
constexpr std::string_view store = R"(not.b64 l0, a; st.v2.b64 [generic_cell], {l0, l0};
  $OP [cell+$BYTES], a; ld.v2.b64 {r, s}, [generic_cell];)";

// Sixteen bytes go through registers and come back in another order.
constexpr std::string_view load_two = R"(.reg .$T e<2>; not.b64 l0, a; st.v2.b64 [generic_cell], {a, l0};
  $OP {e0, e1}, [cell]; st.$T [generic_cell], e1; st.$T [generic_cell+$BYTES], e0; ld.v2.b64 {r, s}, [generic_cell];)";
constexpr std::string_view load_four = R"(.reg .$T e<4>; not.b64 l0, a; st.v2.b64 [generic_cell], {a, l0};
  $OP {e0, e1, e2, e3}, [cell]; st.$T [generic_cell], e2; st.$T [generic_cell+$BYTES], e0;
  st.$T [generic_cell+2*$BYTES], e3; st.$T [generic_cell+3*$BYTES], e1; ld.v2.b64 {r, s}, [generic_cell];)";
constexpr std::string_view store_two = R"(.reg .$T e<2>; not.b64 l0, a; st.v2.b64 [generic_cell], {a, l0};
  ld.$T e0, [generic_cell]; ld.$T e1, [generic_cell+$BYTES]; $OP [cell], {e1, e0}; ld.v2.b64 {r, s}, [generic_cell];)";
constexpr std::string_view store_four = R"(.reg .$T e<4>; not.b64 l0, a; st.v2.b64 [generic_cell], {a, l0};
  ld.$T e0, [generic_cell]; ld.$T e1, [generic_cell+$BYTES]; ld.$T e2, [generic_cell+2*$BYTES];
  ld.$T e3, [generic_cell+3*$BYTES]; $OP [cell], {e2, e0, e3, e1}; ld.v2.b64 {r, s}, [generic_cell];)";

constexpr std::string_view copy_sixteen = R"(not.b64 l0, a; st.global.v2.b64 [global_cell], {a, l0}; membar.gl;
  $OP [cell], [global_cell], 16; cp.async.commit_group; cp.async.wait_group 0; ld.v2.b64 {r, s}, [generic_cell];)";
constexpr std::string_view copy_parts = R"(st.global.b64 [global_cell], a; st.v2.b64 [generic_cell], {0, 0}; membar.gl;
  $OP [cell+8], [global_cell], 8; $OP [cell], [global_cell+4], 4; cp.async.wait_all; ld.v2.b64 {r, s}, [generic_cell];)";
constexpr std::string_view copy_short = R"(st.global.v2.b64 [global_cell], {a, a}; st.v2.b64 [generic_cell], {-1, -1};
  membar.gl; rem.u32 w0, thread, 17; $OP [cell], [global_cell], 16, w0; cp.async.wait_all;
  ld.v2.b64 {r, s}, [generic_cell];)";
constexpr std::string_view copy_ignoring = R"(st.global.b64 [global_cell], a; st.b64 [generic_cell], -1; membar.gl;
  $OP [cell], [global_cell], 8, b; cp.async.wait_all; ld.b64 r, [generic_cell];)";

// r is what memory holds afterwards, and s says whether the old value came back.
constexpr std::string_view atomic = R"(.reg .b$BITS old; st.b$BITS [generic_cell], a; $OP old, [cell], b;
  ld.volatile.b$BITS r, [generic_cell]; setp.eq.b$BITS s, old, a;)";
constexpr std::string_view reduction = R"(st.b$BITS [generic_cell], a; $OP [cell], b;
  ld.volatile.b$BITS r, [generic_cell];)";
constexpr std::string_view compare_and_swap = R"(.reg .b$BITS old; st.b$BITS [generic_cell], a; $OP old, [cell], b, c;
  ld.volatile.b$BITS r, [generic_cell]; setp.eq.b$BITS s, old, a;)";

/// Each group of 16 threads updates the cell of its first, with an operation whose order does not matter.
constexpr std::string_view contended = R"(.reg .b$BITS old; st.b$BITS [generic_cell], a; bar.sync 0;
  and.b32 w0, thread, 15; mul.wide.s32 l0, w0, -32; add.s64 l1, cell, l0; $OP old, [l1], a; bar.sync 0;
  ld.volatile.b$BITS r, [generic_cell];)";
/// The whole block draws from one counter. Each ticket's cell is then marked once, and the counter ends at 64.
constexpr std::string_view tickets = R"(st.v2.b32 [generic_cell], {0, 0}; bar.sync 0;
  mul.wide.s32 l0, thread, -32; add.s64 l0, cell, l0; $OP w0, [l0], 1;
  mad.wide.u32 l1, w0, 32, l0; $OP w1, [l1+4], 1; bar.sync 0; ld.volatile.v2.b32 {r, s}, [generic_cell];)";
constexpr std::string_view swap_loop = R"(st.b32 [generic_cell], 0; bar.sync 0;
  mul.wide.s32 l0, thread, -32; add.s64 l0, cell, l0; mov.b32 w1, 0;
again:
  mov.b32 w0, w1; add.u32 w2, w0, a; $OP w1, [l0], w0, w2; setp.ne.u32 p0, w0, w1; @p0 bra again;
  barrier.sync 0; ld.volatile.b32 r, [generic_cell];)";

constexpr Pattern memory_table[] = {
    {"ld.{global,shared,local}.{u,s,b}{8,16,32,64}", "l:l", load},
    {"ld.{global,shared,local}.{u,s}{8,16} into 32 bits", "w:l", load},
    {"ld.{global,shared,local}.{u8,s8,b16} into 16 bits", "h:l", load},
    {"ld.{global,shared,local}.{f32,f64}", "T:l", load},
    {"ld.{s8,u16,s32,u64} to {global,shared,local}", "l:l", load},
    {"ld.{volatile,relaxed.cta,relaxed.gpu,acquire.gpu,acquire.sys}.{global,shared}.u32", "T:l", load},
    {"ld.global.{ca,cg,cs,lu,cv,L1::no_allocate,L1::evict_last,L2::128B}.u32", "T:l", load},
    {"ld.global.nc.{s8,u16,s32,u64}", "l:l", "$OP r, [input];"},
    {"ldu.global.u32", "T:T", "mul.wide.s32 l0, lane, -32; add.s64 l0, input, l0; $OP r, [l0];"},
    {"ld.{global,shared,local}.v2.{u8,s16,b32,f32,u64,f64}", "ll:l", load_two},
    {"ld.{global,shared,local}.v4.{u8,s16,u32,f32}", "ll:l", load_four},
    {"ld.v4.u32 to {global,shared,local}", "ll:l", load_four},
    {"ld.global.v2.s8 into 32 bits", "ww:l", "st.b64 [generic_cell], a; $OP {r, s}, [cell+2];"},
    {"ld.global.v4.u32 with sinks", "ww:l", "st.v2.b64 [generic_cell], {a, 5}; $OP {_, r, s, _}, [cell];"},
    {"ld.{global,shared}.b128", "ll:l",
     ".reg .b128 q; not.b64 l0, a; st.v2.b64 [generic_cell], {a, l0}; $OP q, [cell]; mov.b128 {r, s}, q;"},
    {"ld.{global,shared,local}.u32 with a negative offset", "T:T",
     "st.b32 [generic_cell+4], a; add.s64 l0, cell, 16; $OP r, [l0+-12];"},
    {"ld.{global,shared}.u32 guarded", "T:Tp", "st.b32 [generic_cell], a; mov.b32 r, 7; @b $OP r, [cell];"},
    {"ld.shared.u32 by a 32-bit address", "TT:T", R"(mov.u32 w0, tile; mad.lo.u32 w1, thread, 32, w0;
        st.shared.u32 [w1], a; bar.sync 0; and.b32 w2, a, 63; mad.lo.u32 w2, w2, 32, w0;
        $OP r, [w2]; $OP s, [tile+64];)"},
    {"ld.local.u8 by a computed index", "w:ln",
     "st.v2.b64 [generic_cell], {a, 77}; and.b32 w0, b, 15; mad.wide.u32 l0, w0, 1, cell; $OP r, [l0];"},
    {"ld.u32 to global or shared, lane by lane", "T:Tp", R"(not.b32 w0, a; st.global.b32 [global_cell], w0;
        st.b32 [generic_cell], a; cvta.global.u64 l0, global_cell; selp.b64 l1, l0, generic_cell, b; $OP r, [l1];)"},
    {"ld.shared.u32 from dynamic memory",
     "TT:T",
     R"(mov.u32 w0, dynamic; mad.lo.u32 w1, thread, 8, w0;
        st.shared.u32 [w1+4], a; bar.sync 0; $OP r, [dynamic+12]; mov.u32 s, %dynamic_smem_size;)",
     {},
     ".extern .shared .align 16 .b8 dynamic[];"},
    {"ld.const.s16",
     "ww:n",
     R"(and.b32 w0, a, 7; mov.u64 l0, table; mad.wide.u32 l0, w0, 2, l0; $OP r, [l0];
        cvta.const.u64 l1, l0; ld.u16 s, [l1];)",
     {},
     ".const .align 2 .s16 table[8] = {1, -2, 300, -400, 0x7fff};"},
    {"ld.global.u64 of initialised addresses",
     "wl:",
     R"($OP l0, [pointers+8]; ld.b32 r, [l0];
        $OP l1, [pointers]; ld.global.b64 s, [l1];)",
     {},
     R"(.global .align 8 .f32 reals[4] = {1.5, 0fC0000000, -0.1};
        .global .align 8 .u64 pointers[2] = {reals, generic(reals)+8};)"},
    {"ld.global.nc.v4.u32", "ww:lw", "$OP {w0, r, s, w1}, [input];"},
    {"ld.param.u32 of part of a parameter",
     "p:", "$OP w0, [cells+4]; ld.param.v2.u32 {w1, w2}, [cells]; setp.eq.u32 r, w0, w2;"},
    {"ld.param.u64 by address", "pp:", R"(ld.param.u64 l0, [results]; mov.u64 l1, results; $OP l2, [l1];
        setp.eq.u64 r, l0, l2; cvta.param.u64 l3, l1; ld.u64 l4, [l3]; setp.eq.u64 s, l0, l4;)"},
    {"st.{global,shared,local}.{u8,s8,u16,b16,u32,s32,b64}", "ll:l", store},
    {"st.{u8,u32,u64} to {global,shared,local}", "ll:l", store},
    {"st.{volatile,relaxed.gpu,release.cta,release.sys}.{global,shared}.u32", "ll:l", store},
    {"st.global.{wb,cg,cs,wt}.u32", "ll:l", store},
    {"st.{global,shared,local}.v2.{u8,u16,f32,u64}", "ll:l", store_two},
    {"st.{global,shared,local}.v4.{u8,u16,u32}", "ll:l", store_four},
    {"st.{global,shared}.b128", "ll:l",
     ".reg .b128 q; not.b64 l0, a; mov.b128 q, {a, l0}; $OP [cell], q; ld.v2.b64 {r, s}, [generic_cell];"},
    {"st.{global,shared}.u32 guarded", "T:Tp",
     "st.b32 [generic_cell], 7; @!b $OP [cell], a; ld.b32 r, [generic_cell];"},
    {"isspacep.{global,shared,local}", "pp:", "$OP r, generic_cell; cvta.global.u64 l0, global_cell; $OP s, l0;"},
    {"cvta.to.{global,shared,local}.u64", "p:", "$OP l0, generic_cell; setp.eq.u64 r, l0, cell;"},
    {"cvta.shared.u64 through 32 bits", "w:w", R"(st.b32 [generic_cell], a; cvta.to.shared.u64 l0, generic_cell;
        cvt.u32.u64 w0, l0; cvt.u64.u32 l0, w0; $OP l1, l0; ld.b32 r, [l1];)"},
    {"{membar.cta,membar.gl,membar.sys,fence.sc.gpu,fence.acq_rel.cta,fence.acq_rel.sys}", "w:w",
     "st.b32 [cell], a; $OP; ld.b32 r, [cell];"},
    {"prefetch.global.{L1,L2}", "w:w", "st.b32 [generic_cell], a; $OP [cell]; ld.b32 r, [generic_cell];"},
    {"cp.async.bulk.prefetch.L2.global", "w:w", "st.b32 [generic_cell], a; $OP [cell], 16; ld.b32 r, [generic_cell];"},
    {"ld.global.L2::cache_hint.u32", "w:w",
     "createpolicy.fractional.L2::evict_first.b64 l0, 1.0; st.b32 [generic_cell], a; $OP r, [cell], l0;"},
    {"cp.async.{ca,cg}.shared.global", "ll:l", copy_sixteen},
    {"cp.async.ca.shared.global of 4 and 8 bytes", "ll:l", copy_parts},
    {"cp.async.{ca,cg}.shared.global from a short source", "ll:l", copy_short},
    {"cp.async.ca.shared.global ignoring its source", "l:lp", copy_ignoring},
};

constexpr Pattern atomic_table[] = {
    {"atom.{global,shared}.add.{u32,s32,u64,f32,f64}", "Tp:TT", atomic},
    {"atom.{global,shared}.add.noftz.{f16,f16x2,bf16,bf16x2}", "Tp:TT", atomic},
    {"atom.{global,shared}.{min,max}.{u,s}{32,64}", "Tp:TT", atomic},
    {"atom.{global,shared}.{inc,dec}.u32", "Tp:TT", atomic},
    {"atom.{global,shared}.{and,or,xor,exch}.b{32,64}", "Tp:TT", atomic},
    {"atom.{add.u32,add.f32,max.s64} to {global,shared}", "Tp:TT", atomic},
    {"atom.{relaxed.cta,acquire.gpu,release.sys,acq_rel.gpu}.global.add.u32", "Tp:TT", atomic},
    {"atom.{global,shared}.cas.b{16,32,64}", "Tp:TTT", compare_and_swap},
    {"red.{global,shared}.add.{u32,s32,u64,f32,f64,noftz.f16,noftz.bf16x2}", "T:TT", reduction},
    {"red.{global,shared}.{min,max}.{u,s}{32,64}", "T:TT", reduction},
    {"red.{global,shared}.{inc,dec}.u32", "T:TT", reduction},
    {"red.{global,shared}.{and,or,xor}.b{32,64}", "T:TT", reduction},
    {"red.{add.u32,add.f64,release.gpu.or.b32} to {global,shared}", "T:TT", reduction},
    {"atom.global.{add,min,max}.noftz.v2.f16", "w:TT", R"(st.v2.b16 [generic_cell], {a, b};
        $OP {h0, h1}, [cell], {b, a}; ld.volatile.b32 r, [generic_cell];)"},
    {"atom.global.add.v2.f32", "ff:ff",
     "st.v2.b32 [generic_cell], {a, b}; $OP {w0, w1}, [cell], {b, b}; ld.volatile.v2.b32 {r, s}, [generic_cell];"},
    {"atom.{global,shared}.exch.b128", "ll:l", R"(.reg .b128 q<2>; not.b64 l0, a; st.v2.b64 [generic_cell], {a, l0};
        mov.b128 q0, {l0, 5}; $OP q1, [cell], q0; mov.b128 {l1, r}, q1; ld.volatile.b64 s, [generic_cell+8];)"},
    {"atom.{global,shared}.cas.b128", "ww:ll", R"(.reg .b128 q<3>; st.v2.b64 [generic_cell], {a, a};
        mov.b128 q0, {a, b}; mov.b128 q1, {3, 5}; $OP q2, [cell], q0, q1;
        ld.volatile.b32 r, [generic_cell]; ld.volatile.b32 s, [generic_cell+8];)"},
    {"atom.{global,shared}.{add.u32,add.u64,min.s32,max.u64,xor.b32,or.b64} contended", "T:T", contended},
    {"atom.{global,shared}.add.u32 for tickets", "ww:", tickets},
    {"atom.{global,shared}.cas.b32 in a loop", "w:w", swap_loop},
};

}  // namespace

std::span<const Pattern> memory_patterns() { return memory_table; }
std::span<const Pattern> atomic_patterns() { return atomic_table; }

}  // namespace spanlab::conformance
