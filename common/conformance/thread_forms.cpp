// The forms in which threads meet, part and learn who they are.
#include "conformance/form.hpp"

namespace spanlab::conformance {
namespace {

/// Each eight lanes give their own mask, and keep to a width of eight.
constexpr std::string_view shuffle_in_eights = R"(and.b32 w0, lane, 24; shl.b32 w0, 0xff, w0; and.b32 w1, b, 7;
  $OP r|s, a, w1, 0x181f, w0;)";
constexpr std::string_view shuffle_up_in_eights = R"(and.b32 w0, lane, 24; shl.b32 w0, 0xff, w0; and.b32 w1, b, 7;
  $OP r|s, a, w1, 0x1800, w0;)";

/// Lanes with the same low two bits of b share a mask, and those with zero there stay away.
constexpr std::string_view in_random_groups = R"(and.b32 w0, b, 3; match.any.sync.b32 w1, w0, -1;
  setp.eq.u32 p0, w0, 0; @p0 bra away; $OP r, a, w1;
away:)";

/// Fibonacci numbers the slow way, with a value kept in local memory across a call.
constexpr std::string_view recursive_function = R"(
.func (.param .b32 result) fibonacci(.param .b32 argument)
{
  .local .align 4 .b8 kept[4];
  .reg .pred small;
  .reg .b32 n, x, y;
  ld.param.b32 n, [argument]; setp.lt.u32 small, n, 2; @small bra done;
  { .param .b32 in; .param .b32 out; sub.u32 x, n, 1; st.param.b32 [in], x; call (out), fibonacci, (in);
    ld.param.b32 x, [out]; }
  st.local.b32 [kept], x;
  { .param .b32 in; .param .b32 out; sub.u32 x, n, 2; st.param.b32 [in], x; call (out), fibonacci, (in);
    ld.param.b32 y, [out]; }
  ld.local.b32 x, [kept]; add.u32 n, x, y;
done:
  st.param.b32 [result], n; ret;
})";

/// Takes and gives structs whose members have several widths.
constexpr std::string_view struct_function = R"(
.func (.param .align 8 .b8 result[16]) rearrange(.param .align 8 .b8 first[16], .param .b32 second)
{
  .reg .b32 x, y, z;
  .reg .b16 low, high;
  ld.param.s8 x, [first+9]; ld.param.u16 y, [first+14]; ld.param.b32 z, [second];
  ld.param.v2.b16 {low, high}, [first+4]; st.param.v2.b32 [result], {x, y}; st.param.v4.b8 [result+8], {z, x, y, z};
  st.param.b16 [result+12], high; st.param.b16 [result+14], low; ret;
})";

constexpr std::string_view two_functions = R"(
.func (.param .b32 result) triple(.param .b32 argument)
{ .reg .b32 x; ld.param.b32 x, [argument]; mul.lo.u32 x, x, 3; st.param.b32 [result], x; ret; }
.func (.param .b32 result) invert(.param .b32 argument)
{ .reg .b32 x; ld.param.b32 x, [argument]; not.b32 x, x; st.param.b32 [result], x; ret; }
.global .align 8 .u64 functions[2] = {triple, invert};)";

/// Writes through a pointer into its caller's frame, and returns early for odd values.
constexpr std::string_view pointer_function = R"(
.func halve(.param .b64 pointer)
{
  .reg .pred odd;
  .reg .b32 x, y;
  .reg .b64 address;
  ld.param.b64 address, [pointer]; ld.b32 x, [address]; and.b32 y, x, 1; setp.ne.u32 odd, y, 0; @odd ret;
  shr.u32 x, x, 1; st.b32 [address], x; ret;
})";

/// Indexes a struct that was passed by value. Its address is in local memory.
constexpr std::string_view indexing_function = R"(
.func (.param .b32 result) byte_of(.param .align 4 .b8 bytes[8], .param .b32 index)
{
  .reg .b32 x;
  .reg .b64 address;
  mov.b64 address, bytes; ld.param.b32 x, [index]; mad.wide.u32 address, x, 1, address; ld.local.u8 x, [address];
  st.param.b32 [result], x; ret;
})";

