#include "recorder/inject/python/code.h"

#include "recorder/inject/python/interpreter.h"
#include "recorder/inject/unwind/bytes.h"

#include <sys/param.h>

/* ---- Strings ---- */

struct text {
    uintptr_t characters;
    size_t length;
    unsigned width; /* of a character, in bytes */
};

/* Empty if it is of a subclass of str, which keeps its characters elsewhere. */
static struct text text_open(struct reader *reader, uintptr_t string)
{
    enum { STATE_OFFSET = 16, WIDTH_MASK = 7, IS_COMPACT = 8, IS_ASCII = 16 };
    const struct python_layout *layout = &interpreter.layout;
    unsigned state = reader_take(reader, string + layout->object_header + STATE_OFFSET, sizeof(uint16_t)) >>
                     (interpreter.is_free_threaded && interpreter.version >= 14 ? 8 : 2);
    size_t extension = state & IS_ASCII ? 0 : interpreter.version >= 12 ? 16 : 24;
    struct text text = {string + layout->ascii_header + extension,
                        MIN(reader_take_word(reader, string + layout->object_header), CODE_FILE_SIZE),
                        state & WIDTH_MASK};
    bool is_sound = state & IS_COMPACT && __builtin_popcount(text.width) == 1 &&
                    reader_reaches(reader, text.characters, text.length * text.width);
    return is_sound ? text : (struct text){0};
}

static struct text code_open_text(struct reader *reader, uintptr_t code, size_t field)
{
    return text_open(reader, reader_take_word(reader, code + field));
}

static uint64_t text_hash(uint64_t hash, struct text text)
{
    size_t size = text.length * text.width, done = 0;
    for (; size - done >= sizeof hash; done += sizeof hash)
        hash = hash_add(hash, reader_take_word(NULL, text.characters + done));
    uint64_t rest = 0;
    for (; done < size; done++)
        rest = rest << 8 | reader_take(NULL, text.characters + done, 1);
    return hash_add(hash_add(hash, rest), size * 8 + text.width);
}

static void text_encode(struct text text, char *output, size_t size)
{
    enum { SEQUENCE_MAX = 4, REPLACEMENT = 0xfffd };
    static const uint8_t leads[SEQUENCE_MAX] = {0, 0xc0, 0xe0, 0xf0};
    const char *end = output + size;
    for (size_t i = 0; i < text.length && end - output > SEQUENCE_MAX; i++) {
        uint32_t point = reader_take(NULL, text.characters + i * text.width, text.width);
        if (point == 0 || (point >= 0xd800 && point < 0xe000) || point > 0x10ffff)
            point = REPLACEMENT;
        unsigned further = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
        *output++ = (char)(leads[further] | point >> 6 * further);
        while (further-- > 0)
            *output++ = (char)(0x80 | (point >> 6 * further & 0x3f));
    }
    *output = '\0';
}

/* ---- Lines. Each function takes an offset in bytes, and returns the line relative to the first. ---- */

static int lines_search_3_9(struct bytes table, intptr_t offset)
{
    int line = 0;
    while (bytes_remain(&table) && (offset -= (intptr_t)bytes_unsigned(&table, 1)) >= 0)
        line += (int)bytes_signed(&table, 1);
    return line;
}

/* An instruction that has no line counts for the line before it, here and in the next. */
static int lines_search_3_10(struct bytes table, intptr_t offset)
{
    int line = 0;
    while (bytes_remain(&table) && offset >= 0) {
        offset -= (intptr_t)bytes_unsigned(&table, 1);
        int step = (int)bytes_signed(&table, 1);
        line += step == INT8_MIN ? 0 : step;
    }
    return line;
}

static int line_step_read(struct bytes table)
{
    enum { BITS = 6, CONTINUES = 1 << BITS };
    uint32_t value = 0, byte = CONTINUES;
    for (unsigned shift = 0; byte & CONTINUES && shift < 32; shift += BITS) {
        byte = bytes_unsigned(&table, 1);
        value |= byte % CONTINUES << shift;
    }
    return value & 1 ? -(int)(value >> 1) : (int)(value >> 1);
}

