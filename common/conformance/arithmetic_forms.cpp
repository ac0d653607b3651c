// The forms that turn registers into registers.
#include "conformance/form.hpp"

namespace spanlab::conformance {
namespace {

// c sets the carry flag, or the borrow, and s shows it afterwards.
constexpr std::string_view with_carry = R"(selp.b32 w0, -1, 0, c; add.cc.u32 w0, w0, 1;
  $OP r, a, b; addc.u32 w0, 0, 0; setp.ne.u32 s, w0, 0;)";
constexpr std::string_view with_borrow = R"(selp.b32 w0, 1, 0, c; sub.cc.u32 w0, 0, w0;
  $OP r, a, b; subc.u32 w0, 0, 0; setp.ne.u32 s, w0, 0;)";
constexpr std::string_view product_with_carry = R"(selp.b32 w0, -1, 0, d; add.cc.u32 w0, w0, 1;
  $OP r, a, b, c; addc.u32 w0, 0, 0; setp.ne.u32 s, w0, 0;)";

/// Only some lanes run it, and its result is also a source.
constexpr std::string_view guarded = "mov.b$BITS r, a; @c $OP r, r, b;";

// The ISA's bounds, with the half of a last place by which the emulator's own rounding may be off.
constexpr double f32_place = 0x1p-23;
constexpr double f32_least = 0x1p-149;
constexpr Tolerance one_place{1.5 * f32_place, f32_least};
constexpr Tolerance two_places{2.5 * f32_place, 2 * f32_least};

constexpr Pattern integer_table[] = {
    {"{add,sub,mul.lo,mul.hi,div,rem,min,max}.{u,s}{16,32,64}", "T:TT"},
    {"{mad.lo,mad.hi,sad}.{u,s}{16,32,64}", "T:TTT"},
    {"{neg,abs}.s{16,32,64}", "T:T"},
    {"mul.wide.{u,s}{16,32}", "W:TT"},
    {"mad.wide.{u,s}{16,32}", "W:TTW"},
    {"{add.sat,sub.sat,min.relu,max.relu}.s32", "T:TT"},
    {"{add,min,max}.{u,s}16x2", "w:ww"},
    {"{min,max}.relu.s16x2", "w:ww"},
    {"mul24.{lo,hi}.{u,s}32", "T:TT"},
    {"mad24.{lo,hi}.{u,s}32", "T:TTT"},
    {"{mad,mad24}.hi.sat.s32", "T:TTT"},
    {"{dp4a,dp2a.lo,dp2a.hi}.{u,s}32.{u,s}32", "T:TTT"},
    {"{add.cc,addc,addc.cc}.{u32,s32,u64}", "Tp:TTp", with_carry},
    {"{sub.cc,subc,subc.cc}.{u32,s32,u64}", "Tp:TTp", with_borrow},
    {"{mad,madc}.{lo,hi}.cc.{u,s}{32,64}", "Tp:TTTp", product_with_carry},
    {"madc.{lo,hi}.{u,s}32", "Tp:TTTp", product_with_carry},
    {"{vshl,vshr}.u32.u32.u32.clamp.add", "T:TnT"},
    {"vadd.{u32.u32.u32,s32.s32.s32}.add", "T:TTT"},
    {"{add,mul.hi}.{u32,u64} guarded", "T:TTp", guarded},
    {"{add,mul.lo,div,rem,max}.s{16,32,64} with a constant", "T:T", "$OP r, a, -7;"},
    {"mul.wide.{u,s}32 by constants", "WW:T", "$OP r, a, 4; $OP s, a, -12;"},
    {"add.s64 with an expression", "T:T", "$OP r, a, (1 << 40) - 0x10 * WARP_SZ / 010 + (~0b101 & 15U);"},
};

