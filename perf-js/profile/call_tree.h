/* The profile's stacks by function: frames that differ only in tier or position become one. */
#pragma once

#include "profile/profile.h"

enum tree_frames {
    TREE_ALL_FRAMES,
    TREE_JS_FRAMES, /* with regular expressions, and the labels that may stand for JavaScript */
    TREE_CHARGED_FRAMES, /* the same without regular expressions, so a leaf is what is charged */
};

struct call_tree {
    struct trie nodes; /* its items are functions, or else frames */

    const struct profile *profile;
    enum tree_frames frames;
    bool keeps_frames;
    uint32_t *node_of_stack; /* plus 1; 0 until it is needed */
    GArray *path;            /* room for a stack's new part */
};

struct call_tree *call_tree_new(const struct profile *profile, enum tree_frames frames);

/* A tree that only leaves frames out, and keeps the others apart. */
struct call_tree *call_tree_new_of_frames(const struct profile *profile, enum tree_frames frames);

void call_tree_free(struct call_tree *tree);

/* The node for a stack, which is added with its ancestors if need be. */
uint32_t call_tree_node(struct call_tree *tree, uint32_t stack);

/* The longest path that two nodes share, in a call tree or among a profile's stacks. */
uint32_t common_ancestor(const struct trie *trie, uint32_t left, uint32_t right);
