#include "recorder/finisher/symbols/zstd_sections.h"

#include "recorder/common/report.h"

#include <elf.h>
#include <errno.h>
#include <glib.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zstd.h>

enum { COMPRESSED_WITH_ZSTD = 2, SECTION_ALIGNMENT = 16 };

static bool lies_within(uint64_t offset, uint64_t length, size_t size)
{
    return offset <= size && length <= size - offset;
}

static bool write_at(int fd, const char *bytes, size_t size, off_t offset)
{
    for (ssize_t done = 0; size > 0; bytes += done, offset += done, size -= done)
        if ((done = pwrite(fd, bytes, size, offset)) <= 0)
            return false;
    return true;
}

/* Appends the section's plain contents to the copy, and points its header there. Returns NULL, or what went wrong. */
static const char *section_expand(int copy, const char *file, Elf64_Shdr section, uint64_t plain_size,
                                  off_t header_offset)
{
    g_autofree char *plain = g_try_malloc(plain_size);
    if (!plain)
        return g_strerror(ENOMEM);
    size_t size = ZSTD_decompress(plain, plain_size, file + section.sh_offset + sizeof(Elf64_Chdr),
                                  section.sh_size - sizeof(Elf64_Chdr));
    if (ZSTD_isError(size))
        return ZSTD_getErrorName(size);
    section.sh_flags &= ~(Elf64_Xword)SHF_COMPRESSED;
    section.sh_offset = (lseek(copy, 0, SEEK_END) + SECTION_ALIGNMENT - 1) / SECTION_ALIGNMENT * SECTION_ALIGNMENT;
    section.sh_size = size;
    return write_at(copy, plain, size, (off_t)section.sh_offset) &&
                   write_at(copy, (const char *)&section, sizeof section, header_offset)
               ? NULL
               : g_strerror(errno);
}

int zstd_sections_expand(int fd, const char *path)
{
    g_autoptr(GMappedFile) mapped = fd < 0 ? NULL : g_mapped_file_new_from_fd(fd, FALSE, NULL);
    size_t size = mapped ? g_mapped_file_get_length(mapped) : 0;
    if (size < sizeof(Elf64_Ehdr))
        return fd;
    const char *file = g_mapped_file_get_contents(mapped), *trouble = NULL;
    const Elf64_Ehdr *header = (const void *)file;
    if (header->e_ident[EI_CLASS] != ELFCLASS64 ||
        !lies_within(header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr), size))
        return fd;
    int copy = -1;
    for (size_t i = 0; i < header->e_shnum && !trouble; i++) {
        Elf64_Shdr section;
        Elf64_Chdr compression;
        size_t offset = header->e_shoff + i * sizeof section;
        memcpy(&section, file + offset, sizeof section);
        if (!(section.sh_flags & SHF_COMPRESSED) || section.sh_size < sizeof compression ||
            !lies_within(section.sh_offset, section.sh_size, size))
            continue;
        memcpy(&compression, file + section.sh_offset, sizeof compression);
        if (compression.ch_type != COMPRESSED_WITH_ZSTD)
            continue;
        if (copy < 0 && !write_at(copy = memfd_create("debug information", MFD_CLOEXEC), file, size, 0))
            trouble = g_strerror(errno);
        else
            trouble = section_expand(copy, file, section, compression.ch_size, (off_t)offset);
    }
    if (trouble)
        report("warning: cannot expand the debug information of %s (%s), so it has no source lines. Build it without "
               "-gz=zstd.",
               path, trouble);
    if (copy >= 0)
        close(trouble ? copy : fd);
    return copy < 0 || trouble ? fd : copy;
}
