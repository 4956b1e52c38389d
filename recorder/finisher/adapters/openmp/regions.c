#include "recorder/finisher/adapters/openmp/regions.h"

#include <string.h>

struct omp_regions {
    struct definitions *definitions;
    GHashTable *contexts;
    GHashTable *barriers; /* whether there is one, by place */
};

struct region_kind {
    const char *name;
    OTF2_RegionRole role;
};

static const struct region_kind constructs[OMP_CONSTRUCT_COUNT] = {
    [OMP_PARALLEL] = {"!$omp parallel", OTF2_REGION_ROLE_PARALLEL},
    [OMP_LOOP] = {"!$omp for", OTF2_REGION_ROLE_LOOP},
    [OMP_SECTIONS] = {"!$omp sections", OTF2_REGION_ROLE_SECTIONS},
    [OMP_SINGLE] = {"!$omp single", OTF2_REGION_ROLE_SINGLE},
    [OMP_WORKSHARE] = {"!$omp workshare", OTF2_REGION_ROLE_WORKSHARE},
    [OMP_MASTER] = {"!$omp master", OTF2_REGION_ROLE_MASTER},
    [OMP_BARRIER] = {"!$omp barrier", OTF2_REGION_ROLE_BARRIER},
    [OMP_IMPLICIT_BARRIER] = {"!$omp implicit barrier", OTF2_REGION_ROLE_IMPLICIT_BARRIER},
    [OMP_SOME_BARRIER] = {"!$omp implicit barrier", OTF2_REGION_ROLE_IMPLICIT_BARRIER},
    [OMP_CLOSING_BARRIER] = {"!$omp implicit barrier", OTF2_REGION_ROLE_IMPLICIT_BARRIER},
    [OMP_TASK] = {"!$omp task", OTF2_REGION_ROLE_TASK},
    [OMP_UNTIED_TASK] = {"!$omp task", OTF2_REGION_ROLE_TASK_UNTIED},
    [OMP_TASKWAIT] = {"!$omp taskwait", OTF2_REGION_ROLE_TASK_WAIT},
    [OMP_TASKGROUP] = {"!$omp taskgroup", OTF2_REGION_ROLE_TASK_WAIT},
    [OMP_FLUSH] = {"!$omp flush", OTF2_REGION_ROLE_FLUSH},
    [OMP_CRITICAL] = {"!$omp critical", OTF2_REGION_ROLE_CRITICAL},
    [OMP_ORDERED] = {"!$omp ordered", OTF2_REGION_ROLE_ORDERED},
    [OMP_ATOMIC] = {"!$omp atomic", OTF2_REGION_ROLE_ATOMIC},
    [OMP_SET_LOCK] = {"omp_set_lock", OTF2_REGION_ROLE_WRAPPER},
    [OMP_SET_NEST_LOCK] = {"omp_set_nest_lock", OTF2_REGION_ROLE_WRAPPER},
    [OMP_TEST_LOCK] = {"omp_test_lock", OTF2_REGION_ROLE_WRAPPER},
    [OMP_TEST_NEST_LOCK] = {"omp_test_nest_lock", OTF2_REGION_ROLE_WRAPPER},
    [OMP_TASK_CREATION] = {"!$omp create task", OTF2_REGION_ROLE_TASK_CREATE},
    [OMP_TASKLOOP] = {"!$omp taskloop", OTF2_REGION_ROLE_TASK_WAIT},
    [OMP_TEAMS] = {"!$omp teams", OTF2_REGION_ROLE_CODE},
};

