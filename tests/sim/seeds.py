"""Programs that between them reach most of the simulator. Given a folder, writes them there."""

import sys
from pathlib import Path

from sim.assembler import FENCE, GET, LIST, OPCODES, PUT, dma, elf, wait


def _library_call(operation, text, arguments):
    """The arguments are at 0x100, the text at 0x180, and a va_list's values at 0x1c0."""
    slots = "".join(f"{value:08x}".ljust(32, "0") for value in arguments)
    values = "".join(
        f"{value:08x}".ljust(32, "0") for value in (0x180, 7, 0x40040000, 0x181, 0x300)
    )
    return f"""stop 0x2100; .long {operation}<<24|0x100; stop 0x2000; .org 0x100; .hex {slots}
               .org 0x180; .hex {text.hex()}00; .org 0x1c0; .hex {values}"""


def _every_instruction():
    names = list(OPCODES)
    words = [OPCODES[name][0] << 21 for name in names[names.index("cbd") : names.index("br")]]
    body = ""
    for i, word in enumerate(words):
        t, a, b = 3 + i % 3, 3 + i % 4, 3 + i % 5
        body += f".long {word | b << 14 | a << 7 | t}; a 9,9,{t}; xor {b},9,8;"
    return f"""lqa 8,0x10; il 10,3; top: {body} hbrr last,top
               ai 10,10,-1; 8 * lnop; last: brnz 10,top; stop 1"""


PROGRAMS = {
    "instructions": _every_instruction(),
    "transfers": dma(PUT, 0, 0, 256) + dma(GET | FENCE, 0x1000, 0, 256) + wait() + "bra 0x1090",
    "lists": f"""{dma(PUT | LIST, 0, 0x200, 24, 1)} {dma(0xC0, 0, 0, 0)}
                 {dma(GET, 0x800, 0x100, 16)} rdch 3,25; il 4,1; wrch 26,4; {wait(3, 1)} stop 1
                 .org 0x200; .hex 800000200000010000000004000002040000001000000400""",
    "atomics": dma(0xD0, 0x400, 0, 128) + "rdch 3,27;" + dma(0xB4, 0, 0, 128) + "rdch 4,27; stop 1",
    "events": """rdch 3,0; wrch 2,3; rdch 4,29; wrch 28,4; irete 0
                 start: il 3,0x231; wrch 1,3; il 4,9; wrch 7,4; ila 5,idle; bie 5; idle: br idle""",
    "printf": _library_call(37, b"%s|%-+5hhd|%.3f|%p|%n%*c", (0x180, 0x1C0, 0)),
    "snprintf": _library_call(39, b"%.5s %llx %g", (0x400, 9, 0x180, 0x1C0, 0)),
    "sscanf": _library_call(41, b"12 ab\0%2i %[a-c]%lf", (0x180, 0x186, 0x1C0, 0)),
    "fwrite": _library_call(18, b"text", (0x180, 2, 2, 2)),
}
IMAGES = {name: elf(f"main: {source}", ["main"]) for name, source in PROGRAMS.items()}

if __name__ == "__main__":
    for name, image in IMAGES.items():
        Path(sys.argv[1], name).write_bytes(image)
