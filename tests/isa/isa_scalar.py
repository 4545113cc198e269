"""Tables of the instruction forms that give each thread one result."""

import itertools
import re

from isa_probe import Probe, Tolerance
from isa_values import KINDS, kind_of, operand_table

INTEGERS = "{u16,s16,u32,s32,u64,s64}"
ROUNDINGS = "{rn,rz,rm,rp}"
TO_INTEGER = "{rni,rzi,rmi,rpi}"
FLOAT_TESTS = "{eq,ne,lt,le,gt,ge,equ,neu,ltu,leu,gtu,geu,num,nan}"
HALVES = "{f16,f16x2}"
BRAINS = "{bf16,bf16x2}"
WIDER = {"u16": "u32", "s16": "s32", "u32": "u64", "s32": "s64"}

# What a form may use besides its result d and its operands a, b, c, e.
HELPERS = {
    "t": ".reg .b32 t;",
    "u": ".reg .b32 u;",
    "w": ".reg .b64 w;",
    "h": ".reg .b16 h;",
    "k": ".reg .b16 k;",
    "p": ".reg .pred p;",
    "q": ".reg .pred q;",
    "own": ".reg .b32 own; mov.u32 own, %%tid.x; mad.lo.u32 own, own, 8, %2;",
    "halves": ".reg .b32 halves; mov.u32 halves, %%laneid; and.b32 halves, halves, 16;"
    " shl.b32 halves, 0xffff, halves;",
}


def expand(pattern):
    """Brace expansion as in a shell. PTX's own braces are left alone: they hold a space."""
    parts = re.split(r"\{([^{} ]*)\}", pattern)
    choices = [part.split(",") if index % 2 else [part] for index, part in enumerate(parts)]
    return ["".join(choice) for choice in itertools.product(*choices)]


def _register(name, kind):
    return f".reg .pred {name};" if kind == "pred" else f".reg .b{max(KINDS[kind].bits, 16)} {name};"


def _probe(text, result, operands, tolerance):
    words = set(re.findall(r"(?<![.\w%])\w+", text))
    lines = [".reg .b16 flag;", _register("d", result), *(code for h, code in HELPERS.items() if h in words)]
    for slot, (name, kind) in enumerate(zip("abce", operands, strict=False)):
        target = "flag" if kind == "pred" else name
        lines += [_register(name, kind), f"ld.global.b{KINDS[kind].bits} {target}, [%0+{8 * slot}];"]
        if kind == "pred":
            lines.append(f"setp.ne.b16 {name}, flag, 0;")
    lines.append(text.replace("%", "%%").replace("[in", "[%0").replace("[out", "[%1") + ";")
    if result == "pred":
        lines.append("selp.b16 flag, 1, 0, d;")
    lines.append(f"st.global.b{KINDS[result].bits} [%1], {'flag' if result == 'pred' else 'd'};")
    return Probe(
        text, " ".join(lines), operand_table(operands), KINDS[result].bits // 8, result, operands, tolerance
    )


def forms(pattern, signature, template=None, tolerance=None):
    """Probes for each opcode of `pattern`.

    `signature` lists the types of the result and the operands. There and in `template`, T is the opcode's
    last type, S the one before it and W twice T. In `template`, OP is the opcode.
    """
    for opcode in expand(pattern):
        *_, before, last = ["", *opcode.split(".")]
        names = {"T": last, "S": before, "W": WIDER.get(last), "OP": opcode}
        result, *operands = (kind_of(names.get(word) or word) for word in signature.split())
        names["B"] = f"b{KINDS[result].bits}"
        text = template or "OP " + ", ".join("dabce"[: len(operands) + 1])
        text = re.sub(r"\b(OP|[TSWB])\b", lambda match, names=names: names[match[0]], text)
        yield _probe(text, result, tuple(operands), tolerance)


