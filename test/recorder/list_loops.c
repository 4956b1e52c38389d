/*
 * list-loops FILE PATTERN STEP [DEPTH]
 *
 * Names every STEP-th byte of the functions whose resolver match the pattern, as if a sample had fallen there. Prints
 * each distinct call path once, with a tab and the line.
 */
#include "recorder/finisher/convert/resolver.h"
#include "recorder/finisher/symbols/binary.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct listing {
    struct definitions *definitions;
    struct resolver *resolver;
    const struct journal_module *module;
    GHashTable *printed;
};

static struct journal_module *module_describe(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return NULL;
    size_t words = (sizeof(struct journal_module) + strlen(path)) / sizeof(uint64_t) + 1;
    struct journal_module *module = g_malloc0_n(words, sizeof(uint64_t));
    module->head.words = words;
    module->file_size = status.st_size;
    module->modified_ns = (uint64_t)status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec;
    memcpy(module->path, path, strlen(path) + 1);
    return module;
}

static void listing_add(const struct listing *listing, const struct journal_frame *frame)
{
    const GArray *frames = resolver_name_frame_and_loops(listing->resolver, listing->module, frame, false);
    GString *path = g_string_new("");
    uint32_t line = 0;
    for (guint i = 0; i < frames->len; i++) {
        const struct named_frame *named = &g_array_index(frames, struct named_frame, i);
        g_string_append_printf(path, "%s%s", i ? " > " : "", region_name(listing->definitions, named->region));
        line = named->symbol ? named->line : line;
    }
    g_string_append_printf(path, "\t%u", line);
    char *text = g_string_free(path, FALSE);
    if (g_hash_table_add(listing->printed, text))
        puts(text);
}

int main(int argc, char **argv)
{
    g_autofree struct journal_module *module = argc >= 4 ? module_describe(argv[1]) : NULL;
    struct binary *binary = module ? binary_open(module, true) : NULL;
    if (!binary)
        return EXIT_FAILURE;
    struct definitions *definitions = definitions_new();
    struct listing listing = {definitions,
                              resolver_new(definitions, argc > 4 ? strtoul(argv[4], NULL, 10) : UINT32_MAX), module,
                              g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    uint64_t step = strtoul(argv[3], NULL, 10);

    for (int i = 0; i < dwfl_module_getsymtab(binary->module); i++) {
        GElf_Sym entry;
        GElf_Addr start;
        const char *name = dwfl_module_getsym_info(binary->module, i, &entry, &start, NULL, NULL, NULL);
        if (name && GELF_ST_TYPE(entry.st_info) == STT_FUNC && g_pattern_match_simple(argv[2], name))
            for (uint64_t offset = 0; offset < entry.st_size; offset += step)
                listing_add(&listing, &(struct journal_frame){.address = start + offset, .function = start});
    }
    g_hash_table_unref(listing.printed);
    resolver_free(listing.resolver);
    definitions_free(definitions);
    binary_close(binary);
    return EXIT_SUCCESS;
}
