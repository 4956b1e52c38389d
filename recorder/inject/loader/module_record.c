#include "recorder/inject/loader/module_record.h"

#include <fcntl.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static void notes_read_build_id(const char *notes, size_t size, size_t alignment, struct journal_module *record)
{
    for (size_t offset = 0; offset + sizeof(ElfW(Nhdr)) <= size;) {
        const ElfW(Nhdr) *note = (const ElfW(Nhdr) *)(notes + offset);
        size_t content = (offset + sizeof *note + note->n_namesz + alignment - 1) & -alignment;
        if (content + note->n_descsz > size)
            return;
        if (note->n_type == NT_GNU_BUILD_ID && note->n_namesz == sizeof ELF_NOTE_GNU &&
            memcmp(note + 1, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) == 0 && note->n_descsz <= sizeof record->build_id) {
            record->build_id_size = note->n_descsz;
            memcpy(record->build_id, notes + content, note->n_descsz);
        }
        offset = (content + note->n_descsz + alignment - 1) & -alignment;
    }
}

void module_describe(const struct module *module, struct journal_module *record)
{
    const struct dl_phdr_info *info = &module->info;
    *record = (struct journal_module){.head = {JOURNAL_MODULE, module->role, 0}};
    for (const ElfW(Phdr) *segment = info->dlpi_phdr; segment < info->dlpi_phdr + info->dlpi_phnum; segment++)
        if (segment->p_type == PT_NOTE)
            notes_read_build_id((const char *)(info->dlpi_addr + segment->p_vaddr), segment->p_memsz,
                                segment->p_align == 8 ? 8 : 4, record);
    if (module_has(module, MODULE_IS_PROGRAM))
        record->entry = getauxval(AT_ENTRY) - info->dlpi_addr;
    struct stat status;
    if (syscall(SYS_newfstatat, AT_FDCWD, info->dlpi_name, &status, 0) == 0) {
        record->file_size = status.st_size;
        record->modified_ns = (uint64_t)status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec;
    }
}