/* Returns false if the table ends before the offset. */
static bool lines_search_3_11(struct bytes table, intptr_t offset, uint32_t *line)
{
    enum { STARTS_ENTRY = 0x80, FORM_SAME_LINE = 10, FORM_NO_COLUMNS = 13, FORM_NONE = 15 };
    while (table.cursor < table.end && offset >= 0) {
        unsigned byte = *table.cursor++, form = byte >> 3 & 0xf;
        if (!(byte & STARTS_ENTRY))
            continue;
        offset -= (intptr_t)(byte % 8 + 1) * 2;
        if (form > FORM_SAME_LINE && form != FORM_NONE)
            *line += form < FORM_NO_COLUMNS ? (int)form - FORM_SAME_LINE : line_step_read(table);
    }
    return offset < 0;
}

static uint32_t code_first_line(struct reader *reader, uintptr_t code)
{
    return reader_take(reader, code + interpreter.layout.code_first_line, sizeof(uint32_t));
}

uint32_t code_find_line(struct reader *reader, uintptr_t code, uintptr_t position)
{
    enum { BYTES_OFFSET = 16, TABLE_SIZE_MAX = 1 << 22, BEFORE_START = -2 };
    const struct python_layout *layout = &interpreter.layout;
    uintptr_t fields = reader_take_word(reader, code + layout->code_lines) + layout->object_header;
    size_t size = reader_take_word(reader, fields);
    if (size > TABLE_SIZE_MAX || !reader_reaches(reader, fields + BYTES_OFFSET, size))
        return 0;
    struct bytes table = {(const uint8_t *)fields + BYTES_OFFSET, (const uint8_t *)fields + BYTES_OFFSET + size, false};
    uint32_t line = code_first_line(reader, code);
    if (interpreter.version == 9)
        return line + lines_search_3_9(table, (int32_t)position);
    if (interpreter.version == 10)
        return line + lines_search_3_10(table, (intptr_t)(int32_t)position * 2);
    /* Without the GIL, each further thread runs a copy of the instructions, which lies elsewhere. */
    intptr_t offset = (intptr_t)(position - code - layout->code_instructions);
    return offset >= BEFORE_START && lines_search_3_11(table, offset, &line) ? line : 0;
}

/* ---- Functions ---- */

bool code_is_importer(struct reader *reader, uintptr_t code)
{
    static const char prefix[] = "<frozen importlib._bootstrap";
    struct text file = code_open_text(reader, code, interpreter.layout.code_file);
    return file.length >= strlen(prefix) && memcmp((const void *)file.characters, prefix, strlen(prefix)) == 0;
}

bool code_is_artificial(struct reader *reader, uintptr_t code)
{
    return interpreter.version >= 13 && reader_take_word(reader, code + interpreter.layout.code_name) ==
                                            reader_take_word(reader, code + interpreter.layout.code_file);
}

uint64_t code_identify(struct reader *reader, uintptr_t code)
{
    const struct python_layout *layout = &interpreter.layout;
    reader->failed |= reader_take_word(reader, code + layout->object_header - sizeof code) != interpreter.code_type;
    uint64_t hash = hash_add(0, code_first_line(reader, code));
    hash = text_hash(hash, code_open_text(reader, code, layout->code_name));
    return text_hash(hash, code_open_text(reader, code, layout->code_file));
}

void code_describe(uintptr_t code, struct code_description *description)
{
    struct reader reader = {0};
    description->first_line = code_first_line(&reader, code);
    text_encode(code_open_text(&reader, code, interpreter.layout.code_name), description->name, CODE_NAME_SIZE);
    text_encode(code_open_text(&reader, code, interpreter.layout.code_file), description->file, CODE_FILE_SIZE);
}
