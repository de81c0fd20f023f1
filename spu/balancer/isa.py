"""The instructions that a kernel may contain: operands, pipe and latency."""

from typing import NamedTuple

EVEN, ODD = 0, 1


class BalancerError(Exception):
    """The input is outside what the balancer handles, or its own output failed the check."""


class Kind(NamedTuple):
    """`operands` has a letter each: t written, r read, x both, i literal, m `literal(register)`."""

    operands: str
    pipe: int
    latency: int


_ROWS = (
    ("trr", EVEN, 2, "a ah sf sfh cg bg and andc or orc xor nand nor eqv"),
    ("trr", EVEN, 2, "ceq ceqh ceqb cgt cgth cgtb clgt clgth clgtb"),
    ("tri", EVEN, 2, "ai ahi sfi sfhi andi andhi andbi ori orhi orbi xori xorhi xorbi"),
    ("tri", EVEN, 2, "ceqi ceqhi ceqbi cgti cgthi cgtbi clgti clgthi clgtbi"),
    ("xrr", EVEN, 2, "addx sfx cgx bgx"),
    ("trrr", EVEN, 2, "selb"),
    ("tr", EVEN, 2, "clz xsbh xshw xswd"),
    ("ti", EVEN, 2, "il ilh ilhu ila"),
    ("xi", EVEN, 2, "iohl"),
    ("trr", EVEN, 4, "shl shlh rot roth rotm rothm rotma rotmah absdb avgb sumb"),
    ("tri", EVEN, 4, "shli shlhi roti rothi rotmi rothmi rotmai rotmahi"),
    ("tr", EVEN, 4, "cntb"),
    ("trr", EVEN, 7, "mpy mpyu mpyh mpys mpyhh mpyhhu"),
    ("tri", EVEN, 7, "mpyi mpyui"),
    ("trrr", EVEN, 7, "mpya"),
    ("xrr", EVEN, 7, "mpyhha mpyhhau"),
    ("", EVEN, 0, "nop"),
    ("trrr", ODD, 4, "shufb"),
    ("trr", ODD, 4, "shlqbi shlqby shlqbybi rotqbi rotqby rotqbybi rotqmbi rotqmby rotqmbybi"),
    ("trr", ODD, 4, "cbx chx cwx cdx"),
    ("tri", ODD, 4, "shlqbii shlqbyi rotqbii rotqbyi rotqmbii rotqmbyi"),
    ("tr", ODD, 4, "fsm fsmh fsmb gb gbh gbb orx"),
    ("ti", ODD, 4, "fsmbi"),
    ("tm", ODD, 4, "cbd chd cwd cdd"),
    ("tm", ODD, 6, "lqd"),
    ("ti", ODD, 6, "lqa lqr"),
    ("trr", ODD, 6, "lqx"),
    ("rm", ODD, 1, "stqd"),
    ("ri", ODD, 1, "stqa stqr brz brnz brhz brhnz"),
    ("rrr", ODD, 1, "stqx"),
    ("i", ODD, 1, "br"),
    ("r", ODD, 1, "bi"),
    ("", ODD, 0, "lnop hbrp hbr hbra hbrr"),
)
KINDS = {op: Kind(*row[:3]) for row in _ROWS for op in row[3].split()}

LOADS = frozenset(("lqd", "lqa", "lqr", "lqx"))
STORES = frozenset(("stqd", "stqa", "stqr", "stqx"))
BRANCHES = frozenset(("br", "bi", "brz", "brnz", "brhz", "brhnz"))

STACK_POINTER = 1
# $127 is the one register that spu-gcc will not let a callee clobber.
REGISTERS: tuple[int, ...] = (0, *range(2, 127))