constexpr Pattern bit_table[] = {
    {"mov.{pred,b16,b32,b64,u16,u32,u64,s16,s32,s64,f32,f64}", "T:T"},
    {"mov.f32 of constants", "TT:", "$OP r, 0fBF800001; $OP s, 0.1;"},
    {"mov.f64 of constants", "TT:", "$OP r, 0d3FF0000000000001; $OP s, -2.5e-3;"},
    {"mov.b32 of halves", "w:w", "$OP {h0, h1}, a; $OP r, {h1, h0};"},
    {"mov.b32 of bytes", "w:w", ".reg .b8 e<4>; $OP {e0, e1, e2, e3}, a; $OP r, {e2, e0, e3, e1};"},
    {"mov.b64 of halves", "lw:l", "$OP {w0, w1}, a; $OP r, {w1, w0}; $OP {_, s}, a;"},
    {"mov.b64 of quarters", "l:l", "$OP {h0, h1, h2, h3}, a; $OP r, {h2, h0, h3, h1};"},
    {"mov.b128", "ll:l", R"(.reg .b128 q<2>; not.b64 l0, a; $OP q0, {a, l0}; $OP {w0, w1, w2, w3}, q0;
        $OP q1, {w2, w0, w3, w1}; $OP {r, s}, q1;)"},
    {"mov.v2.b32", "ww:ww", ".reg .v2 .b32 v; $OP v, {a, b}; mov.b32 r, v.y; mov.b32 s, v.x;"},
    {"{and,or,xor}.{pred,b16,b32,b64}", "T:TT"},
    {"not.{pred,b16,b32,b64}", "T:T"},
    {"{and,or,xor}.pred guarded", "p:ppp", "mov.pred r, a; @!c $OP r, r, b;"},
    {"cnot.b{16,32,64}", "T:T"},
    {"lop3.b32", "TT:TTT", "$OP r, a, b, c, 0xe8; $OP s, a, b, c, 0x1d;"},
    {"shl.b{16,32,64}", "T:Tn"},
    {"shr.{b,u,s}{16,32,64}", "T:Tn"},
    {"{shl.b,shr.u,shr.s}{16,32,64} by constants", "TT:T", "$OP r, a, 5; $OP s, a, $BITS - 1;"},
    {"{shl.b,shr.u,shr.s}{16,32,64} by nothing and by too much", "TT:T", "$OP r, a, 0; $OP s, a, $BITS;"},
    {"shf.{l,r}.{wrap,clamp}.b32", "T:TTn"},
    {"{popc,clz}.b{32,64}", "w:T"},
    {"bfind{,.shiftamt}.{u,s}{32,64}", "w:T"},
    {"brev.b{32,64}", "T:T"},
    {"fns.b32", "T:Tnn", "and.b32 w0, b, 31; and.b32 w1, c, 31; sub.s32 w1, w1, 15; $OP r, a, w0, w1;"},
    {"bfe.{u,s}32", "T:Tnn"},
    {"bfi.b32", "T:TTnn"},
    // The ISA allows positions and lengths only up to 255.
    {"bfe.{u,s}64", "T:Tnn", "and.b32 w0, b, 255; and.b32 w1, c, 255; $OP r, a, w0, w1;"},
    {"bfi.b64", "T:TTnn", "and.b32 w0, c, 255; and.b32 w1, d, 255; $OP r, a, b, w0, w1;"},
    {"bmsk.{wrap,clamp}.b32", "T:nn"},
    {"szext.{wrap,clamp}.{u,s}32", "T:Tn"},
    {"prmt.b32{,.f4e,.b4e,.rc8,.ecl,.ecr,.rc16}", "T:TTT"},
};

