/* The instructions that integer kernels are made of, in SSSE3. The rest go to execute.c. */
#include "spu.h"

#if defined(__GNUC__) && (defined(__x86_64__) || defined(__i386__))
#include <tmmintrin.h>

#define SSSE3 __attribute__((target("ssse3")))

SSSE3 static inline __m128i get(const void *p) { return _mm_loadu_si128((const __m128i *)p); }
SSSE3 static inline void put(void *p, __m128i x) { _mm_storeu_si128((__m128i *)p, x); }
SSSE3 static inline __m128i amount(uint32_t n) { return _mm_cvtsi32_si128((int)n); }
SSSE3 static inline __m128i invert(__m128i x) { return _mm_xor_si128(x, _mm_set1_epi32(-1)); }

SSSE3 static inline __m128i mirror(__m128i x)
{
    return _mm_shuffle_epi8(x, _mm_set_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
}

SSSE3 static inline __m128i above(__m128i a, __m128i b)
{
    __m128i sign = _mm_set1_epi32(INT32_MIN);
    return _mm_cmpgt_epi32(_mm_xor_si128(a, sign), _mm_xor_si128(b, sign));
}

SSSE3 static inline __m128i select_bits(__m128i a, __m128i b, __m128i mask)
{
    return _mm_or_si128(_mm_andnot_si128(mask, a), _mm_and_si128(mask, b));
}

SSSE3 static inline __m128i shuffle(__m128i a, __m128i b, __m128i control)
{
    /* pshufb gives zero where the control's top bit is set; the constants are added after. */
    __m128i index = _mm_xor_si128(control, _mm_set1_epi8(15));
    __m128i from_b = _mm_cmplt_epi8(_mm_slli_epi16(control, 3), _mm_setzero_si128());
    __m128i constants = _mm_set_epi8(-128, -128, -1, -1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
    __m128i high = _mm_and_si128(_mm_srli_epi16(control, 4), _mm_set1_epi8(15));
    return _mm_or_si128(select_bits(_mm_shuffle_epi8(a, index), _mm_shuffle_epi8(b, index), from_b),
                        _mm_shuffle_epi8(constants, high));
}

/* Byte i of the result is byte i - n of the source, or zero; n is from -31 to 31. */
SSSE3 static inline __m128i bytes_left(__m128i a, int n)
{
    __m128i index = _mm_sub_epi8(_mm_set_epi8(15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0),
                                 _mm_set1_epi8((char)n));
    return _mm_shuffle_epi8(a, _mm_adds_epu8(index, _mm_set1_epi8(0x70)));
}

SSSE3 static inline __m128i bytes_rotate(__m128i a, uint32_t n)
{
    static const uint8_t twice[32] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15,
                                      0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return _mm_shuffle_epi8(a, get(twice + 16 - (n & 15)));
}

/* Shifts each half left, filling it from the top of the same half of `below`. */
SSSE3 static inline __m128i funnel(__m128i a, __m128i below, uint32_t n)
{
    return _mm_or_si128(_mm_sll_epi64(a, amount(n)), _mm_srl_epi64(below, amount(64 - n)));
}

SSSE3 static inline __m128i rotate_words(__m128i a, uint32_t n)
{
    return _mm_or_si128(_mm_sll_epi32(a, amount(n)), _mm_srl_epi32(a, amount(32 - n)));
}

#define A get(&reg[in->ra])
#define B get(&reg[in->rb])
#define C get(&reg[in->rc])
#define IMMEDIATE _mm_set1_epi32((int)in->imm)
#define COUNT (PREFERRED(reg[in->rb]) + in->imm) /* one of the two is zero */
#define ONE _mm_set1_epi32(1)

/* Each handler ends in a jump of its own, which the host predicts better than a shared one. The
 * span's closing instruction leads out, so there is no count to keep. */
#define NEXT goto *handlers[(++in)->op] /* NOLINT(bugprone-macro-parentheses): a statement */
#define RESULT(value)         \
    put(&reg[in->rt], value); \
    NEXT

#pragma GCC diagnostic ignored "-Woverride-init"

SSSE3 static unsigned execute_ssse3(spusim *spu, const struct span *span)
{
    /* clang-format off */
    static const void *const handlers[OP_invalid + 1] = {
        [0 ... OP_br - 1] = &&other, [OP_br ... OP_invalid] = &&done,
        [OP_lqd ... OP_lqr] = &&load, [OP_stqd ... OP_stqr] = &&store,
        [OP_il ... OP_ila] = &&il, [OP_iohl] = &&iohl, [OP_nop ... OP_dsync] = &&nothing,
        [OP_a] = &&a, [OP_ai] = &&ai, [OP_ah] = &&ah, [OP_sf] = &&sf, [OP_sfh] = &&sfh,
        [OP_addx] = &&addx, [OP_cg] = &&cg, [OP_sfx] = &&sfx, [OP_bg] = &&bg,
        [OP_and] = &&and, [OP_andbi ... OP_andi] = &&andi, [OP_andc] = &&andc,
        [OP_or] = &&or, [OP_orbi ... OP_ori] = &&ori, [OP_orc] = &&orc,
        [OP_xor] = &&xor, [OP_xorbi ... OP_xori] = &&xori,
        [OP_nand] = &&nand, [OP_nor] = &&nor, [OP_eqv] = &&eqv,
        [OP_selb] = &&selb, [OP_shufb] = &&shufb,
        [OP_shli] = &&shli, [OP_roti] = &&roti, [OP_rotmi] = &&rotmi, [OP_rotmai] = &&rotmai,
        [OP_shlhi] = &&shlhi, [OP_rothmi] = &&rothmi, [OP_rotmahi] = &&rotmahi,
        [OP_shlqbi ... OP_shlqbii] = &&shlqbi, [OP_shlqby ... OP_shlqbyi] = &&shlqby,
        [OP_rotqbi ... OP_rotqbii] = &&rotqbi, [OP_rotqby ... OP_rotqbyi] = &&rotqby,
        [OP_rotqmbi ... OP_rotqmbii] = &&rotqmbi, [OP_rotqmby ... OP_rotqmbyi] = &&rotqmby,
        [OP_ceq] = &&ceq, [OP_ceqi] = &&ceqi, [OP_cgt] = &&cgt, [OP_cgti] = &&cgti,
        [OP_clgt] = &&clgt, [OP_clgti] = &&clgti, [OP_cgtbi] = &&cgtbi,
    };
    quad *const reg = spu->reg;
    uint8_t *const ls = spu->ls;
    const struct instruction *in = span->code;
    uint32_t address;
    goto *handlers[in->op];

load:
    address = effective_quad(spu, in);
    if (spu->watch[address / 16] & WATCH_ANY_IN &&
        spusim_watched_load(spu, address, span->address + 4 * (uint32_t)(in - span->code)))
        return (unsigned)(in - span->code) + 1;
    RESULT(mirror(get(ls + address)));
store:
    address = effective_quad(spu, in);
    if (!spu->watch[address / 16])
        put(ls + address, mirror(C));
    else if (spusim_watched_store(spu, address, &reg[in->rc],
                                  span->address + 4 * (uint32_t)(in - span->code)))
        return (unsigned)(in - span->code) + 1;
    NEXT;

il:      RESULT(IMMEDIATE);
iohl:    RESULT(_mm_or_si128(C, IMMEDIATE));
a:       RESULT(_mm_add_epi32(A, B));
ai:      RESULT(_mm_add_epi32(A, IMMEDIATE));
ah:      RESULT(_mm_add_epi16(A, B));
sf:      RESULT(_mm_sub_epi32(B, A));
sfh:     RESULT(_mm_sub_epi16(B, A));
addx:    RESULT(_mm_add_epi32(_mm_add_epi32(A, B), _mm_and_si128(C, ONE)));
cg:      RESULT(_mm_srli_epi32(above(A, invert(B)), 31));
sfx:     RESULT(_mm_sub_epi32(_mm_sub_epi32(B, A), _mm_andnot_si128(C, ONE)));
bg:      RESULT(_mm_andnot_si128(above(A, B), ONE));
and:     RESULT(_mm_and_si128(A, B));
andi:    RESULT(_mm_and_si128(A, IMMEDIATE));
andc:    RESULT(_mm_andnot_si128(B, A));
or:      RESULT(_mm_or_si128(A, B));
ori:     RESULT(_mm_or_si128(A, IMMEDIATE));
orc:     RESULT(_mm_or_si128(A, invert(B)));
xor:     RESULT(_mm_xor_si128(A, B));
xori:    RESULT(_mm_xor_si128(A, IMMEDIATE));
nand:    RESULT(invert(_mm_and_si128(A, B)));
nor:     RESULT(invert(_mm_or_si128(A, B)));
eqv:     RESULT(invert(_mm_xor_si128(A, B)));
selb:    RESULT(select_bits(A, B, C));
shufb:   RESULT(shuffle(A, B, C));
shli:    RESULT(_mm_sll_epi32(A, amount(in->imm & 63)));
roti:    RESULT(rotate_words(A, in->imm & 31));
rotmi:   RESULT(_mm_srl_epi32(A, amount(-in->imm & 63)));
rotmai:  RESULT(_mm_sra_epi32(A, amount(-in->imm & 63)));
shlhi:   RESULT(_mm_sll_epi16(A, amount(in->imm & 31)));
rothmi:  RESULT(_mm_srl_epi16(A, amount(-in->imm & 31)));
rotmahi: RESULT(_mm_sra_epi16(A, amount(-in->imm & 31)));
shlqbi:  RESULT(funnel(A, _mm_slli_si128(A, 8), COUNT & 7));
rotqbi:  RESULT(funnel(A, _mm_shuffle_epi32(A, 0x4e), COUNT & 7));
rotqmbi: RESULT(funnel(_mm_srli_si128(A, 8), A, 64 - (-COUNT & 7)));
shlqby:  RESULT(bytes_left(A, (int)(COUNT & 31)));
rotqby:  RESULT(bytes_rotate(A, COUNT));
rotqmby: RESULT(bytes_left(A, -(int)(-COUNT & 31)));
ceq:     RESULT(_mm_cmpeq_epi32(A, B));
ceqi:    RESULT(_mm_cmpeq_epi32(A, IMMEDIATE));
cgt:     RESULT(_mm_cmpgt_epi32(A, B));
cgti:    RESULT(_mm_cmpgt_epi32(A, IMMEDIATE));
cgtbi:   RESULT(_mm_cmpgt_epi8(A, IMMEDIATE));
clgt:    RESULT(above(A, B));
clgti:   RESULT(above(A, IMMEDIATE));
other:   spusim_compute(spu, in); NEXT;
nothing: NEXT;
done:    return span->count;
    /* clang-format on */
}

executor *spusim_fastest_executor(void)
{
    return __builtin_cpu_supports("ssse3") ? execute_ssse3 : spusim_execute_portable;
}

#else

executor *spusim_fastest_executor(void) { return spusim_execute_portable; }

#endif
