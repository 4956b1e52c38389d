#include "recorder/finisher/symbols/source.h"

#include "recorder/finisher/symbols/die.h"
#include "recorder/finisher/symbols/spans.h"

#include <dwarf.h>

/* Far beyond any function, but a damaged file may claim more. */
enum { PIECE_SIZE_MAX = 1 << 26 };

/* A unit or a function. */
struct owner {
    Dwarf_Die die;
    GArray *pieces; /* of a unit, once it is indexed: those of its functions */
};

/* A stretch of an owner's code. */
struct piece {
    struct span span;
    struct owner *owner;
    const struct source_scope **scopes; /* of a function, once it is indexed: the innermost at each byte */
};

struct source_index {
    Dwarf_Addr bias;
    GArray *pieces; /* of the units */
    GPtrArray *owners;
    GPtrArray *scopes;
    GHashTable *paths; /* by the address of the name in a line table */
};

static void owner_free(void *data)
{
    struct owner *owner = data;
    for (guint i = 0; owner->pieces && i < owner->pieces->len; i++)
        g_free(g_array_index(owner->pieces, struct piece, i).scopes);
    g_clear_pointer(&owner->pieces, g_array_unref);
    g_free(owner);
}

/* The linker leaves the ranges of code that it has discarded at address 0. */
static void pieces_add(GArray *pieces, Dwarf_Die *die, struct source_index *index)
{
    struct piece piece = {0};
    Dwarf_Addr base, start, end;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;) {
        if (start == 0 || end <= start)
            continue;
        if (!piece.owner) {
            piece.owner = g_memdup2(&(struct owner){.die = *die}, sizeof(struct owner));
            g_ptr_array_add(index->owners, piece.owner);
        }
        piece.span = (struct span){start, end - start};
        g_array_append_val(pieces, piece);
    }
}

/* libdw's own look-up of units needs .debug_aranges, which Clang does not write. */
struct source_index *source_index_new(Dwfl_Module *module)
{
    struct source_index *index = g_new(struct source_index, 1);
    *index = (struct source_index){.pieces = g_array_new(FALSE, FALSE, sizeof(struct piece)),
                                   .owners = g_ptr_array_new_with_free_func(owner_free),
                                   .scopes = g_ptr_array_new_with_free_func(g_free),
                                   .paths = g_hash_table_new(NULL, NULL)};
    for (Dwarf_Die *unit = NULL; module && (unit = dwfl_module_nextcu(module, unit, &index->bias));)
        pieces_add(index->pieces, unit, index);
    spans_sort(index->pieces);
    return index;
}

void source_index_free(struct source_index *index)
{
    g_array_unref(index->pieces);
    g_ptr_array_unref(index->owners);
    g_ptr_array_unref(index->scopes);
    g_hash_table_unref(index->paths);
    g_free(index);
}

Dwarf_Die *source_unit_find(struct source_index *index, Dwarf_Addr address, Dwarf_Addr *bias)
{
    const struct piece *piece = spans_find(index->pieces, address - index->bias);
    *bias = index->bias;
    return piece ? &piece->owner->die : NULL;
}

/* A function's DIE may lie within another's that does not hold its code: a lambda's, or an OpenMP body's. */
static void pieces_add_functions(GArray *pieces, Dwarf_Die *parent, struct source_index *index)
{
    Dwarf_Die child;
    for (int end = dwarf_child(parent, &child); !end; end = dwarf_siblingof(&child, &child)) {
        if (dwarf_tag(&child) == DW_TAG_subprogram)
            pieces_add(pieces, &child, index);
        pieces_add_functions(pieces, &child, index);
    }
}

static const struct source_scope *scope_new(struct source_index *index, Dwarf_Die *die,
                                            const struct source_scope *caller)
{
    struct source_scope *scope = g_new0(struct source_scope, 1);
    const char *linkage_name = die_text(die, DW_AT_linkage_name);
    scope->function = (struct source_frame){.symbol = linkage_name ? linkage_name : die_text(die, DW_AT_name),
                                            .function_file = die_file(die, DW_AT_decl_file),
                                            .function_line = die_number(die, DW_AT_decl_line)};
    if (caller) {
        scope->call = (struct source_place){caller, die_file(die, DW_AT_call_file), die_number(die, DW_AT_call_line)};
        scope->depth = caller->depth + 1;
    }
    g_ptr_array_add(index->scopes, scope);
    return scope;
}

