/* The tree of a .cpuprofile, as stacks of a profile. */
#pragma once

#include "base/json_read.h"
#include "profile/profile.h"

struct imported_node {
    json_object *json;
    uint32_t stack;
    bool is_placed; /* it has been reached from the root */
    bool is_idle;

    uint64_t hits;
    uint64_t listed; /* how often the list of samples names it */
    uint64_t used;

    /* How far imported_node_take_hit() has come in the node's positionTicks. */
    size_t next_line;
    int64_t hits_left_on_line;
    uint32_t stack_on_line;
};

/* Starts zeroed. */
struct imported_tree {
    GPtrArray *nodes;
    GHashTable *by_id;
    bool is_nested; /* the older form */
    bool has_hit_counts;
};

/* The JSON must outlive the tree. */
bool imported_tree_read(struct imported_tree *tree, struct profile *profile, json_object *json,
                        GError **error);
void imported_tree_clear(struct imported_tree *tree);

/* The node with this id, or NULL. */
struct imported_node *imported_tree_find(const struct imported_tree *tree, int64_t id);

/* The stack for one more of the node's hits. They are shared out among the lines that it names. */
uint32_t imported_node_take_hit(struct profile *profile, struct imported_node *node);