def integer():
    yield from forms("{add,sub,mul.lo,mul.hi,div,rem,min,max}." + INTEGERS, "T T T")
    yield from forms("{add,sub}.sat.s32", "T T T")
    yield from forms("{mad.lo,mad.hi,sad}." + INTEGERS, "T T T T")
    yield from forms("{mad,mad24}.hi.sat.s32", "T T T T")
    yield from forms("mul.wide.{u16,s16,u32,s32}", "W T T")
    yield from forms("mad.wide.{u16,s16,u32,s32}", "W T T W")
    yield from forms("mul24.{lo,hi}.{u32,s32}", "T T T")
    yield from forms("mad24.{lo,hi}.{u32,s32}", "T T T T")
    yield from forms("{abs,neg}.{s16,s32,s64}", "T T")
    yield from forms("{dp4a,dp2a.lo,dp2a.hi}.{u32,s32}.{u32,s32}", "T T T T")
    wide = "{u32,s32,u64,s64}"
    yield from forms("add.cc." + wide, "T T T", "OP d, a, b; addc.T d, d, 0")
    yield from forms("sub.cc." + wide, "T T T", "OP d, a, b; subc.T d, d, 0")
    yield from forms("addc.cc." + wide, "T T T T", "add.cc.T d, c, c; OP d, a, b; addc.T d, d, d")
    yield from forms("subc.cc." + wide, "T T T T", "sub.cc.T d, 0, c; OP d, a, b; subc.T d, c, d")
    yield from forms("mad.{lo,hi}.cc." + wide, "T T T T", "OP d, a, b, c; madc.hi.T d, a, b, d")
    yield from forms("madc.{lo,hi}.cc." + wide, "T T T T", "add.cc.T d, c, c; OP d, a, b, c; addc.T d, d, d")
    yield from forms("{and,or,xor}.{b16,b32,b64,pred}", "T T T")
    yield from forms("{not,cnot}.{b16,b32,b64}", "T T")
    yield from forms("{not,mov}.pred", "T T")
    yield from forms("{shl,shr}.{b16,b32,b64}", "T T shift")
    yield from forms("shr." + INTEGERS, "T T shift")
    yield from forms("shf.{l,r}.{wrap,clamp}.b32", "T T T shift")
    yield from forms("{popc,clz}.{b32,b64}", "b32 T")
    yield from forms("brev.{b32,b64}", "T T")
    yield from forms("bfind{,.shiftamt}." + wide, "b32 T")
    yield from forms("bfe." + wide, "T T field field")
    yield from forms("bfi.{b32,b64}", "T T T field field")
    yield from forms("fns.b32", "T T lane offset")
    yield from forms("bmsk.{clamp,wrap}.b32", "T shift shift")
    yield from forms("szext.{clamp,wrap}.{u32,s32}", "T T shift")
    yield from forms("prmt.b32{,.f4e,.b4e,.rc8,.ecl,.ecr,.rc16}", "b32 b32 b32 b32")
    for table in ("0x00", "0x1a", "0x6a", "0x80", "0x96", "0xca", "0xe8", "0xfe"):
        yield from forms("lop3.b32", "T T T T", f"OP d, a, b, c, {table}")
    for constant in ("-1", "7", "0x7f01", "010", "0b101"):
        yield from forms("{add,mul.hi,div,rem,min}." + INTEGERS, "T T", f"OP d, a, {constant}")
    for bits in (0, 3, 31, 32, 70):
        yield from forms("{shl.b32,shl.b64,shr.s16,shr.u32,shr.s32,shr.s64}", "T T", f"OP d, a, {bits}")
    yield from forms("mov.b32", "T b16 b16", "OP d, { a, b }")
    yield from forms("mov.b64", "T b32 b32", "OP d, { a, b }")
    yield from forms("mov.b64", "T b16 b16 b16 b16", "OP d, { a, b, c, e }")
    yield from forms("mov.b32", "b16 T", "OP { _, d }, a")
    yield from forms("mov.b64", "b32 T", "OP { t, u }, a; sub.u32 d, t, u")
    yield from forms("mov.b64", "b16 T", "OP { h, _, d, k }, a; sub.u16 d, d, h; xor.b16 d, d, k")
    yield from forms(
        "{vabsdiff,vadd,vsub,vmin,vmax}{2,4}.{u32.u32.u32,s32.s32.s32}{,.sat,.add}", "b32 b32 b32 b32"
    )
    yield from forms("{vavrg2,vavrg4}.{u32.u32.u32,s32.s32.s32}", "b32 b32 b32 b32")
    yield from forms("vset{2,4}.{u32.u32,s32.s32}.{eq,lt,ge}", "b32 b32 b32 b32")
    yield from forms("{vabsdiff,vsub,vmin,vmax}.{u32.u32.u32,s32.s32.s32}{,.sat}", "b32 b32 b32")
    yield from forms("vadd.{u32.u32.u32,s32.s32.s32}", "b32 b32 b32")
    yield from forms("{vabsdiff,vadd,vmin}.{u32.u32.u32,s32.s32.s32}.add", "b32 b32 b32 b32")
    yield from forms("{vshl,vshr}.u32.u32.u32.{clamp,wrap}.add", "b32 b32 shift b32")


