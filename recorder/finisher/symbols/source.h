/* What DWARF knows about an address. A unit and a function are each indexed when they are first needed. */
#pragma once

#include <elfutils/libdwfl.h>
#include <glib.h>
#include <stdbool.h>

/* The texts live as long as the module, and files are interned. Any of them may be NULL. */
struct source_frame {
    const char *symbol; /* mangled */
    const char *function_file;
    int function_line;
    const char *file; /* where execution is, within the function */
    int line;
};

struct source_scope;

/* A line of a function, or of one inlined copy of a function. */
struct source_place {
    const struct source_scope *scope; /* NULL if it is not known */
    const char *file;
    int line;
};

/* A function's code, or that of a call that was inlined. It lives as long as the index. */
struct source_scope {
    struct source_frame function; /* without file and line */
    struct source_place call;     /* all zeros unless it was inlined */
    uint32_t depth;               /* of inlining */
};

/* `module` may be NULL. */
struct source_index *source_index_new(Dwfl_Module *module);
void source_index_free(struct source_index *index);

/* NULL if no unit covers the address. The unit's addresses are the module's less `bias`. */
Dwarf_Die *source_unit_find(struct source_index *index, Dwarf_Addr address, Dwarf_Addr *bias);
struct source_place source_place_find(struct source_index *index, Dwarf_Addr address);

/* Returns the struct source_frame of the place's function, then of those inlined there. Never empty. */
GArray *source_place_list_frames(struct source_place place);
/* Where execution is within a scope that holds the place. */
struct source_place source_place_lift(struct source_place place, const struct source_scope *scope);

/* The innermost scope that holds both. NULL stands for the outermost of any function. */
const struct source_scope *source_scopes_join(const struct source_scope *a, const struct source_scope *b);

static inline uint32_t source_scope_depth(const struct source_scope *scope)
{
    return scope ? scope->depth : 0;
}

static inline bool source_scope_holds(const struct source_scope *outer, const struct source_scope *inner)
{
    return source_scopes_join(outer, inner) == outer;
}
