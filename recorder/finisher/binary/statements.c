#include "recorder/finisher/binary/statements.h"

#include "recorder/finisher/symbols/fortran.h"

#include <sys/stat.h>

enum { FILE_SIZE_MAX = 16 << 20 };

struct statement_index {
    time_t built;
    GHashTable *files; /* their statements, by interned path */
};

struct statement_index *statement_index_new(time_t built)
{
    struct statement_index *index = g_new(struct statement_index, 1);
    *index = (struct statement_index){built, g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref)};
    return index;
}

void statement_index_free(struct statement_index *index)
{
    g_hash_table_unref(index->files);
    g_free(index);
}

static GArray *statements_read(const char *file, time_t built)
{
    GArray *statements = g_array_new(FALSE, FALSE, sizeof(struct statement));
    struct stat status;
    g_autofree char *text = NULL;
    if (g_path_is_absolute(file) && stat(file, &status) == 0 && S_ISREG(status.st_mode) && status.st_mtime <= built &&
        status.st_size <= FILE_SIZE_MAX && g_file_get_contents(file, &text, NULL, NULL))
        (fortran_marks_source(file) ? statements_scan_fortran : statements_scan_c)(text, statements);
    return statements;
}

static const GArray *statements_of_file(struct statement_index *index, const char *file)
{
    GArray *statements = g_hash_table_lookup(index->files, file);
    if (!statements) {
        statements = statements_read(file, index->built);
        g_hash_table_insert(index->files, (void *)file, statements);
    }
    return statements;
}

static bool statement_holds(const struct statement *statement, int line)
{
    return statement->first_line <= line && line <= statement->last_line;
}

const struct statement *statement_find_directed(struct statement_index *index, const char *file, int line, int floor)
{
    const GArray *statements = statements_of_file(index, file);
    for (guint i = 0; i < statements->len; i++) {
        const struct statement *statement = &g_array_index(statements, struct statement, i);
        if (statement->first_line < statement->line && statement->line > floor && statement_holds(statement, line))
            return statement;
    }
    return NULL;
}

const struct statement *statement_find(struct statement_index *index, const char *file, int line)
{
    const GArray *statements = statements_of_file(index, file);
    for (guint i = statements->len; i-- > 0;) {
        const struct statement *statement = &g_array_index(statements, struct statement, i);
        if (statement_holds(statement, line))
            return statement;
    }
    return NULL;
}
