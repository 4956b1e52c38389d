/* The global definitions as the archive has them: with its own ids, in any order, and possibly twice. */
#pragma once

#include <otf2/otf2.h>

#include "analyzer/read/otf2/anchor.h"
#include "analyzer/support/array.h"
#include "analyzer/support/id_map.h"

/* Definitions of one type in the order of their first appearance. */
#define DEFINITIONS(type)       \
    struct {                    \
        type *items;            \
        size_t count, capacity; \
        struct id_map by_id;    \
    }

/* NULL if the id is not defined. */
#define definition_find(table, id)                         \
    __extension__({                                        \
        uint32_t index_ = id_map_get(&(table)->by_id, id); \
        index_ == NONE ? NULL : &(table)->items[index_];   \
    })

struct raw_region {
    OTF2_RegionRef id;
    OTF2_StringRef name, description, file;
    uint32_t line;
    OTF2_RegionRole role;
    OTF2_Paradigm paradigm;
};

struct raw_site {
    OTF2_SourceCodeLocationRef id;
    OTF2_StringRef file;
    uint32_t line;
};

struct raw_context {
    OTF2_CallingContextRef id;
    OTF2_RegionRef region;
    OTF2_SourceCodeLocationRef site;
    OTF2_CallingContextRef parent;
    bool is_cyclic; /* Its callers never end. */
};

struct raw_node {
    OTF2_StringRef name;
};

struct raw_process {
    OTF2_LocationGroupRef id, creator;
    OTF2_SystemTreeNodeRef node;
};

struct raw_location {
    OTF2_LocationRef id;
    OTF2_StringRef name;
    OTF2_LocationType type;
    OTF2_LocationGroupRef process;
    uint64_t event_count;
};

struct raw_group {
    OTF2_GroupRef id;
    OTF2_GroupType type;
    OTF2_Paradigm paradigm;
    OTF2_GroupFlag flags;
    ARRAY(uint64_t) members;
};

struct raw_communicator {
    OTF2_CommRef id;
    OTF2_StringRef name;
    OTF2_GroupRef group, second_group;
};

/* A window or a file. */
struct raw_shared_object {
    uint32_t id;
    OTF2_CommRef communicator;
};

/* One opening of a file. */
struct raw_handle {
    OTF2_IoHandleRef id;
    OTF2_StringRef name;
    OTF2_IoFileRef file;
};

/* An attribute, a parameter or a file. */
struct raw_key {
    uint32_t id;
    OTF2_StringRef name;
};

typedef DEFINITIONS(struct raw_key) raw_key_table;

struct raw_metric_member {
    OTF2_MetricMemberRef id;
    OTF2_StringRef name, description;
    OTF2_MetricMode mode;
    OTF2_Type type;
};

/* Only those that are read together with the events of a thread. */
struct raw_metric_class {
    ARRAY(OTF2_MetricMemberRef) members;
};

/* Of a node, a process or a location. */
struct raw_property {
    uint64_t owner;
    OTF2_StringRef name;
    OTF2_Type type;
    uint64_t value; /* Only for a string and for whole numbers of 32 or 64 bits. */
};

typedef ARRAY(struct raw_property) raw_property_array;

struct raw_definitions {
    uint64_t ticks_per_second, first_tick;
    uint64_t first_realtime; /* Nanoseconds since 1970, or UINT64_MAX. */
    uint64_t count, cut_strings;
    double sample_period; /* In seconds. */
    GStringChunk *text;   /* Not owned. */
    DEFINITIONS(const char *) strings;
    DEFINITIONS(struct raw_region) regions;
    DEFINITIONS(struct raw_site) sites;
    DEFINITIONS(struct raw_context) contexts;
    DEFINITIONS(struct raw_node) nodes;
    DEFINITIONS(struct raw_process) processes;
    DEFINITIONS(struct raw_location) locations;
    DEFINITIONS(struct raw_group) groups;
    DEFINITIONS(struct raw_communicator) communicators;
    DEFINITIONS(struct raw_shared_object) windows, files;
    raw_property_array node_properties, process_properties;
    DEFINITIONS(struct raw_handle) handles;
    raw_key_table attributes, parameters, file_names;
    DEFINITIONS(struct raw_metric_member) metric_members;
    DEFINITIONS(struct raw_metric_class) metric_classes;
    /* By paradigm: the locations that the members of its groups are indices into. */
    ARRAY(uint64_t) paradigm_locations[UINT8_MAX + 1];
};

/* Equal strings get equal pointers, and all are valid UTF-8. */
bool raw_definitions_read(struct raw_definitions *raw, const struct anchor *anchor, GStringChunk *text,
                          GPtrArray *warnings, GError **error);
void raw_definitions_free(struct raw_definitions *raw);

/* `otherwise` if the string is undefined or empty. */
const char *raw_string(const struct raw_definitions *raw, OTF2_StringRef id, const char *otherwise);