def floating():
    yield from forms("{add,sub,mul}{,.rn,.rz,.rm,.rp}{.f32,.ftz.f32,.sat.f32,.ftz.sat.f32,.f64}", "T T T")
    yield from forms("fma." + ROUNDINGS + "{.f32,.ftz.f32,.sat.f32,.ftz.sat.f32,.f64}", "T T T T")
    yield from forms("mad.{rn,rz}{.f32,.ftz.sat.f32,.f64}", "T T T T")
    yield from forms("div." + ROUNDINGS + "{.f32,.ftz.f32,.f64}", "T T T")
    yield from forms("{rcp,sqrt}." + ROUNDINGS + "{.f32,.ftz.f32,.f64}", "T T")
    yield from forms("{abs,neg}{.f32,.ftz.f32,.f64}", "T T")
    yield from forms("{min,max}{.f32,.ftz.f32,.NaN.f32,.ftz.NaN.f32,.f64}", "T T T")
    yield from forms("copysign.{f32,f64}", "T T T")
    yield from forms("testp.{finite,infinite,number,notanumber,normal,subnormal}.{f32,f64}", "pred T")
    for constant in ("0f3FC00000", "0d3FB999999999999A", "-1.25", "1e-3"):
        yield from forms("{add,mul}.rn.f32", "T T", f"OP d, a, {constant}")
    yield from forms("mul.rn.f64", "T T", "OP d, a, 0dBFB999999999999A")
    # The bounds are those that the PTX manual states, with room for a rounding of our own.
    two_ulp = Tolerance(2**-21.5, 2**-148)
    yield from forms("{rcp,sqrt,rsqrt,ex2}.approx{,.ftz}.f32", "T T", tolerance=two_ulp)
    yield from forms("div.{approx,full}{,.ftz}.f32", "T T T", tolerance=two_ulp)
    yield from forms("lg2.approx{,.ftz}.f32", "T T", tolerance=Tolerance(2**-21.5, 2**-22))
    yield from forms("{sin,cos}.approx{,.ftz}.f32", "T angle", tolerance=Tolerance(0, 2**-20.5))
    yield from forms("tanh.approx.f32", "T T", tolerance=Tolerance(2**-11))
    yield from forms("rsqrt.approx.f64", "T T", tolerance=Tolerance(2**-51))
    yield from forms("{rcp,rsqrt}.approx.ftz.f64", "T T", tolerance=Tolerance(2**-19))
    yield from forms("{ex2,tanh}.approx." + HALVES, "T T", tolerance=Tolerance(2**-9.9, 2**-24))
    yield from forms("{add,sub,mul}{,.rn}{,.ftz}{,.sat}." + HALVES, "T T T")
    yield from forms("fma.rn{,.ftz}{,.sat,.relu}." + HALVES, "T T T T")
    yield from forms("fma.rn{,.relu}." + BRAINS, "T T T T")
    yield from forms("{abs,neg}{,.ftz}." + HALVES, "T T")
    yield from forms("{abs,neg}." + BRAINS, "T T")
    yield from forms("{min,max}{,.ftz}{,.NaN}." + HALVES, "T T T")
    yield from forms("{min,max}{,.NaN}." + BRAINS, "T T T")


def conversion():
    every = "{u8,s8,u16,s16,u32,s32,u64,s64}"
    yield from forms(f"cvt.{every}.{every}", "S T")
    for target, source in itertools.product(expand(every), repeat=2):
        narrows = int(target[1:]) < int(source[1:])
        if narrows or (source[0], target[0]) == ("s", "u") or (target[1:] == source[1:] and target != source):
            yield from forms(f"cvt.sat.{target}.{source}", "S T")
    # Registers may be wider than the instruction's types.
    yield from forms("cvt.{u8,s8,u16,s16}.{u8,s8,s16,s32}", "b32 b32", "OP d, a; mov.b32 d, d")
    yield from forms("cvt.{s64,u64}.{s8,u16,s32}", "b64 b64", "OP d, a; mov.b64 d, d")
    yield from forms("cvt.rzi.{s8,u8,s16}.f32", "b32 T", "OP d, a; mov.b32 d, d")
    yield from forms(f"cvt.{ROUNDINGS}.{{f16,f32,f64}}.{every}", "S T")
    yield from forms("cvt.rn{.ftz,.sat}.f32.{s32,u64}", "S T")
    yield from forms(f"cvt.{TO_INTEGER}.{every}.{{f16,f32,f64}}", "S T")
    yield from forms(f"cvt.{TO_INTEGER}{{.ftz,.sat}}.{{u8,s32,u32,s64}}.f32", "S T")
    yield from forms(f"cvt.{TO_INTEGER}{{,.sat}}.{{f16.f16,f32.f32,f64.f64}}", "S T")
    yield from forms(f"cvt.{TO_INTEGER}.ftz.f32.f32", "S T")
    yield from forms(f"cvt.{ROUNDINGS}{{,.sat}}.{{f16.f32,f16.f64,f32.f64}}", "S T")
    yield from forms(f"cvt.{ROUNDINGS}.ftz.{{f16.f32,f32.f64}}", "S T")
    yield from forms("cvt{,.sat}.{f32.f16,f64.f16,f64.f32,f32.f32,f64.f64}", "S T")
    yield from forms("cvt.ftz{,.sat}.{f32.f16,f64.f32,f32.f32}", "S T")
    yield from forms("cvt.f32.bf16", "S T")
    yield from forms("cvt.{rn,rz}{.bf16,.relu.bf16,.relu.f16,.satfinite.f16,.satfinite.bf16}.f32", "S T")
    yield from forms("cvt.{rn,rz}{,.relu,.satfinite}.{f16x2,bf16x2}.f32", "S T T")
    yield from forms("cvt.rna{,.satfinite}.tf32.f32", "b32 T")
    yield from forms("cvt.pack.sat.{u16,s16}.s32", "b32 T T")
    yield from forms("cvt.pack.sat.{u8,s8,u4,s4,u2,s2}.s32.b32", "T T T T")