constexpr Pattern floating_point_table[] = {
    {"{add,sub,mul}{,.ftz,.sat}.f32", "T:TT"},
    {"{add,sub,mul}.f64", "T:TT"},
    {"{add,sub,mul,div}.{rn,rz,rm,rp}.{f32,f64}", "T:TT"},
    {"{add,mul,div}.{rn,rp}.ftz.f32", "T:TT"},
    {"fma.{rn,rz,rm,rp}.{f32,ftz.f32,sat.f32,f64}", "T:TTT"},
    // A product that falls on a tie and an addend too small for a double to keep, which must still break it.
    {"fma.rn.{f32,ftz.f32} near a tie", "T:TT", R"(and.b32 w0, a, 0x807ff800; or.b32 w0, w0, 0x3f800800;
        and.b32 w1, b, 0x80000000; or.b32 w1, w1, 0x10000000; $OP r, w0, w0, w1;)"},
    {"mad.{rn,rz}.{f32,f64}", "T:TTT"},
    {"{rcp,sqrt}.{rn,rz,rm,rp}.{f32,ftz.f32,f64}", "T:T"},
    {"{min,max}.{f32,ftz.f32,NaN.f32,xorsign.abs.f32,f64}", "T:TT"},
    {"{neg,abs}.{f32,ftz.f32,f64}", "T:T"},
    {"copysign.{f32,f64}", "T:TT"},
    {"add.{f32,f64,rz.f32} guarded", "T:TTp", guarded},
    {"div.{approx,full}{,.ftz}.f32", "T:TT", "", two_places},
    {"{rcp,sqrt}.approx{,.ftz}.f32", "T:T", "", one_place},
    {"rsqrt.approx{,.ftz}.f32", "T:T", "", {1.6 * f32_place}},
    {"ex2.approx{,.ftz}.f32", "T:T", "", two_places},
    {"lg2.approx{,.ftz}.f32", "T:T", "", {2.5 * f32_place, 0x1p-22}},
    {"{sin,cos}.approx{,.ftz}.f32", "T:x", "", {0.5 * f32_place, 0x1.6ap-21}},
    {"tanh.approx.f32", "T:T", "", {0x1p-11}},
    // The ISA gives no bound for these three. The first two have 20 bits of fraction.
    {"{rcp,rsqrt}.approx.ftz.f64", "T:T", "", {0x1p-19}},
    {"rsqrt.approx.f64", "T:T", "", {0x1p-51}},
    {"{add,sub,mul,min,max}.{f16,f16x2,bf16,bf16x2}", "T:TT"},
    {"{add,mul}.{ftz,sat}.f16", "T:TT"},
    {"{min,max}.{ftz.f16,NaN.f16x2,NaN.bf16,xorsign.abs.f16}", "T:TT"},
    {"fma.rn{,.relu}.{f16,f16x2,bf16,bf16x2}", "T:TTT"},
    {"fma.rn.{ftz,sat}.f16", "T:TTT"},
    {"{neg,abs}.{f16,ftz.f16,f16x2,bf16,bf16x2}", "T:T"},
    {"ex2.approx.{f16,f16x2}", "T:T", "", {0x1.ap-10, 0x1p-24}},
    {"ex2.approx.ftz.{bf16,bf16x2}", "T:T", "", {0x1.8p-7}},
    {"tanh.approx.{f16,f16x2}", "T:T", "", {0x1p-11, 0x1.03p-11}},
    {"tanh.approx.{bf16,bf16x2}", "T:T", "", {0x1p-8, 0x1p-8}},
};

constexpr Pattern comparison_table[] = {
    {"setp.{eq,ne}.b{16,32,64}", "p:TT"},
    {"setp.{eq,ne,lt,le,gt,ge}.{u,s}{16,32,64}", "p:TT"},
    {"setp.{lo,ls,hi,hs}.u{16,32,64}", "p:TT"},
    {"setp.{eq,ne,lt,le,gt,ge,equ,neu,ltu,leu,gtu,geu,num,nan}.{f32,ftz.f32,f64,f16,bf16}", "p:TT"},
    {"setp.{lt.s32,geu.f32,le.f16x2,neu.bf16x2} with two results", "pp:TT", "$OP r|s, a, b;"},
    {"setp.{lt,eq}.{and,or,xor}.{s32,u64,f32,f16x2}", "pp:TTp", "$OP r|s, a, b, !c;"},
    {"setp.{gt.s32,ne.u64,leu.f32} guarded", "p:TTpp", "mov.pred r, d; @c $OP r, a, b;"},
    {"set.lt.{u32,s32,f32}.{u16,s32,u64,f32,f64}", "D:TT"},
    {"set.geu.{and,or,xor}.{u32,f32}.f32", "D:TTp"},
    {"set.{eq,ltu}.{f16.f16,f16.f32,u16.f16,u32.bf16,bf16.f32,f16x2.f16x2,u32.f16x2,bf16x2.bf16x2}", "D:TT"},
    {"selp.{b16,b32,b64,u16,u32,u64,s16,s32,s64,f32,f64}", "T:TTp"},
    {"slct.{b16,u32,f64}.{s32,f32}", "D:DDT"},
    {"slct.ftz.u32.f32", "D:DDT"},
    {"testp.{finite,infinite,number,notanumber,normal,subnormal}.{f32,f64}", "p:T"},
};

