#include "profile/import_nodes.h"

#include "base/hash.h"
#include "base/text.h"

struct line_hits {
    int32_t line;
    int64_t count;
};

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

void imported_tree_init(struct imported_tree *tree)
{
    *tree = (struct imported_tree){
        .nodes = g_ptr_array_new_with_free_func(g_free),
        .by_id = number_table_new(NULL),
        .child_ids = g_array_new(FALSE, FALSE, sizeof(int64_t)),
        .lines = g_array_new(FALSE, FALSE, sizeof(struct line_hits)),
    };
}

void imported_tree_clear(struct imported_tree *tree)
{
    g_array_unref(tree->lines);
    g_array_unref(tree->child_ids);
    g_hash_table_unref(tree->by_id);
    g_ptr_array_unref(tree->nodes);
}

static struct imported_run copy_child_ids(GArray *ids, json_object *children)
{
    guint first = ids->len;

    for (size_t i = 0; i < json_length(children); i++) {
        int64_t id = json_object_get_int64(json_element(children, i));

        g_array_append_val(ids, id);
    }
    return (struct imported_run){first, ids->len};
}

static struct imported_run copy_lines(GArray *lines, json_object *position_ticks)
{
    guint first = lines->len;

    for (size_t i = 0; i < json_length(position_ticks); i++) {
        json_object *entry = json_element(position_ticks, i);
        struct line_hits hits = {one_based(entry, "line", true),
                                 json_object_get_int64(json_object_object_get(entry, "ticks"))};

        g_array_append_val(lines, hits);
    }
    return (struct imported_run){first, lines->len};
}

static struct imported_node *add_node(struct imported_tree *tree, json_object *json)
{
    struct imported_node *node = g_new(struct imported_node, 1);
    json_object *id = json_object_object_get(json, "id");
    json_object *parent_id = json_object_object_get(json, "parent");
    json_object *hits = json_object_object_get(json, "hitCount");
    json_object *children = json_member(json, "children", json_type_array);

    *node = (struct imported_node){
        .id = json_object_get_int64(id),
        .parent_id = json_object_get_int64(parent_id),
        .has_parent_id = parent_id != NULL,
        .has_children = children != NULL,
        .has_hit_count = hits != NULL,
        .function = function_of(json, tree->is_nested),
        .child_ids = copy_child_ids(tree->child_ids, tree->is_nested ? NULL : children),
        .lines = copy_lines(tree->lines, json_member(json, "positionTicks", json_type_array)),
        .hits = json_object_get_uint64(hits),
    };

    g_ptr_array_add(tree->nodes, node);
    if (id)
        g_hash_table_insert(tree->by_id, number_key((uint64_t)node->id), node);
    return node;
}

void imported_tree_add(void *tree, json_object *json)
{
    add_node(tree, json);
}

struct imported_node *imported_tree_find(const struct imported_tree *tree, int64_t id)
{
    return g_hash_table_lookup(tree->by_id, number_key((uint64_t)id));
}

static void append_child(struct imported_node *parent, struct imported_node *child)
{
    *(parent->last_child ? &parent->last_child->next_sibling : &parent->first_child) = child;
    parent->last_child = child;
    child->is_linked = true;
}

static void add_nested_nodes(struct imported_tree *tree, json_object *head)
{
    g_autoptr(GPtrArray) objects = g_ptr_array_new();

    tree->is_nested = true;
    add_node(tree, head);
    g_ptr_array_add(objects, head);

    for (guint i = 0; i < objects->len; i++) {
        json_object *children = json_member(objects->pdata[i], "children", json_type_array);

        for (size_t j = 0; j < json_length(children); j++) {
            struct imported_node *child = add_node(tree, json_element(children, j));

            append_child(g_ptr_array_index(tree->nodes, i), child);
            g_ptr_array_add(objects, json_element(children, j));
        }
    }
}

static bool link_child(const struct imported_tree *tree, struct imported_node *parent, int64_t id,
                       GError **error)
{
    struct imported_node *child = imported_tree_find(tree, id);

    if (!child || child->is_linked || child == g_ptr_array_index(tree->nodes, 0))
        return fail(error, "node %" G_GINT64_FORMAT " is %s", id,
                    child ? "in the tree twice" : "missing");

    append_child(parent, child);
    return true;
}

/* Some writers give each node its parent, and no children. */
static bool link_nodes(const struct imported_tree *tree, bool by_parents, GError **error)
{
    for (guint i = 0; i < tree->nodes->len; i++) {
        struct imported_node *node = g_ptr_array_index(tree->nodes, i);
        struct imported_node *parent =
            by_parents && node->has_parent_id ? imported_tree_find(tree, node->parent_id) : NULL;

        if (parent && !link_child(tree, parent, node->id, error))
            return false;

        for (guint j = node->child_ids.next; j < node->child_ids.end; j++) {
            if (!link_child(tree, node, g_array_index(tree->child_ids, int64_t, j), error))
                return false;
        }
    }
    return true;
}

static void place_nodes(struct imported_node *root, struct profile *profile)
{
    g_autoptr(GPtrArray) pending = g_ptr_array_new();

    for (g_ptr_array_add(pending, root); pending->len;) {
        struct imported_node *parent = g_ptr_array_steal_index(pending, pending->len - 1);

        parent->is_placed = true;
        for (struct imported_node *child = parent->first_child; child;
             child = child->next_sibling) {
            child->is_idle = !*child->function.url && g_str_equal(child->function.name, "(idle)");
            child->stack = child->is_idle ? parent->stack
                                          : trie_child(&profile->stacks, parent->stack,
                                                       frame_of(profile, &child->function));
            g_ptr_array_add(pending, child);
        }
    }
}

bool imported_tree_finish(struct imported_tree *tree, struct profile *profile, json_object *json,
                          GError **error)
{
    json_object *head = json_member(json, "head", json_type_object);

    if (head && !tree->nodes->len)
        add_nested_nodes(tree, head);
    if (!tree->nodes->len)
        return fail(error, "it has neither nodes nor a head");

    struct imported_node *root = g_ptr_array_index(tree->nodes, 0);

    tree->has_hit_counts = root->has_hit_count;
    if (!tree->is_nested && !link_nodes(tree, !root->has_children, error))
        return false;

    place_nodes(root, profile);
    for (guint i = 0; i < tree->nodes->len; i++) {
        const struct imported_node *node = g_ptr_array_index(tree->nodes, i);

        if (!node->is_placed)
            return fail(error, "node %" G_GINT64_FORMAT " has no way to the root", node->id);
    }
    return true;
}

uint32_t imported_tree_take_hit(const struct imported_tree *tree, struct profile *profile,
                                struct imported_node *node)
{
    bool has_lines =
        node->stack != TRIE_ROOT && stack_function(profile, node->stack)->position.line;

    node->used++;
    while (has_lines && node->hits_left_on_line <= 0 && node->lines.next < node->lines.end) {
        struct line_hits hits = g_array_index(tree->lines, struct line_hits, node->lines.next++);
        struct frame frame = *profile_frame(profile, stack_frame(profile, node->stack));

        frame.position.line = hits.line;
        node->hits_left_on_line = hits.count;
        node->stack_on_line = trie_child(&profile->stacks, stack_parent(profile, node->stack),
                                         profile_intern_frame(profile, &frame));
    }

    if (node->hits_left_on_line <= 0)
        return node->stack;

    node->hits_left_on_line--;
    return node->stack_on_line;
}