def comparison():
    yield from forms("setp.{eq,ne,lt,le,gt,ge}." + INTEGERS, "pred T T")
    yield from forms("setp.{lo,ls,hi,hs}.{u16,u32,u64}", "pred T T")
    yield from forms("setp.{eq,ne}.{b16,b32,b64}", "pred T T")
    yield from forms("setp." + FLOAT_TESTS + "{.f32,.ftz.f32,.f64,.f16,.ftz.f16}", "pred T T")
    both = "selp.b32 t, 1, 0, p; selp.b32 u, 2, 0, q; or.b32 d, t, u"
    yield from forms("setp." + FLOAT_TESTS + ".f16x2", "b32 T T", f"OP p|q, a, b; {both}")
    yield from forms("setp.lt.{s32,f32}", "b32 T T", f"OP p|q, a, b; {both}")
    for sign in ("", "!"):
        pattern = "setp.ge.{and,or,xor}.{s32,u64,f32,f16x2}"
        yield from forms(pattern, "b32 T T pred", f"OP p|q, a, b, {sign}c; {both}")
        yield from forms("set.lt.{and,or,xor}.{u32,f32}.{s32,f32}", "S T T pred", f"OP d, a, b, {sign}c")
        yield from forms("add.s32", "T T T pred", f"mov.b32 d, a; @{sign}c OP d, a, b")
    yield from forms("set.{eq,lt,ge}.{u32,s32,f32}.{s16,u32,s32,u64,f64}", "S T T")
    yield from forms("set." + FLOAT_TESTS + ".{u32.f32,ftz.f32.f32,f16.f16,f16x2.f16x2,u32.f16x2}", "S T T")
    yield from forms(
        "set.{eq,gt}.{s32.f32,f32.f32,f16.f32,f16.s32,u16.f16,s32.f16,ftz.f16.f16,ftz.u32.f16x2}", "S T T"
    )
    yield from forms("selp.{b16,u16,s32,b32,b64,f32,f64}", "T T T pred")
    yield from forms("slct.{b16,u32,f32,b64,f64}.{s32,f32}", "S S S T")
    yield from forms("slct.ftz.b32.f32", "S S S T")


def collective():
    shuffles = "shfl.sync.{up,down,bfly,idx}.b32"
    yield from forms(shuffles, "T T shift clamp", "OP d, a, b, c, -1")
    yield from forms(shuffles, "pred T shift clamp", "OP t|d, a, b, c, -1")
    yield from forms("shfl.sync.{down,bfly,idx}.b32", "T T few", "mov.b32 d, a; OP d, d, b, 0x101f, halves")
    for mask in ("-1", "halves"):
        for sign in ("", "!"):
            vote = f"setp.lt.s32 p, a, b; OP d, {sign}p, {mask}"
            yield from forms("vote.sync.{all,any,uni}.pred", "T b32 b32", vote)
            yield from forms("vote.sync.ballot.b32", "T b32 b32", vote)
        yield from forms("match.any.sync.{b32,b64}", "b32 T T", f"OP d, a, {mask}")
        yield from forms("match.all.sync.{b32,b64}", "b32 T T", f"OP d|p, a, {mask}; @!p add.u32 d, d, 5")
        yield from forms("redux.sync.{add,min,max}.{u32,s32}", "T T", f"OP d, a, {mask}")
        yield from forms("redux.sync.{and,or,xor}.b32", "T T T", f"OP d, a, {mask}")
    low_half = "setp.eq.u32 d, a, 1; setp.eq.u32 p, halves, 0xffff; setp.lt.s32 q, a, b; @p OP d, q, 0xffff"
    yield from forms("vote.sync.{all,any}.pred", "T b32 b32", low_half)
    yield from forms("activemask.b32", "T T", "bar.warp.sync -1; OP d")
    yield from forms("{bar,barrier}.red.popc.u32", "T pred", "OP d, 0, a")
    yield from forms(
        "{bar,barrier}.red.{and,or}.pred", "T b32 b32", "setp.eq.u32 p, a, 0x9999; OP d, 1, 128, !p"
    )
    for register in expand("{laneid,tid.x,ntid.x,ctaid.x,nctaid.y}") + expand("lanemask_{eq,lt,le,gt,ge}"):
        yield from forms("mov.u32", "T T", f"OP d, %{register}")


