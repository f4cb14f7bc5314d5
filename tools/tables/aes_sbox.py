"""The AES S-box as a circuit, checked against FIPS 197 on every input.

The gates are those of Boyar and Peralta (ePrint 2009/191), with the shorter output layer that
Calik found for NIST's collection of circuits. Bit 0 of the input u and output s is the highest.
"""

import re
from typing import NamedTuple

from tools.tables import emit

INPUT_LAYER = """
y14=u3^u5 y13=u0^u6 y9=u0^u3 y8=u0^u5 t0=u1^u2 y1=t0^u7 y4=y1^u3 y12=y13^y14 y2=y1^u0 y5=y1^u6
y3=y5^y8 t1=u4^y12 y15=t1^u5 y20=t1^u1 y6=y15^u7 y10=y15^t0 y11=y20^y9 y7=u7^y11 y17=y10^y11
y19=y10^y8 y16=t0^y11 y21=y13^y16 y18=u0^y16
"""
INVERSION = """
t2=y12&y15 t3=y3&y6 t4=t3^t2 t5=y4&u7 t6=t5^t2 t7=y13&y16 t8=y5&y1 t9=t8^t7 t10=y2&y7 t11=t10^t7
t12=y9&y11 t13=y14&y17 t14=t13^t12 t15=y8&y10 t16=t15^t12 t17=t4^y20 t18=t6^t16 t19=t9^t14
t20=t11^t16 t21=t17^t14 t22=t18^y19 t23=t19^y21 t24=t20^y18
t25=t21^t22 t26=t21&t23 t27=t24^t26 t28=t25&t27 t29=t28^t22 t30=t23^t24 t31=t22^t26 t32=t31&t30
t33=t32^t24 t34=t23^t33 t35=t27^t33 t36=t24&t35 t37=t36^t34 t38=t27^t36 t39=t29&t38 t40=t25^t39
t41=t40^t37 t42=t29^t33 t43=t29^t40 t44=t33^t37 t45=t42^t41
z0=t44&y15 z1=t37&y6 z2=t33&u7 z3=t43&y16 z4=t40&y1 z5=t29&y7 z6=t42&y11 z7=t45&y17 z8=t41&y10
z9=t44&y12 z10=t37&y3 z11=t33&y4 z12=t43&y13 z13=t40&y5 z14=t29&y2 z15=t42&y9 z16=t45&y14
z17=t41&y8
"""
OUTPUT_LAYER = """
c1=z15^z16 c2=z10^c1 c3=z9^c2 c4=z0^z2 c5=z1^z0 c6=z3^z4 c7=z12^c4 c8=z7^c6 c9=z8^c7 c10=c8^c9
c11=c6^c5 c12=z3^z5 c13=z13^c1 c14=c4^c12 s3=c3^c11 c16=z6^c8 c17=z14^c10 c18=c13^c14 s7=z12^c18
c20=z15^c16 c21=c2^z11 s0=c3^c16 s6=c10^c18 s4=c14^s3 s1=s3^c16 c26=c17^c20 s2=c26^z17 s5=c21^c17
"""


class Gate(NamedTuple):
    output: str
    left: str
    operator: str
    right: str


def parse(text: str) -> list[Gate]:
    return [Gate(*fields) for fields in re.findall(r"(\w+)=(\w+)([&^])(\w+)", text)]


def sbox_without_constant() -> list[int]:
    """Inversion in GF(256), then the linear part of the affine map."""
    powers = [1]
    for _ in range(255):
        x = powers[-1]
        powers.append(x ^ x << 1 ^ (x >> 7) * 0x11B)
    inverse = {0: 0} | dict(zip(powers, reversed(powers), strict=True))
    spread = (x ^ x << 1 ^ x << 2 ^ x << 3 ^ x << 4 for _, x in sorted(inverse.items()))
    return [(x ^ x >> 8) & 0xFF for x in spread]


def evaluate(gates: list[Gate], byte: int) -> int:
    wires = {f"u{i}": byte >> 7 - i & 1 for i in range(8)}
    for gate in gates:
        left, right = wires[gate.left], wires[gate.right]
        wires[gate.output] = left & right if gate.operator == "&" else left ^ right
    return sum(wires[f"s{i}"] << 7 - i for i in range(8))


def macro(gates: list[Gate]) -> str:
    body = [
        "typedef __typeof__((planes)[0]) wire;",
        *(f"wire u{i} = (planes)[{7 - i}];" for i in range(8)),
        *(f"wire {gate.output} = {gate.left} {gate.operator} {gate.right};" for gate in gates),
        *(f"(planes)[{7 - i}] = s{i};" for i in range(8)),
    ]
    lines = ["#define AES_SBOX(planes)", "    do {", *(8 * " " + line for line in body)]
    return (
        "/* Maps every byte x to S(x) ^ 0x63, where planes[i] holds the bits of weight 2^i. Planes\n"
        " * may be integers or vectors. The circuit is Boyar and Peralta's (ePrint 2009/191). */\n"
        + "".join(f"{line:50}\\\n" for line in lines)
        + "    } while (0)"
    )


def outputs() -> dict[str, str]:
    gates = parse(INPUT_LAYER + INVERSION + OUTPUT_LAYER)
    assert [evaluate(gates, byte) for byte in range(256)] == sbox_without_constant()
    return emit.header("common/aes_sbox_tables.h", __name__, macro(gates))
