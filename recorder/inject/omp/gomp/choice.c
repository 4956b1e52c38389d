/*
 * The loader runs this library's constructor before all others, when it has mapped the program's libraries but none of
 * their code has run. If libgomp is among them and libomp can serve them all, the process starts over with a preloaded
 * stand-in that has libgomp's name. libgomp must not run even beside libomp: it pins the initial thread, and libomp
 * would take that one place for the whole machine.
 *
 * The C library is not initialised yet, so `environ` is not set.
 */
#include "recorder/inject/omp/gomp/choice.h"

#include "recorder/inject/omp/gomp/elf_file.h"
#include "recorder/journal_omp.h"

#include <alloca.h>
#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#define LIBGOMP "libgomp.so.1"
#define STAND_IN "libtracerec-libgomp.so"
#define PRELOAD "LD_PRELOAD"
#define PROGRAM "/proc/self/exe"

struct gomp_choice tracerec_gomp_choice;

struct survey {
    const char *libgomp;
    const char *own_path;
    bool has_stand_in;
    struct elf_file libomp, stand_in;
};

static __attribute__((format(printf, 1, 2))) int libgomp_keep(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(tracerec_gomp_choice.reason, sizeof tracerec_gomp_choice.reason, format, arguments);
    va_end(arguments);
    return 1;
}

/* The last entry, which is the one that the loader heeds. */
static char **environment_find(char **environment, const char *name)
{
    char **found = NULL;
    size_t length = strlen(name);
    for (; *environment; environment++)
        if (strncmp(*environment, name, length) == 0 && (*environment)[length] == '=')
            found = environment;
    return found;
}

static int module_note(struct dl_phdr_info *module, size_t size, void *data)
{
    (void)size;
    struct survey *survey = data;
    const char *name = basename(module->dlpi_name);
    if (strcmp(name, LIBGOMP) == 0)
        survey->libgomp = module->dlpi_name;
    else if (strcmp(name, "libtracerec-choice.so") == 0)
        survey->own_path = module->dlpi_name;
    else if (strcmp(name, STAND_IN) == 0)
        survey->has_stand_in = true;
    return 0;
}

/* Ends the walk at a module that libomp cannot serve. */
static int module_check(struct dl_phdr_info *module, size_t size, void *data)
{
    (void)size;
    const struct survey *survey = data;
    if (module->dlpi_addr && module->dlpi_addr == getauxval(AT_SYSINFO_EHDR))
        return 0;
    const char *name = module->dlpi_name[0] ? basename(module->dlpi_name) : "the program";
    struct elf_file file;
    if (!elf_file_open(&file, module->dlpi_name[0] ? module->dlpi_name : PROGRAM))
        return libgomp_keep("the symbols of %s cannot be read", name);

    int kept = 0;
    for (size_t i = 0; i < file.symbol_count && !kept; i++) {
        const char *version = elf_file_version_needed(&file, i, LIBGOMP);
        const char *symbol = elf_file_symbol_name(&file, i);
        if (version && !(elf_file_defines(&survey->libomp, symbol, version) &&
                         elf_file_version_number(&survey->stand_in, version)))
            kept = libgomp_keep("%s needs %s (%s), which LLVM's libomp lacks", name, symbol, version);
    }
    elf_file_close(&file);
    return kept;
}

static bool libomp_serves_all(struct survey *survey, const char *stand_in)
{
    if (!elf_file_open(&survey->libomp, LIBOMP_PATH))
        libgomp_keep("%s cannot be read", LIBOMP_PATH);
    else if (!elf_file_open(&survey->stand_in, stand_in))
        libgomp_keep("%s cannot be read", stand_in);
    else
        dl_iterate_phdr(module_check, survey);
    elf_file_close(&survey->libomp);
    elf_file_close(&survey->stand_in);
    return !tracerec_gomp_choice.reason[0];
}

/* Some distributions link libgomp's name to libomp. */
static bool library_is_libomp(const char *path)
{
    struct elf_file file;
    bool is_libomp = elf_file_open(&file, path) && elf_file_defines(&file, "__kmpc_fork_call", "VERSION");
    elf_file_close(&file);
    return is_libomp;
}

/* By the name that it was started with, which the process is known by, unless that was a script's. */
static void process_start_over(char **arguments, char **environment, char **preload, const char *stand_in)
{
    const char *name = (const char *)getauxval(AT_EXECFN);
    struct stat named, running;
    char path[PATH_MAX] = "";
    if (stat(name, &named) != 0 || stat(PROGRAM, &running) != 0 || named.st_dev != running.st_dev ||
        named.st_ino != running.st_ino)
        name = readlink(PROGRAM, path, sizeof path - 1) > 0 ? path : PROGRAM;

    /* The loader splits LD_PRELOAD at spaces. A folder that has one is on its search path. */
    char *original = *preload;
    size_t size = strlen(original) + 1 + strlen(stand_in) + 1;
    char *extended = alloca(size);
    snprintf(extended, size, "%s:%s", original, strchr(stand_in, ' ') ? STAND_IN : stand_in);
    *preload = extended;
    execve(name, arguments, environment);
    *preload = original;
    libgomp_keep("the program cannot be started again: %s", strerror(errno));
}

static void runtime_choose(char **arguments, char **environment)
{
    char **preload = environment_find(environment, PRELOAD);
    if (!preload || !environment_find(environment, JOURNAL_FOLDER_VARIABLE))
        return;
    struct survey survey = {0};
    dl_iterate_phdr(module_note, &survey);

    /* The children of this process make their own choice. */
    char *last = strrchr(*preload, ':');
    if (last && strcmp(basename(last + 1), STAND_IN) == 0) {
        *last = '\0';
        tracerec_gomp_choice.substituted = survey.has_stand_in;
        if (!survey.has_stand_in)
            libgomp_keep("%s cannot be preloaded", STAND_IN);
        return;
    }
    if (!survey.libgomp || !survey.own_path || environment_find(environment, KEEP_LIBGOMP_VARIABLE) ||
        library_is_libomp(survey.libgomp))
        return;

    char stand_in[PATH_MAX];
    snprintf(stand_in, sizeof stand_in, "%.*s" STAND_IN, (int)(basename(survey.own_path) - survey.own_path),
             survey.own_path);
    if (environ)
        libgomp_keep("its libraries had started before the recorder");
    else if (getauxval(AT_BASE) == 0 || strstr(*preload, "vgpreload"))
        libgomp_keep("the program runs inside Valgrind or an explicit loader");
    else if (libomp_serves_all(&survey, stand_in))
        process_start_over(arguments, environment, preload, stand_in);
}

static __attribute__((constructor)) void choice_load(int count, char **arguments, char **environment)
{
    (void)count;
    int saved_errno = errno;
    if (environment)
        runtime_choose(arguments, environment);
    errno = saved_errno;
}