def memory():
    operations = [
        "add.{u32,s32,u64,f32,f64,noftz.f16,noftz.f16x2}",
        "{min,max}.{u32,s32,u64,s64}",
        "{and,or,xor}.{b32,b64}",
        "{inc,dec}.u32",
    ]
    for space, place in ((".global", "[out]"), (".shared", "[own]"), ("", "[out]")):
        before, after = f"st{space}.B {place}, a", f"ld{space}.B d, {place}"
        for operation in [*operations, "exch.{b32,b64}"]:
            yield from forms(f"atom{space}.{operation}", "T T T", f"{before}; OP d, {place}, b; {after}")
        for operation in operations:
            yield from forms(f"red{space}.{operation}", "T T T", f"{before}; OP {place}, b; {after}")
        swap = f"atom{space}.cas.{{b16,b32,b64}}"
        yield from forms(swap, "T T T T", f"{before}; OP d, {place}, b, c; {after}")
        yield from forms(swap, "T T T T", f"{before}; OP d, {place}, b, c")
        yield from forms(f"atom{space}.{operations[0]}", "T T T", f"{before}; OP d, {place}, b")
    ordered = "atom.{relaxed,acquire,release,acq_rel}.{cta,gpu,sys}.global.add.u32"
    yield from forms(ordered, "T T T", "st.global.B [out], a; OP d, [out], b; ld.global.B d, [out]")
    narrow = "{u8,s8,b8,u16,s16,b16,u32,s32,b32}"
    for result in ("b32", "b64"):
        yield from forms(
            "ld.shared." + narrow, f"{result} b64", "st.shared.b64 [own], a; OP d, [own+4]; mov.B d, d"
        )
    yield from forms(
        "st.shared." + narrow, "b64 b64 b64", "st.shared.B [own], a; OP [own+4], b; ld.shared.B d, [own]"
    )
    hinted = (
        "ld{.global.ca,.global.cg,.global.cs,.global.lu,.global.cv,.volatile.global,.relaxed.gpu,.acquire.sys"
    )
    hinted += ",.weak.global,.global.L1::evict_last,.global.L1::no_allocate,.global.L2::128B}.b32"
    yield from forms(hinted, "T T", "st.global.B [out], a; OP d, [out]")
    hinted = "st{.global.wb,.global.cg,.global.cs,.global.wt,.volatile,.relaxed.cta,.release.gpu.global}.b32"
    yield from forms(hinted, "T T", "OP [out], a; ld.global.B d, [out]")
    yield from forms(
        "ld.global.nc{,.L1::evict_first,.L2::256B}.{s8,u16,f32}", "b32 b64", "OP d, [in+4]; mov.B d, d"
    )
    policy = "createpolicy.fractional.L2::evict_last.b64 w, 0.5; OP d, [in], w"
    yield from forms("ld.global.L2::cache_hint.b32", "T T", policy)
    vector = "st.shared.b64 [own], a; OP { t, u }, [own]; mov.b64 d, { u, t }"
    yield from forms("ld.shared.v2.{s8,u8,s16,u16,u32}", "b64 b64", vector)
    fences = "{membar.cta,membar.gl,membar.sys,fence.sc.gpu,fence.acq_rel.cta,fence.sys}"
    yield from forms(fences, "b32 b32", "OP; mov.b32 d, a")
    yield from forms("{prefetch.global.L1,prefetch.L2}", "b32 b32", "OP [out]; mov.b32 d, a")
    generic = "cvt.u64.u32 w, own; cvta.shared.u64 w, w; OP d, w"
    yield from forms("isspacep.{global,shared,local}", "pred b32", generic)
