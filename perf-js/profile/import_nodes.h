/* The tree of a .cpuprofile, as stacks of a profile. */
#pragma once

#include "base/json_read.h"
#include "profile/profile.h"

/* A run of a table that the tree has for all nodes. */
struct imported_run {
    guint next;
    guint end;
};

struct imported_node {
    int64_t id;
    int64_t parent_id;
    bool has_parent_id;
    bool has_children; /* a list of them, which may be empty */
    bool has_hit_count;
    struct function function;
    struct imported_run child_ids;
    struct imported_run lines; /* those that imported_tree_take_hit() has not begun */

    struct imported_node *first_child;
    struct imported_node *last_child;
    struct imported_node *next_sibling;
    bool is_linked; /* to a parent */
    bool is_placed; /* it has been reached from the root */
    bool is_idle;
    uint32_t stack;

    uint64_t hits;
    uint64_t listed; /* how often the list of samples names it */
    uint64_t used;
    int64_t hits_left_on_line;
    uint32_t stack_on_line;
};

struct imported_tree {
    GPtrArray *nodes; /* the root first */
    GHashTable *by_id;
    GArray *child_ids;
    GArray *lines;
    bool is_nested; /* the older form */
    bool has_hit_counts;
};

void imported_tree_init(struct imported_tree *tree);
void imported_tree_clear(struct imported_tree *tree);

/* Copies what it needs of one element of "nodes". `tree` is a struct imported_tree. */
void imported_tree_add(void *tree, json_object *json);

/* Gives each node its stack. `json` is the rest of the file, which in the older form has them. */
bool imported_tree_finish(struct imported_tree *tree, struct profile *profile, json_object *json,
                          GError **error);

/* The node with this id, or NULL. */
struct imported_node *imported_tree_find(const struct imported_tree *tree, int64_t id);

/* The stack for one more of the node's hits. They are shared out among the lines that it names. */
uint32_t imported_tree_take_hit(const struct imported_tree *tree, struct profile *profile,
                                struct imported_node *node);
