/* The layout of x86-64 instructions. It follows from the opcode maps alone, so an extension that is
 * newer than this file decodes too, as long as it uses those maps. */
#include "stepping.h"

#ifdef CAN_STEP
/* What follows each opcode:
 *   .  nothing             m  a ModRM operand        ?  not followed here
 *   b  one byte            B  an operand, then b     t  B for TEST, otherwise m
 *   z  two or four bytes   Z  an operand, then z     T  Z for TEST, otherwise m
 *   v  z, or eight bytes   a  an address             d  four bytes */
static const char after_plain[] = "mmmmbz??mmmmbz??"
                                  "mmmmbz??mmmmbz??"
                                  "mmmmbz??mmmmbz??"
                                  "mmmmbz??mmmmbz??"
                                  "????????????????"
                                  "................"
                                  "???m????zZbB????"
                                  "bbbbbbbbbbbbbbbb"
                                  "BZ?Bmmmmmmmmmmmm"
                                  "..........?....."
                                  "aaaa....bz......"
                                  "bbbbbbbbvvvvvvvv"
                                  "BB?.??BZ?.??????"
                                  "mmmm????mmmmmmmm"
                                  "bbbb????dd?b????"
                                  "?????.tT..??..mm";
static const char after_0f[] = "mmmm?.???????m??"
                               "mmmmmmmmmmmmmmmm"
                               "????????mmmmmmmm"
                               "?.?.????????????"
                               "mmmmmmmmmmmmmmmm"
                               "mmmmmmmmmmmmmmmm"
                               "mmmmmmmmmmmmmmmm"
                               "BBBBmmm.????mmmm"
                               "dddddddddddddddd"
                               "mmmmmmmmmmmmmmmm"
                               "...mBm??..?mBmmm"
                               "mmmmmmmmm?Bmmmmm"
                               "mmBmBBBm........"
                               "mmmmmmmmmmmmmmmm"
                               "mmmmmmmmmmmmmmmm"
                               "mmmmmmmmmmmmmmm?";

static const uint8_t *read_prefixes(struct instruction *in, const uint8_t *at)
{
    for (;; at++) {
        if ((*at & 0xf0) == 0x40)
            in->rex = *at;
        else if (*at == 0x66)
            in->short_operand = true;
        else if (*at == 0x67)
            in->short_address = true;
        else if (*at == 0x64 || *at == 0x65)
            in->segment = *at;
        else if ((*at & 0xe7) != 0x26 && *at != 0xf0 && *at != 0xf2 && *at != 0xf3)
            return at; /* nor is it an idle segment, LOCK or REP */
    }
}

/* VEX and EVEX hold the bits that extend register numbers inverted. */
static const uint8_t *read_map(struct instruction *in, const uint8_t *at)
{
    switch (at[0]) {
    case 0x0f:
        in->map = at[1] == 0x38 ? MAP_0F38 : at[1] == 0x3a ? MAP_0F3A : MAP_0F;
        return at + (in->map == MAP_0F ? 1 : 2);
    case 0xc5:
        in->encoding = VEX;
        in->map = MAP_0F;
        return at + 2;
    case 0xc4:
        in->encoding = VEX;
        in->map = at[1] & 31;
        in->rex = (uint8_t)((at[1] >> 5 ^ 7) | (at[2] >> 4 & REX_W));
        in->vector_log = at[2] >> 2 & 1;
        return at + 3;
    case 0x62:
        in->encoding = EVEX;
        in->map = at[1] & 15;
        in->rex = (uint8_t)((at[1] >> 5 ^ 7) | (at[2] >> 4 & REX_W));
        in->vector_log = at[3] >> 5 & 3;
        in->high_index = !(at[3] & 8);
        return at + 4;
    default:
        return at;
    }
}

static char form_of(const struct instruction *in)
{
    switch (in->map) {
    case MAP_PLAIN:
        return in->encoding == LEGACY ? after_plain[in->opcode] : '?';
    case MAP_0F:
        return in->encoding == EVEX && after_0f[in->opcode] != 'B' ? 'm' : after_0f[in->opcode];
    case MAP_0F38:
    case 5: /* these two hold AVX-512's half-precision arithmetic */
    case 6:
        return 'm';
    case MAP_0F3A:
        return 'B';
    default:
        return '?';
    }
}

static const uint8_t *skip_operand(const uint8_t *at)
{
    unsigned mode = *at >> 6, base = *at & 7;
    at++;
    if (mode == 3)
        return at;
    if (base == 4)
        base = *at++ & 7;
    if (mode == 1)
        return at + 1;
    return mode == 2 || base == 5 ? at + 4 : at;
}

static unsigned immediate_length(const struct instruction *in, char form)
{
    unsigned word = in->short_operand && !(in->rex & REX_W) ? 2 : 4;
    bool is_test = in->modrm && (*in->modrm >> 3 & 7) < 2;
    switch (form) {
    case 'b':
    case 'B':
        return 1;
    case 'z':
    case 'Z':
        return word;
    case 't':
        return is_test ? 1 : 0;
    case 'T':
        return is_test ? word : 0;
    case 'v':
        return in->rex & REX_W ? 8 : word;
    case 'a':
        return in->short_address ? 4 : 8;
    case 'd':
        return 4;
    default:
        return 0;
    }
}

bool decode_instruction(struct instruction *in, const uint8_t *code)
{
    *in = (struct instruction){.start = code};
    const uint8_t *at = read_map(in, read_prefixes(in, code));
    in->opcode = *at++;
    char form = form_of(in);
    if (form == 'm' || form == 'B' || form == 'Z' || form == 't' || form == 'T') {
        in->modrm = at;
        at = skip_operand(at);
    }
    in->immediate = at;
    in->end = at + immediate_length(in, form);
    bool is_xop = in->map == MAP_PLAIN && in->opcode == 0x8f && *in->modrm & 0x38;
    return form != '?' && !is_xop;
}

bool is_rip_relative(const struct instruction *in)
{
    return in->modrm && (*in->modrm & 0xc7) == 5;
}
#endif