static const struct region_kind follow_ups[OMP_CONSTRUCT_COUNT] = {
    [OMP_CRITICAL] = {"!$omp critical sblock", OTF2_REGION_ROLE_CRITICAL_SBLOCK},
    [OMP_ORDERED] = {"!$omp ordered sblock", OTF2_REGION_ROLE_ORDERED_SBLOCK},
    [OMP_SET_LOCK] = {"omp_unset_lock", OTF2_REGION_ROLE_WRAPPER},
    [OMP_SET_NEST_LOCK] = {"omp_unset_nest_lock", OTF2_REGION_ROLE_WRAPPER},
    [OMP_TEST_LOCK] = {"omp_unset_lock", OTF2_REGION_ROLE_WRAPPER},
    [OMP_TEST_NEST_LOCK] = {"omp_unset_nest_lock", OTF2_REGION_ROLE_WRAPPER},
};

struct context_key {
    const struct context *parent;
    const struct region_kind *kind;
    const struct named_frame *place;
};

static guint context_key_hash(const void *data)
{
    const struct context_key *key = data;
    return (g_direct_hash(key->parent) * 31 + g_direct_hash(key->kind)) * 31 + g_direct_hash(key->place);
}

static gboolean context_key_equal(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct context_key)) == 0;
}

struct omp_regions *omp_regions_new(struct definitions *definitions)
{
    struct omp_regions *regions = g_new(struct omp_regions, 1);
    *regions =
        (struct omp_regions){definitions, g_hash_table_new_full(context_key_hash, context_key_equal, g_free, NULL),
                             g_hash_table_new(NULL, NULL)};
    return regions;
}

void omp_regions_free(struct omp_regions *regions)
{
    g_hash_table_unref(regions->contexts);
    g_hash_table_unref(regions->barriers);
    g_free(regions);
}

static OTF2_RegionRef construct_define(struct definitions *definitions, const struct region_kind *kind,
                                       const struct named_frame *place)
{
    struct region_description region = {.name = kind->name, .role = kind->role, .paradigm = OTF2_PARADIGM_OPENMP};
    if (kind->role == OTF2_REGION_ROLE_WRAPPER)
        return region_define(definitions, &region);
    g_autofree char *name = g_strdup_printf("%s @%s", kind->name, place->label);
    region.name = name;
    region.file = place->file;
    region.line = place->line;
    return region_define(definitions, &region);
}

static const struct context *regions_find(struct omp_regions *regions, struct context_key key)
{
    const struct context *context = g_hash_table_lookup(regions->contexts, &key);
    if (!context) {
        context = context_define(regions->definitions, key.parent,
                                 construct_define(regions->definitions, key.kind, key.place),
                                 OTF2_UNDEFINED_SOURCE_CODE_LOCATION);
        g_hash_table_insert(regions->contexts, g_memdup2(&key, sizeof key), (void *)context);
    }
    return context;
}

const struct context *omp_context_define(struct omp_regions *regions, const struct context *parent,
                                         enum omp_construct construct, const struct named_frame *place)
{
    return regions_find(regions, (struct context_key){parent, &constructs[construct], place});
}

const struct context *omp_follow_up_define(struct omp_regions *regions, const struct context *parent,
                                           enum omp_construct construct, const struct named_frame *place)
{
    return regions_find(regions, (struct context_key){parent, &follow_ups[construct], place});
}

static bool source_has_barrier(const char *path, uint32_t line)
{
    g_autofree char *text = NULL;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) || !g_file_get_contents(path, &text, NULL, NULL))
        return false;
    char *start = text;
    while (--line > 0 && (start = strchr(start, '\n')))
        start++;
    if (!start)
        return false;
    start[strcspn(start, "\n")] = '\0';
    return g_regex_match_simple("omp[\\s_(]+barrier", start, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

bool omp_place_is_barrier(struct omp_regions *regions, const struct named_frame *place)
{
    void *is_barrier;
    if (!g_hash_table_lookup_extended(regions->barriers, place, NULL, &is_barrier)) {
        is_barrier = GINT_TO_POINTER(place->file && source_has_barrier(place->file, place->line));
        g_hash_table_insert(regions->barriers, (void *)place, is_barrier);
    }
    return is_barrier;
}
