#include "recorder/inject/python/interpreter.h"

#include <string.h>

enum { VERSION_MIN = 9, VERSION_DESCRIBED_MIN = 13, VERSION_MAX = 15 };

/* A type object's fields, from the end of the object's header. */
enum { TYPE_NAME = 8, TYPE_SIZE = 16, TYPE_DESTRUCTOR = 32 };

/*
 * From 3.13 on, _PyRuntime starts with a table of offsets, for debuggers. For those versions a row has the indices of
 * the table's words, and not the offsets themselves.
 */
static const struct python_layout layouts[VERSION_MAX + 1] = {
    /* clang-format off */
    /*      headers  thread   frame              code */
    [9]  = {16, 48,  24, 0,   24, 32, 104,  0,   112, 104, 40, 120, 176},
    [10] = {16, 48,  24, 0,   24, 32,  96,  0,   112, 104, 40, 120, 176},
    [11] = {16, 48,  56, 8,   48, 32,  56, 68,   128, 112, 72, 136, 184},
    [12] = {16, 40,  56, 0,    8,  0,  56, 70,   128, 112, 68, 136, 192},
    [13] = {45, 70,  23, 0,   29, 30,  31, 33,    37,  35, 39,  38,  43},
    [14] = {51, 80,  26, 0,   32, 33,  34, 36,    42,  40, 44,  43,  48},
    [15] = {59, 92,  26, 0,   40, 41,  42, 44,    50,  48, 52,  51,  56},
    /* clang-format on */
};

struct interpreter interpreter;
_Atomic uint32_t code_counters[1 << CODE_COUNTER_BITS];
static void (*code_destructor)(void *code);

/* Its destruction may run Python code, and another thread may have the address as soon as it is free. */
static void code_destroy(void *code)
{
    ++*code_counter((uintptr_t)code);
    code_destructor(code);
    ++*code_counter((uintptr_t)code);
}

/* 0 unless it is a release of Python 3.9 or later, or a candidate for one. Layouts change until then. */
static unsigned version_find(const struct module *module)
{
    enum { LEVEL_CANDIDATE = 0xc };
    const unsigned long *version = symbols_find_address(&module->symbols, "Py_Version");
    if (version)
        return *version >> 24 == 3 && (*version >> 4 & 0xf) >= LEVEL_CANDIDATE ? *version >> 16 & 0xff : 0;
    return module_defines(module, "Py_NewRef") ? 10 : module_defines(module, "PyFrame_GetCode") ? 9 : 0;
}

static bool layout_look_up(struct interpreter *found, const uint64_t *table)
{
    enum { TABLE_IS_FREE_THREADED = 2 };
    if (!table || memcmp(table, "xdebugpy", sizeof *table) != 0)
        return false;
    const struct python_layout *at = &layouts[found->version];
    found->is_free_threaded = table[TABLE_IS_FREE_THREADED];
    found->layout = (struct python_layout){.object_header = table[at->object_header] + sizeof(void *),
                                           .ascii_header = table[at->ascii_header],
                                           .thread_frame = table[at->thread_frame],
                                           .frame_caller = table[at->frame_caller],
                                           .frame_code = table[at->frame_code],
                                           .frame_position = table[at->frame_position],
                                           .frame_entry = table[at->frame_entry],
                                           .code_name = table[at->code_name],
                                           .code_file = table[at->code_file],
                                           .code_first_line = table[at->code_first_line],
                                           .code_lines = table[at->code_lines],
                                           .code_instructions = table[at->code_instructions]};
    return true;
}

/* A program that embeds the library may have the copy of it that counts. */
static const ElfW(Sym) * code_type_find(const struct module *module, uintptr_t *address)
{
    const struct module *program = modules_next(NULL);
    const struct symbols *symbols = module_defines(program, "PyCode_Type") ? &program->symbols : &module->symbols;
    *address = (uintptr_t)symbols_find_address(symbols, "PyCode_Type");
    return symbols_find(symbols, "PyCode_Type");
}

/* A build for debugging, or a fork of CPython, may have other layouts than its version says. */
static bool code_type_fits(const struct interpreter *found, size_t type_size)
{
    const struct python_layout *layout = &found->layout;
    if (layout->object_header + TYPE_DESTRUCTOR >= type_size)
        return false;
    uintptr_t fields = found->code_type + layout->object_header;
    const char *name = *(const char *const *)(fields + TYPE_NAME);
    return *(const size_t *)(fields + TYPE_SIZE) == layout->code_instructions &&
           module_at((uintptr_t)name) == found->module && strcmp(name, "code") == 0;
}

void interpreter_inspect(const struct module *module)
{
    if (!module_has(module, MODULE_IS_INTERPRETER) || interpreter_is_known())
        return;
    const struct symbols *symbols = &module->symbols;
    struct interpreter found = {.module = module, .version = version_find(module)};
    const ElfW(Sym) *evaluator = symbols_find(symbols, "_PyEval_EvalFrameDefault");
    const ElfW(Sym) *code_type = code_type_find(module, &found.code_type);
    if (found.version < VERSION_MIN || found.version > VERSION_MAX || !evaluator || !code_type)
        return;
    bool is_described = found.version >= VERSION_DESCRIBED_MIN;
    found.layout = layouts[found.version];
    found.evaluator = symbols->bias + evaluator->st_value;
    found.evaluator_size = evaluator->st_size;
    found.find_thread_state = symbols_find_address(symbols, "PyGILState_GetThisThreadState");
    found.is_finalizing = symbols_find_address(symbols, is_described ? "Py_IsFinalizing" : "_Py_IsFinalizing");
    if (!found.find_thread_state || !found.is_finalizing ||
        (is_described && !layout_look_up(&found, symbols_find_address(symbols, "_PyRuntime"))) ||
        !code_type_fits(&found, code_type->st_size))
        return;

    void (**destructor)(void *) = (void *)(found.code_type + found.layout.object_header + TYPE_DESTRUCTOR);
    code_destructor = *destructor;
    *destructor = code_destroy;
    interpreter = found;
    interpreter.serial = module->serial;
}
