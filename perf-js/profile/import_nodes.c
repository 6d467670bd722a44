#include "profile/import_nodes.h"

#include "base/hash.h"
#include "base/text.h"

static int32_t one_based(json_object *call_frame, const char *key, bool is_nested)
{
    json_object *number = json_object_object_get(call_frame, key);

    return number ? (int32_t)CLAMP(json_object_get_double(number) + !is_nested, 0, INT32_MAX) : 0;
}

static struct function function_of(json_object *node, bool is_nested)
{
    json_object *call_frame = json_member(node, "callFrame", json_type_object);

    call_frame = call_frame ? call_frame : node;

    const char *url = text_intern(json_text(json_member(call_frame, "url", json_type_string)));
    struct function function = {
        .kind = FUNCTION_JS,
        .name = text_intern(json_text(json_member(call_frame, "functionName", json_type_string))),
        .url = url,
        .position = {one_based(call_frame, "lineNumber", is_nested),
                     one_based(call_frame, "columnNumber", is_nested)},
        .script_key =
            *url ? 0
                 : (uint64_t)json_object_get_int64(json_object_object_get(call_frame, "scriptId")),
        .is_runtime = url_is_of_runtime(url),
        .tier = TIER_UNKNOWN,
    };

    if (!*url && (g_str_equal(function.name, "(program)") ||
                  g_str_equal(function.name, "(garbage collector)"))) {
        function.kind = FUNCTION_NATIVE;
        function.activity = g_str_equal(function.name, "(program)") ? ACTIVITY_NONE : ACTIVITY_GC;
    }
    return function;
}

/* Our own labels come back as what they were. */
static uint32_t frame_of(struct profile *profile, const struct function *function)
{
    for (uint32_t label = 0; label < LABEL_COUNT && !*function->url; label++) {
        if (profile_function(profile, label)->name == function->name)
            return label;
    }
    return profile_intern_plain_frame(profile, function);
}

static struct imported_node *add_node(struct imported_tree *tree, json_object *json)
{
    struct imported_node *node = g_new0(struct imported_node, 1);
    json_object *id = json_object_object_get(json, "id");

    node->json = json;
    node->hits = json_object_get_uint64(json_object_object_get(json, "hitCount"));
    g_ptr_array_add(tree->nodes, node);
    if (id)
        g_hash_table_insert(tree->by_id, number_key((uint64_t)json_object_get_int64(id)), node);
    return node;
}

struct imported_node *imported_tree_find(const struct imported_tree *tree, int64_t id)
{
    return g_hash_table_lookup(tree->by_id, number_key((uint64_t)id));
}

/* Some writers give each node its parent, and no children. */
static void add_children_from_parents(struct imported_tree *tree)
{
    for (guint i = 0; i < tree->nodes->len; i++) {
        json_object *json = ((struct imported_node *)g_ptr_array_index(tree->nodes, i))->json;
        json_object *parent_id = json_object_object_get(json, "parent");
        struct imported_node *parent =
            parent_id ? imported_tree_find(tree, json_object_get_int64(parent_id)) : NULL;

        if (!parent)
            continue;
        if (!json_member(parent->json, "children", json_type_array))
            json_object_object_add(parent->json, "children", json_object_new_array());
        json_object_array_add(json_member(parent->json, "children", json_type_array),
                              json_object_get(json_object_object_get(json, "id")));
    }
}

static bool place_children(struct imported_tree *tree, struct profile *profile,
                           const struct imported_node *parent, GPtrArray *pending, GError **error)
{
    json_object *children = json_member(parent->json, "children", json_type_array);

    for (size_t i = 0; i < json_length(children); i++) {
        json_object *entry = json_element(children, i);
        struct imported_node *child = tree->is_nested
                                          ? add_node(tree, entry)
                                          : imported_tree_find(tree, json_object_get_int64(entry));

        if (!child || child->is_placed)
            return fail(error, "node %" G_GINT64_FORMAT " is %s", json_object_get_int64(entry),
                        child ? "in the tree twice" : "missing");

        struct function function = function_of(child->json, tree->is_nested);

        child->is_placed = true;
        child->is_idle = !*function.url && g_str_equal(function.name, "(idle)");
        child->stack = child->is_idle ? parent->stack
                                      : trie_child(&profile->stacks, parent->stack,
                                                   frame_of(profile, &function));
        g_ptr_array_add(pending, child);
    }
    return true;
}

bool imported_tree_read(struct imported_tree *tree, struct profile *profile, json_object *json,
                        GError **error)
{
    json_object *head = json_member(json, "head", json_type_object);
    json_object *list = json_member(json, "nodes", json_type_array);
    g_autoptr(GPtrArray) pending = g_ptr_array_new();

    *tree = (struct imported_tree){g_ptr_array_new_with_free_func(g_free), number_table_new(NULL),
                                   !list, false};
    if (!json_length(list) && (list || !head))
        return fail(error, "it has neither nodes nor a head");

    for (size_t i = 0; i < json_length(list); i++)
        add_node(tree, json_element(list, i));

    struct imported_node *root = list ? g_ptr_array_index(tree->nodes, 0) : add_node(tree, head);

    tree->has_hit_counts = json_object_object_get(root->json, "hitCount") != NULL;
    if (list && !json_member(root->json, "children", json_type_array))
        add_children_from_parents(tree);

    root->is_placed = true;
    for (g_ptr_array_add(pending, root); pending->len;) {
        if (!place_children(tree, profile, g_ptr_array_steal_index(pending, pending->len - 1),
                            pending, error))
            return false;
    }

    for (guint i = 0; i < tree->nodes->len; i++) {
        const struct imported_node *node = g_ptr_array_index(tree->nodes, i);

        if (!node->is_placed)
            return fail(error, "node %" G_GINT64_FORMAT " has no way to the root",
                        json_object_get_int64(json_object_object_get(node->json, "id")));
    }
    return true;
}

void imported_tree_clear(struct imported_tree *tree)
{
    g_clear_pointer(&tree->by_id, g_hash_table_unref);
    g_clear_pointer(&tree->nodes, g_ptr_array_unref);
}

uint32_t imported_node_take_hit(struct profile *profile, struct imported_node *node)
{
    json_object *lines = json_member(node->json, "positionTicks", json_type_array);
    bool has_lines =
        node->stack != TRIE_ROOT && stack_function(profile, node->stack)->position.line;

    node->used++;
    while (has_lines && node->hits_left_on_line <= 0 && node->next_line < json_length(lines)) {
        json_object *entry = json_element(lines, node->next_line++);
        struct frame frame = *profile_frame(profile, stack_frame(profile, node->stack));

        frame.position.line = one_based(entry, "line", true);
        node->hits_left_on_line = json_object_get_int64(json_object_object_get(entry, "ticks"));
        node->stack_on_line = trie_child(&profile->stacks, stack_parent(profile, node->stack),
                                         profile_intern_frame(profile, &frame));
    }

    if (node->hits_left_on_line <= 0)
        return node->stack;

    node->hits_left_on_line--;
    return node->stack_on_line;
}
