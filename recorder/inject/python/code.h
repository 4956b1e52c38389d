/* Python's code objects: the name, file and lines of a function. */
#pragma once

#include "recorder/inject/python/reader.h"

enum { CODE_NAME_SIZE = 512, CODE_FILE_SIZE = 2048 };

/* The texts are UTF-8, and are cut to fit. */
struct code_description {
    uint32_t first_line;
    char name[CODE_NAME_SIZE];
    char file[CODE_FILE_SIZE];
};

/* Whether it is one of the functions by which Python imports a module. */
bool code_is_importer(struct reader *reader, uintptr_t code);
/* Whether the interpreter has made it up, as it does to check the result of __init__. */
bool code_is_artificial(struct reader *reader, uintptr_t code);
/* A hash of what code_describe gives. The reader fails if this is no code object. */
uint64_t code_identify(struct reader *reader, uintptr_t code);
/* `position` is as a frame has it. Returns 0 if the line is not known. */
uint32_t code_find_line(struct reader *reader, uintptr_t code, uintptr_t position);
void code_describe(uintptr_t code, struct code_description *description);