/// Lanes that call it from two places meet in its shuffle.
constexpr std::string_view shuffling_function = R"(
.func (.param .b32 result) neighbour(.param .b32 argument)
{ .reg .b32 x; ld.param.b32 x, [argument]; shfl.sync.bfly.b32 x, x, 1, 31, -1; st.param.b32 [result], x; ret; })";

/// Has a shared variable and a barrier of its own.
constexpr std::string_view broadcasting_function = R"(
.func (.param .b32 result) broadcast(.param .b32 argument)
{
  .shared .align 4 .b32 mailbox;
  .reg .pred sends;
  .reg .b32 x;
  mov.u32 x, %tid.x; setp.eq.u32 sends, x, 40; ld.param.b32 x, [argument]; @sends st.shared.b32 [mailbox], x;
  bar.sync 0; ld.shared.b32 x, [mailbox]; st.param.b32 [result], x; ret;
})";

constexpr std::string_view exiting_function = R"(
.func leave() .noreturn { exit; })";

constexpr Pattern warp_table[] = {
    {"shfl.sync.{up,down,bfly,idx}.b32 with any clamp and segment", "wp:wnw", "$OP r|s, a, b, c, -1;"},
    {"shfl.sync.{down,bfly,idx}.b32 at every width", "wp:wn",
     "rem.u32 w0, thread, 6; shl.b32 w0, 0x1f00, w0; and.b32 w0, w0, 0x1f00; or.b32 w0, w0, 31; $OP r|s, a, b, w0, "
     "-1;"},
    {"shfl.sync.up.b32 at every width", "wp:wn",
     "rem.u32 w0, thread, 6; shl.b32 w0, 0x1f00, w0; and.b32 w0, w0, 0x1f00; $OP r|s, a, b, w0, -1;"},
    {"shfl.sync.{down,bfly,idx}.b32 in place", "w:w", "mov.b32 r, a; $OP r, r, 3, 31, 0xffffffff;"},
    {"shfl.sync.up.b32 in place", "w:w", "mov.b32 r, a; $OP r, r, 3, 0, 0xffffffff;"},
    {"shfl.sync.{down,bfly,idx}.b32 with partial masks", "wp:wn", shuffle_in_eights},
    {"shfl.sync.up.b32 with partial masks", "wp:wn", shuffle_up_in_eights},
    {"shfl.sync.{down,bfly,idx}.b32 in half a warp", "w:w",
     "setp.lt.u32 p0, lane, 16; @p0 bra away; $OP r, a, 5, 0x101f, 0xffff0000; away:"},
    {"shfl.sync.bfly.b32 from two places", "w:wp", R"(@b bra other; $OP r, a, 1, 31, -1; bra done;
        other: not.b32 w0, a; $OP r, w0, 2, 31, -1; done:)"},
    {"vote.sync.{all,any,uni}.pred", "pp:ww", "setp.ne.u32 p0, b, 0; $OP r, p0, -1; $OP s, !p0, -1;"},
    {"vote.sync.ballot.b32", "ww:wp", "$OP r, b, -1; $OP s, !b, -1;"},
    {"vote.sync.{all,any,uni}.pred in pairs", "p:wwp", "and.b32 w0, lane, 30; shl.b32 w0, 3, w0; $OP r, c, w0;"},
    {"vote.sync.{all.pred,any.pred,uni.pred,ballot.b32} in random groups", "T:pw", in_random_groups},
    {"match.any.sync.b{32,64}", "w:TT", "$OP r, a, -1;"},
    {"match.all.sync.b{32,64}", "wp:TT", "and.b32 w0, lane, 28; shl.b32 w0, 15, w0; $OP r|s, b, w0;"},
    {"match.{any,all}.sync.b{32,64} in random groups", "w:Tw", in_random_groups},
    {"redux.sync.{add.u32,add.s32,min.u32,min.s32,max.u32,max.s32,and.b32,or.b32,xor.b32}", "T:T", "$OP r, a, -1;"},
    {"redux.sync.{add.u32,min.s32,max.u32,and.b32,or.b32,xor.b32} in random groups", "T:Tw", in_random_groups},
    {"activemask.b32", "w:", "$OP r;"},
    {"activemask.b32 in a branch", "w:wp", "@b bra away; $OP r; away:"},
    {"activemask.b32 after exits", "w:wp", "@b exit; $OP r;"},
    {"vote.sync.ballot.b32 after exits", "w:pp", "@b exit; $OP r, a, -1;"},
    {"elect.sync", "wp:", "$OP r|s, -1;"},
    {"bar.warp.sync with shared memory", "w:w", R"(st.b32 [cell], a; $OP -1;
        xor.b32 w0, thread, 21; sub.s32 w0, w0, thread; mad.wide.s32 l0, w0, 32, cell; ld.b32 r, [l0];)"},
};

