#include "recorder/finisher/binary/image.h"

#include <dwarf.h>
#include <string.h>

struct segment {
    struct span span;
    const uint8_t *bytes;
};

struct relocation {
    struct span slot;
    const char *name; /* NULL if it is relative to the module's base */
    uint64_t value;
};

struct image {
    const struct binary *binary;
    GArray *segments;
    GArray *relocations;
    GArray *unwind_entries; /* of struct unwind_entry */
};

struct unwind_entry {
    struct span span; /* open-ended: only its description has the size */
    uint64_t description;
};

const uint8_t *image_view(const struct image *image, uint64_t address, size_t *size)
{
    const struct segment *segment = spans_find(image->segments, address);
    *size = segment ? segment->span.start + segment->span.size - address : 0;
    return segment ? segment->bytes + (address - segment->span.start) : NULL;
}

bool image_read(const struct image *image, uint64_t address, void *value, size_t size)
{
    size_t available;
    const uint8_t *bytes = image_view(image, address, &available);
    if (!bytes || available < size)
        return false;
    memcpy(value, bytes, size);
    return true;
}

bool image_read_pointer(const struct image *image, uint64_t address, uint64_t *pointer)
{
    const struct relocation *relocation = spans_find(image->relocations, address);
    if (relocation)
        *pointer = relocation->value;
    return relocation || image_read(image, address, pointer, sizeof *pointer);
}

/* Reads .eh_frame_hdr, in the one encoding that linkers write and unwinders can search. */
static void image_read_unwind_table(struct image *image, uint64_t address)
{
    struct {
        uint8_t version, frame_encoding, count_encoding, table_encoding;
        int32_t frame;
        uint32_t count;
    } header;
    if (!image_read(image, address, &header, sizeof header) || header.count_encoding != DW_EH_PE_udata4 ||
        header.table_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
        return;
    int32_t row[2];
    for (uint64_t i = 0;
         i < header.count && image_read(image, address + sizeof header + i * sizeof row, row, sizeof row); i++) {
        struct unwind_entry entry = {{address + row[0], UINT32_MAX}, address + row[1]};
        g_array_append_val(image->unwind_entries, entry);
    }
}

static void image_read_segments(struct image *image, Elf *elf)
{
    size_t file_size = 0, count = 0;
    const uint8_t *file = (const uint8_t *)elf_rawfile(elf, &file_size);
    uint64_t unwind_table = 0;
    elf_getphdrnum(elf, &count);
    GElf_Phdr header;
    for (size_t i = 0; file && i < count && gelf_getphdr(elf, i, &header); i++) {
        if (header.p_type == PT_GNU_EH_FRAME)
            unwind_table = header.p_vaddr;
        if (header.p_type == PT_LOAD && header.p_offset <= file_size &&
            header.p_filesz <= file_size - header.p_offset) {
            struct segment segment = {{header.p_vaddr, header.p_filesz}, file + header.p_offset};
            g_array_append_val(image->segments, segment);
        }
    }
    if (unwind_table)
        image_read_unwind_table(image, unwind_table);
}

static void image_read_relocations(struct image *image, Elf *elf, Elf_Scn *section, const GElf_Shdr *header)
{
    Elf_Scn *symbol_section = elf_getscn(elf, header->sh_link);
    Elf_Data *entries = elf_getdata(section, NULL), *symbols = elf_getdata(symbol_section, NULL);
    GElf_Shdr symbol_header;
    if (!gelf_getshdr(symbol_section, &symbol_header))
        return;
    GElf_Rela entry;
    for (int i = 0; gelf_getrela(entries, i, &entry); i++) {
        struct relocation relocation = {{entry.r_offset, sizeof(uint64_t)}, NULL, entry.r_addend};
        GElf_Sym symbol;
        if (GELF_R_SYM(entry.r_info) && gelf_getsym(symbols, GELF_R_SYM(entry.r_info), &symbol)) {
            relocation.name = elf_strptr(elf, symbol_header.sh_link, symbol.st_name);
            relocation.value = symbol.st_shndx == SHN_UNDEF ? 0 : symbol.st_value + entry.r_addend;
        }
        g_array_append_val(image->relocations, relocation);
    }
}

struct image *image_new(const struct binary *binary)
{
    struct image *image = g_new(struct image, 1);
    *image = (struct image){binary, g_array_new(FALSE, FALSE, sizeof(struct segment)),
                            g_array_new(FALSE, FALSE, sizeof(struct relocation)),
                            g_array_new(FALSE, FALSE, sizeof(struct unwind_entry))};
    Elf *elf = binary_code(binary);
    if (!elf)
        return image;
    image_read_segments(image, elf);
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_RELA && (header.sh_flags & SHF_ALLOC))
            image_read_relocations(image, elf, section, &header);
    spans_sort(image->relocations);
    return image;
}

void image_free(struct image *image)
{
    g_array_unref(image->segments);
    g_array_unref(image->relocations);
    g_array_unref(image->unwind_entries);
    g_free(image);
}

unsigned image_architecture(const struct image *image)
{
    GElf_Ehdr header;
    return gelf_getehdr(binary_code(image->binary), &header) ? header.e_machine : EM_NONE;
}

/* A description in another encoding than the usual one does not repeat the table's start, and is passed over. */
static struct span image_find_unwound(const struct image *image, uint64_t address)
{
    struct description {
        uint32_t length, common_part;
        int32_t start;
        uint32_t size;
    } description;
    const struct unwind_entry *entry = spans_find(image->unwind_entries, address);
    if (!entry || !image_read(image, entry->description, &description, sizeof description))
        return (struct span){0};
    struct span span = {entry->description + offsetof(struct description, start) + description.start, description.size};
    return span.start == entry->span.start && span_holds(span, address) ? span : (struct span){0};
}

struct symbol image_find_function(const struct image *image, uint64_t address)
{
    const struct symbol *symbol = binary_find_function(image->binary, address);
    return symbol ? *symbol : (struct symbol){image_find_unwound(image, address), NULL};
}

struct symbol image_find_import(const struct image *image, uint64_t slot)
{
    const struct relocation *relocation = spans_find(image->relocations, slot);
    return relocation && relocation->name ? (struct symbol){{relocation->value, 0}, relocation->name}
                                          : (struct symbol){0};
}