static void piece_paint(struct piece *piece, Dwarf_Die *die, const struct source_scope *scope)
{
    Dwarf_Addr base, start, end;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;)
        for (Dwarf_Addr at = MAX(start, piece->span.start); at < end && span_holds(piece->span, at); at++)
            piece->scopes[at - piece->span.start] = scope;
}

/* Paints a function's scope, and over it those within, on all of the function's pieces. */
static void pieces_paint(GPtrArray *pieces, Dwarf_Die *die, const struct source_scope *scope,
                         struct source_index *index)
{
    if (!scope || dwarf_tag(die) == DW_TAG_inlined_subroutine) {
        scope = scope_new(index, die, scope);
        for (guint i = 0; i < pieces->len; i++)
            piece_paint(pieces->pdata[i], die, scope);
    }
    Dwarf_Die child;
    for (int end = dwarf_child(die, &child); !end; end = dwarf_siblingof(&child, &child))
        if (dwarf_tag(&child) != DW_TAG_subprogram)
            pieces_paint(pieces, &child, scope, index);
}

static void function_index(struct owner *function, GArray *unit_pieces, struct source_index *index)
{
    g_autoptr(GPtrArray) pieces = g_ptr_array_new();
    for (guint i = 0; i < unit_pieces->len; i++) {
        struct piece *piece = &g_array_index(unit_pieces, struct piece, i);
        if (piece->owner == function && piece->span.size <= PIECE_SIZE_MAX) {
            piece->scopes = g_new0(const struct source_scope *, piece->span.size);
            g_ptr_array_add(pieces, piece);
        }
    }
    pieces_paint(pieces, &function->die, NULL, index);
}

static const struct source_scope *unit_find_scope(struct owner *unit, Dwarf_Addr address, struct source_index *index)
{
    if (!unit->pieces) {
        unit->pieces = g_array_new(FALSE, FALSE, sizeof(struct piece));
        pieces_add_functions(unit->pieces, &unit->die, index);
        spans_sort(unit->pieces);
    }
    const struct piece *piece = spans_find(unit->pieces, address);
    if (piece && !piece->scopes && piece->span.size <= PIECE_SIZE_MAX)
        function_index(piece->owner, unit->pieces, index);
    return piece && piece->scopes ? piece->scopes[address - piece->span.start] : NULL;
}

struct source_place source_place_find(struct source_index *index, Dwarf_Addr address)
{
    address -= index->bias;
    const struct piece *piece = spans_find(index->pieces, address);
    if (!piece)
        return (struct source_place){0};

    struct source_place place = {.scope = unit_find_scope(piece->owner, address, index)};
    Dwarf_Line *line = dwarf_getsrc_die(&piece->owner->die, address);
    if (!line || dwarf_lineno(line, &place.line) != 0)
        return place;
    const char *name = dwarf_linesrc(line, NULL, NULL);
    place.file = g_hash_table_lookup(index->paths, name);
    if (!place.file) {
        place.file = unit_resolve_path(&piece->owner->die, name);
        g_hash_table_insert(index->paths, (void *)name, (void *)place.file);
    }
    return place;
}

GArray *source_place_list_frames(struct source_place place)
{
    GArray *frames = g_array_new(FALSE, FALSE, sizeof(struct source_frame));
    do {
        struct source_frame frame = place.scope ? place.scope->function : (struct source_frame){0};
        frame.file = place.file;
        frame.line = place.line;
        g_array_prepend_val(frames, frame);
        place = place.scope ? place.scope->call : place;
    } while (place.scope);
    return frames;
}

struct source_place source_place_lift(struct source_place place, const struct source_scope *scope)
{
    while (source_scope_depth(place.scope) > source_scope_depth(scope))
        place = place.scope->call;
    return place;
}

const struct source_scope *source_scopes_join(const struct source_scope *a, const struct source_scope *b)
{
    while (a && b && a != b) {
        if (a->depth > b->depth)
            a = a->call.scope;
        else
            b = b->call.scope;
    }
    return a == b ? a : NULL;
}