constexpr Pattern control_table[] = {
    {"{bar.sync,bar.cta.sync,barrier.sync,barrier.sync.aligned} with shared memory", "w:w",
     R"(st.b32 [cell], a; $OP 0;
        xor.b32 w0, thread, 45; sub.s32 w0, w0, thread; mad.wide.s32 l0, w0, 32, cell; ld.b32 r, [l0];)"},
    {"bar.arrive with shared memory", "w:w", R"(setp.lt.u32 p0, thread, 32; @p0 bra consume;
        st.b32 [cell], a; $OP 1, 64; bra done; consume: bar.sync 1, 64; ld.b32 r, [cell+1024]; done:)"},
    {"{bar,barrier}.red.popc.u32", "ww:wp", "$OP r, 0, b; $OP s, 1, 64, !b;"},
    {"{bar,barrier}.red.{and,or}.pred", "pp:wwp", "$OP r, 0, c; $OP s, 0, !c;"},
    {"bar.red.popc.u32 by warps", "w:wp", "shr.u32 w0, thread, 5; add.u32 w0, w0, 1; $OP r, w0, 32, b;"},
    {"barrier.red.popc.u32 after a warp exits", "w:wp", "setp.ge.u32 p0, thread, 32; @p0 exit; $OP r, 0, b;"},
    {"mov.u32 of %tid and %ntid",
     "w:",
     R"($OP w0, %tid.x; $OP w1, %tid.y; $OP w2, %tid.z;
        $OP w3, %ntid.x; $OP w4, %ntid.y; $OP w5, %ntid.z; mad.lo.u32 r, w0, 16, w1; mad.lo.u32 r, r, 16, w2;
        mad.lo.u32 r, r, 16, w3; mad.lo.u32 r, r, 16, w4; mad.lo.u32 r, r, 16, w5;)",
     {},
     "",
     true},
    {"mov.u32 of %ctaid and %nctaid",
     "w:",
     R"($OP w0, %ctaid.x; $OP w1, %ctaid.y; $OP w2, %ctaid.z;
        $OP w3, %nctaid.x; $OP w4, %nctaid.y; $OP w5, %nctaid.z; mad.lo.u32 r, w0, 16, w1; mad.lo.u32 r, r, 16, w2;
        mad.lo.u32 r, r, 16, w3; mad.lo.u32 r, r, 16, w4; mad.lo.u32 r, r, 16, w5;)",
     {},
     "",
     true},
    {"mov.u32 of %laneid, and the lanes of a short warp", "ww:", "$OP r, %laneid; activemask.b32 s;", {}, "", true},
    {"mov.u32 of %lanemask_lt and _le", "ww:", "$OP r, %lanemask_lt; $OP s, %lanemask_le;"},
    {"mov.u32 of %lanemask_gt and _ge", "ww:", "$OP r, %lanemask_gt; $OP s, %lanemask_ge;"},
    {"mov.u32 of %lanemask_eq and WARP_SZ", "ww:", "$OP r, %lanemask_eq; $OP s, WARP_SZ;"},
    {"mov.u32 of %smid and %warpid", "pp:", R"($OP w0, %smid; $OP w1, %nsmid; setp.lt.u32 r, w0, w1;
        $OP w0, %warpid; $OP w1, %nwarpid; setp.lt.u32 s, w0, w1;)"},
    {"mov.u16 of %tid", "h:", "$OP r, %tid.x;"},
    {"mov.u64 of %clock64 and %globaltimer", "pp:", R"($OP l0, %clock64; $OP l2, %globaltimer; nanosleep.u32 100;
        $OP l1, %clock64; $OP l3, %globaltimer; setp.gt.u64 r, l1, l0; setp.ge.u64 s, l3, l2;)"},
    {"griddepcontrol.{wait,launch_dependents}", "w:w", "$OP; mov.b32 r, a;"},
    {"bra in a divergent loop", "ww:w", R"(and.b32 w0, a, 255;
        again: setp.le.u32 p0, w0, 1; @p0 $OP done; add.u32 r, r, 1; max.u32 s, s, w0;
        and.b32 w1, w0, 1; setp.eq.u32 p1, w1, 0; @p1 $OP even; mad.lo.u32 w0, w0, 3, 1; $OP again;
        even: shr.u32 w0, w0, 1; $OP again; done:)"},
    {"bra to labels of one name in several scopes", "w:pp", R"(
        { .reg .b32 t; mov.b32 t, 1; @a $OP skip; { .reg .b32 t; mov.b32 t, 2; @b $OP skip; add.u32 r, r, t; skip: }
          add.u32 r, r, t; skip: }
        { @b $OP skip; add.u32 r, r, 4; skip: })"},
    {"brx.idx", "w:wn", R"(rem.u32 w0, b, 4; cases: .branchtargets zero, one, two, one; $OP w0, cases;
        zero: add.u32 r, a, 1; one: xor.b32 r, r, 0x55; bra done; two: not.b32 r, a; done:)"},
    {"call with recursion",
     "w:n",
     R"(.param .b32 in; .param .b32 out; rem.u32 w0, a, 9; st.param.b32 [in], w0;
        $OP (out), fibonacci, (in); ld.param.b32 r, [out];)",
     {},
     recursive_function},
    {"call.uni with structs",
     "ll:l",
     R"(.param .align 8 .b8 in[16]; .param .b32 extra; .param .align 8 .b8 out[16];
        not.b64 l0, a; st.param.v2.b64 [in], {a, l0}; st.param.b32 [extra], thread; $OP (out), rearrange, (in, extra);
        ld.param.b64 r, [out]; ld.param.b64 s, [out+8];)",
     {},
     struct_function},
    {"call through a pointer",
     "ww:wp",
     R"(.param .b32 in; .param .b32 out;
        shape: .callprototype (.param .b32 _) _ (.param .b32 _);
        mov.u64 l0, triple; ld.global.u64 l1, [functions+8]; selp.b64 l2, l0, l1, b;
        st.param.b32 [in], a; $OP (out), l2, (in), shape; ld.param.b32 r, [out]; setp.eq.u64 p0, l0, l1;
        selp.b32 s, 1, 2, p0;)",
     {},
     two_functions},
    {"call with a pointer to local memory",
     "w:wp",
     R"(st.b32 [generic_cell], a; @b bra away;
        { .param .b64 in; st.param.b64 [in], generic_cell; $OP halve, (in); }
        away: ld.b32 r, [generic_cell];)",
     {},
     pointer_function},
    {"call that indexes its parameter",
     "w:ln",
     R"(.param .align 4 .b8 in[8]; .param .b32 index; .param .b32 out;
        mov.b64 {w0, w1}, a; st.param.b32 [in], w0; st.param.b32 [in+4], w1; and.b32 w2, b, 7; st.param.b32 [index], w2;
        $OP (out), byte_of, (in, index); ld.param.b32 r, [out];)",
     {},
     indexing_function},
    {"call from two places to one shuffle",
     "w:wp",
     R"(@b bra other;
        { .param .b32 in; .param .b32 out; st.param.b32 [in], a; $OP (out), neighbour, (in); ld.param.b32 r, [out]; }
        bra done; other:
        { .param .b32 in; .param .b32 out; st.param.b32 [in], 7; $OP (out), neighbour, (in); ld.param.b32 w0, [out]; }
        not.b32 r, w0; done:)",
     {},
     shuffling_function},
    {"call.uni with a barrier inside",
     "w:w",
     ".param .b32 in; .param .b32 out; st.param.b32 [in], a; $OP (out), broadcast, (in); ld.param.b32 r, [out];",
     {},
     broadcasting_function},
    {"call guarded, that never returns", "w:wp", "@b $OP leave; mov.b32 r, a;", {}, exiting_function},
};

}  // namespace

std::span<const Pattern> warp_patterns() { return warp_table; }
std::span<const Pattern> control_patterns() { return control_table; }

}  // namespace spanlab::conformance
