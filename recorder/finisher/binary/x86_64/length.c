/*
 * The lengths of instructions, from the regular encodings in which every extension of the last decades is written.
 * Capstone lacks much of AVX-512 and what came after, and a single wrong length would garble all that follows.
 */
#include "recorder/finisher/binary/x86_64/decode.h"

#include <string.h>

enum { LENGTH_MAX = 15, ESCAPE = 0x0f, EVEX = 0x62, VEX_LONG = 0xc4, VEX_SHORT = 0xc5 };
enum { MAP_0F = 1, MAP_0F38 = 2, MAP_0F3A = 3 };
enum { OPCODE_UCOMIS = 0x2e, OPCODE_COMIS = 0x2f, OPCODE_VZERO = 0x77 };

struct encoding {
    uint8_t bytes[2 * LENGTH_MAX]; /* padded, so that reading needs no checks */
    bool is_vector;
    unsigned map; /* 0 for the one-byte opcodes */
    size_t opcode;
};

static bool byte_is_prefix(uint8_t byte)
{
    static const uint8_t legacy[] = {0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65, 0x66, 0x67, 0xf2, 0xf3};
    return (byte & 0xf0) == 0x40 || memchr(legacy, byte, sizeof legacy);
}

static struct encoding encoding_read(const uint8_t *bytes, size_t size)
{
    struct encoding encoding = {0};
    memcpy(encoding.bytes, bytes, MIN(size, LENGTH_MAX));
    const uint8_t *at = encoding.bytes;
    while (byte_is_prefix(*at))
        at++;
    encoding.is_vector = *at == EVEX || *at == VEX_LONG || *at == VEX_SHORT;
    if (*at == EVEX) {
        encoding.map = at[1] & 0x07;
        at += 4;
    } else if (*at == VEX_LONG) {
        encoding.map = at[1] & 0x1f;
        at += 3;
    } else if (*at == VEX_SHORT) {
        encoding.map = MAP_0F;
        at += 2;
    } else if (*at == ESCAPE) {
        encoding.map = at[1] == 0x38 ? MAP_0F38 : at[1] == 0x3a ? MAP_0F3A : MAP_0F;
        at += encoding.map == MAP_0F ? 1 : 2;
    }
    encoding.opcode = at - encoding.bytes;
    return encoding;
}

/* With the SIB byte and the displacement that it calls for. */
static size_t modrm_measure(const uint8_t *modrm)
{
    unsigned mode = modrm[0] >> 6, base = modrm[0] & 7;
    if (mode == 3)
        return 1;
    bool has_sib = base == 4;
    if (has_sib)
        base = modrm[1] & 7;
    return 1 + has_sib + (mode == 1 ? 1 : mode == 2 || base == 5 ? 4 : 0);
}

static bool opcode_has_immediate(unsigned map, uint8_t opcode)
{
    static const uint8_t in_map_0f[] = {0x70, 0x71, 0x72, 0x73, 0xc2, 0xc4, 0xc5, 0xc6};
    return map == MAP_0F3A || (map == MAP_0F && memchr(in_map_0f, opcode, sizeof in_map_0f));
}

bool x86_is_vector_encoded(const uint8_t *bytes, size_t size)
{
    return encoding_read(bytes, size).is_vector;
}

size_t x86_measure(const uint8_t *bytes, size_t size)
{
    struct encoding encoding = encoding_read(bytes, size);
    const uint8_t *opcode = encoding.bytes + encoding.opcode;
    size_t length = encoding.opcode + 1;
    if (encoding.map != MAP_0F || *opcode != OPCODE_VZERO)
        length += modrm_measure(opcode + 1) + opcode_has_immediate(encoding.map, *opcode);
    return encoding.map != 0 && length <= MIN(size, LENGTH_MAX) ? length : 0;
}

bool x86_is_vector_comparison(const uint8_t *bytes, size_t size)
{
    struct encoding encoding = encoding_read(bytes, size);
    uint8_t opcode = encoding.bytes[encoding.opcode];
    return encoding.map == MAP_0F && (opcode == OPCODE_UCOMIS || opcode == OPCODE_COMIS);
}
