/*
 * GCC and Clang make the same of a switch, in slightly different orders:
 *
 *     cmp index, last; b.hi default; adrp table; add table; ldrb entry, [table, index];
 *     adr base; add target, base, entry << 2; br target
 */
#include "recorder/finisher/binary/aarch64/decode.h"

enum { DISTANCE_MAX = 12 };

struct search {
    const struct image *image;
    GArray *instructions;
};

static uint64_t search_address(const struct search *search, guint index)
{
    return g_array_index(search->instructions, struct instruction, index).span.start;
}

/* Moves `index` to the nearest earlier instruction of that form, and returns it; or else 0. */
static uint32_t search_back(const struct search *search, guint *index, guint distance, uint32_t mask, uint32_t value)
{
    for (guint i = *index; i-- > 0 && *index - i <= distance;) {
        uint32_t word = word_read(search->image, search_address(search, i));
        if ((word & mask) == value) {
            *index = i;
            return word;
        }
    }
    return 0;
}

/* It may have been loaded ahead of a loop, and so lie any distance back. */
static uint64_t table_find_address(const struct search *search, guint load, uint32_t number)
{
    uint32_t add = search_back(search, &load, G_MAXUINT, 0xffc0001f, 0x91000000 | number);
    uint32_t adrp = add ? search_back(search, &load, G_MAXUINT, 0x9f00001f, 0x90000000 | word_field(add, 5, 5)) : 0;
    return adrp ? word_relative_address(adrp, search_address(search, load)) + word_field(add, 10, 12) : 0;
}

/* By the comparison before the nearest branch, which must be b.hi or b.ls. */
static uint32_t table_count_entries(const struct search *search, guint jump)
{
    uint32_t branch = search_back(search, &jump, DISTANCE_MAX, 0xff000000, 0x54000000);
    uint32_t comparison =
        word_field(branch, 1, 3) == 4 ? search_back(search, &jump, DISTANCE_MAX, 0x7fc00000, 0x71000000) : 0;
    return comparison ? word_field(comparison, 10, 12) + 1 : 0;
}

void aarch64_read_jump_table(struct machine *machine, GArray *instructions, guint jump, GArray *targets)
{
    const struct search search = {machine->image, instructions};
    uint32_t target_register = word_field(word_read(search.image, search_address(&search, jump)), 5, 5);
    guint at_sum = jump;
    uint32_t sum = search_back(&search, &at_sum, DISTANCE_MAX, 0xffc0001f, 0x8b000000 | target_register);
    guint at_base = at_sum, at_load = at_sum;
    uint32_t adr = search_back(&search, &at_base, DISTANCE_MAX, 0x9f00001f, 0x10000000 | word_field(sum, 5, 5));
    uint32_t load = search_back(&search, &at_load, DISTANCE_MAX, 0x3f200c1f, 0x38200800 | word_field(sum, 16, 5));
    uint64_t table = sum && adr && load ? table_find_address(&search, at_load, word_field(load, 5, 5)) : 0;
    if (!table)
        return;

    bool sum_extends = word_field(sum, 21, 1);
    bool is_signed = word_field(load, 23, 1) || (sum_extends && word_field(sum, 15, 1));
    uint64_t size = 1U << word_field(load, 30, 2), base = word_relative_address(adr, search_address(&search, at_base));
    guint known = targets->len;
    for (uint32_t i = 0, count = table_count_entries(&search, jump); i < count; i++) {
        uint64_t entry = 0, sign = (uint64_t)is_signed << (8 * size - 1);
        bool is_read = image_read(search.image, table + i * size, &entry, size);
        uint64_t target = base + (((entry ^ sign) - sign) << word_field(sum, 10, 3));
        /* The registers were matched without regard to the flow, so this may be no table at all. */
        if (!is_read || !spans_find(instructions, target)) {
            g_array_set_size(targets, known);
            return;
        }
        g_array_append_val(targets, target);
    }
}
