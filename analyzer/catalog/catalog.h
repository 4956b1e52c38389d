/* All metrics of an analysis, and the modules that declared them. A parent always has a lower index than its children.
 */
#pragma once

#include "analyzer/catalog/base_metrics.h"
#include "analyzer/support/array.h"
#include "analyzer/support/failure.h"
#include "analyzer/support/id_map.h"

/* The catalog gives this trait to the metrics whose unit is PATAN_WAITING. */
enum { TRAIT_WAITING = PATAN_LEAVES_DEVICE_IDLE << 1 };

struct metric {
    patan_metric declared; /* With a name and a meaning, even if the module gave none. */
    uint32_t parent;
    uint32_t module;
    uint32_t instances; /* For waiting: the metric that counts the calls that waited. */
    uint32_t delay;     /* For waiting that is not a part of other waiting: its index in the catalog's delays. */
    bool part_of_time;  /* It is "time" or lies below it. */
    bool is_counter;
};

struct module {
    patan_module declared; /* Padded with zeros if it was compiled against an earlier header. */
    const char *origin;    /* The file, or NULL for a built-in one. */
    uint32_t first_metric;
    ARRAY(patan_value) options;
};

/* A kind of waiting, with the metrics for its root causes. */
struct delay_kind {
    uint32_t aggregate, short_term, long_term;
    const char *title; /* Covers all the waits of this kind: "Wait at explicit or implicit barrier". */
};

struct catalog {
    ARRAY(struct delay_kind) delays;
    ARRAY(struct metric) metrics;
    ARRAY(struct module) modules;
    ARRAY(patan_ratio) ratios;
    GHashTable *metric_by_id;
    GStringChunk *strings;
};

/* With the engine's own metrics and the built-in patterns. */
struct catalog *catalog_new(void);
struct catalog *catalog_new_without_patterns(void);
void catalog_free(struct catalog *catalog);

#define MODULE_IS_NEWER "it was built for a newer patan; rebuild it against this installation's patan/pattern.h"

/* After a failure the catalog is fit only to be freed. */
bool catalog_add_module(struct catalog *catalog, const patan_module *module, const char *origin, GError **error);

/* A counter of the trace, whose id is its name. Returns its index, or NONE if the id is taken. */
uint32_t catalog_add_counter(struct catalog *catalog, const char *name, const char *meaning);

/* NONE if there is no such metric. */
uint32_t catalog_find(const struct catalog *catalog, const char *id);

/* "s", "occ" or "bytes". */
const char *metric_unit_name(const struct metric *metric);

static inline bool is_identifier(const char *text)
{
    return text && *text && !text[strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_")];
}

static inline bool metric_is_time(const struct metric *metric)
{
    return metric->declared.unit == PATAN_WAITING || metric->declared.unit == PATAN_SECONDS;
}

static inline bool catalog_is_within(const struct catalog *catalog, uint32_t metric, uint32_t ancestor)
{
    while (metric != NONE && metric != ancestor)
        metric = catalog->metrics.items[metric].parent;
    return metric != NONE;
}

static inline bool catalog_has_trait(const struct catalog *catalog, uint32_t metric, uint64_t trait)
{
    return catalog->metrics.items[metric].declared.traits & trait;
}

/* Whether the metric has the trait, lies within `root` (NONE for anywhere), and has no ancestor of which both hold. */
static inline bool catalog_is_outermost(const struct catalog *catalog, uint32_t metric, uint64_t trait, uint32_t root)
{
    bool is_outermost = catalog_has_trait(catalog, metric, trait);
    while (is_outermost && metric != root) {
        metric = catalog->metrics.items[metric].parent;
        is_outermost = metric == NONE ? root == NONE : !catalog_has_trait(catalog, metric, trait);
    }
    return is_outermost;
}

/* The parent, if an amount added to the metric goes to it as well; else NONE. */
static inline uint32_t catalog_summing_parent(const struct catalog *catalog, uint32_t metric)
{
    const struct metric *child = &catalog->metrics.items[metric];
    return child->parent != NONE && catalog->metrics.items[child->parent].module == child->module ? child->parent
                                                                                                  : NONE;
}