constexpr Pattern conversion_table[] = {
    {"cvt.{u,s}{8,16,32,64}.{u,s}{8,16,32,64}", "D:T"},
    {"cvt.{u,s}{8,16,32}.{u,s}{8,16,32} in 32-bit registers", "w:w"},
    {"cvt.{u,s}{8,32,64}.{u,s}{8,16,32} in 64-bit registers", "l:l"},
    {"cvt.{u,s}{16,32}.{u8,s8,s32} into a 64-bit register", "l:w"},
    {"cvt.sat.u{8,16,32,64}.s{8,16,32,64}", "D:T"},
    {"cvt.sat.{u8,s8}.u{16,32,64}", "D:T"},
    {"cvt.sat.{s8.u8,s8.s16,s8.s32,s8.s64,s16.u16,s16.u32,s16.u64,s16.s32,s16.s64,u16.u32,u16.u64}", "D:T"},
    {"cvt.sat.{s32.u32,s32.u64,s32.s64,u32.u64,s64.u64}", "D:T"},
    {"cvt.{rni,rzi,rmi,rpi}.{u,s}{8,16,32,64}.{f16,f32,f64}", "D:T"},
    {"cvt.{rni,rzi,rmi,rpi}.{u,s}{16,32,64}.bf16", "D:T"},
    {"cvt.{rmi,rpi}.ftz.{u32,s32,s64}.f32", "D:T"},
    {"cvt.rzi.sat.{u8,s32}.f32", "D:T"},
    {"cvt.rzi.{u,s}{8,16}.{f32,f64} into a 32-bit register", "w:T"},
    {"cvt.{rn,rz,rm,rp}.{f16,f32,f64}.{u,s}{8,16,32,64}", "D:T"},
    {"cvt.{rn,rz,rm,rp}.bf16.{u,s}{16,32,64}", "D:T"},
    {"cvt.rn.sat.f32.s32", "D:T"},
    {"cvt.{rni,rzi,rmi,rpi}.{f16.f16,bf16.bf16,f32.f32,ftz.f32.f32,f64.f64}", "D:T"},
    {"cvt.{rn,rz,rm,rp}.{f32.f64,ftz.f32.f64,f16.f32,f16.f64,bf16.f32,bf16.f64}", "D:T"},
    {"cvt.{f32.f16,f64.f16,f32.bf16,f64.bf16,f64.f32,ftz.f64.f32,f32.f32,ftz.f32.f32}", "D:T"},
    {"cvt.rn.{f16.bf16,bf16.f16,ftz.f16.f32,sat.f16.f32,sat.f32.f64}", "D:T"},
    {"cvt.sat.{f32.f32,f64.f64,f32.f16}", "D:T"},
    {"cvt.{rn,rz}.{relu,satfinite}.{f16,bf16}.f32", "D:T"},
    {"cvt.{rn,rz,rn.relu}.{f16x2,bf16x2}.f32", "D:TT"},
    {"cvt.pack.sat.{u,s}16.s32", "w:TT"},
    {"cvt.pack.sat.{u,s}{2,4,8}.s32.b32", "w:www"},
};

}  // namespace

std::span<const Pattern> integer_patterns() { return integer_table; }
std::span<const Pattern> bit_patterns() { return bit_table; }
std::span<const Pattern> floating_point_patterns() { return floating_point_table; }
std::span<const Pattern> comparison_patterns() { return comparison_table; }
std::span<const Pattern> conversion_patterns() { return conversion_table; }

}  // namespace spanlab::conformance
