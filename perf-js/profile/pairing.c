/*
 * Pairing goes in rounds, from the surest sign to the weakest. A round gives each function that is
 * still single a key, and pairs those whose key occurs once on each side. Only sampled functions
 * are known, so order among all namesakes comes last: a cold one may be missing from one side.
 */
#include "profile/pairing.h"

#include "base/compare.h"
#include "base/hash.h"
#include "base/text.h"

#define NOTABLE_PERCENT 0.5

struct candidate {
    struct function_row row;
    const char *file; /* interned, and equal on both sides for one file */
    bool file_is_shared;
    bool is_notable;
    struct candidate *partner;

    /* The nearest paired function above it in its file, or NULL. */
    const struct candidate *anchor;

    /* Among its namesakes in its file that take part in the round. */
    const struct group *group;
    guint rank;
};

struct group {
    guint size;
    int32_t first_line;
    uint64_t layout; /* a hash of the distances between its lines */
};

/* NULL leaves the candidate out of the round. */
typedef char *key_maker(const struct candidate *candidate, enum side side);

static struct candidate *candidate_at(const GArray *candidates, guint index)
{
    return &g_array_index(candidates, struct candidate, index);
}

static int compare_places(gconstpointer left_row, gconstpointer right_row)
{
    const struct function *left = ((const struct function_row *)left_row)->function;
    const struct function *right = ((const struct function_row *)right_row)->function;

    if (left->url != right->url)
        return strcmp(left->url, right->url);
    if (left->position.line != right->position.line)
        return COMPARE(left->position.line, right->position.line);
    if (left->position.column != right->position.column)
        return COMPARE(left->position.column, right->position.column);
    return strcmp(left->name, right->name);
}

/* In source order. Copies of one script, as in workers, count as one. */
static GArray *candidates_of(const struct summary *summary)
{
    g_autoptr(GArray) rows = g_array_copy(summary->functions);
    GArray *candidates = g_array_new(FALSE, TRUE, sizeof(struct candidate));

    g_array_sort(rows, compare_places);
    for (guint i = 0; i < rows->len; i++) {
        const struct function_row *row = &g_array_index(rows, struct function_row, i);

        if (i == 0 || compare_places(row - 1, row) != 0)
            g_array_set_size(candidates, candidates->len + 1);

        struct candidate *candidate = candidate_at(candidates, candidates->len - 1);

        candidate->row.function = row->function;
        candidate->file = row->function->url;
        amount_add(&candidate->row.self, row->self);
        amount_add(&candidate->row.total, row->total);
        for (enum tier tier = 0; tier < TIER_COUNT; tier++)
            amount_add(&candidate->row.tiers[tier], row->tiers[tier]);
        candidate->is_notable = percentage(candidate->row.total, summary->all) >= NOTABLE_PERCENT;
    }
    return candidates;
}

/* The single candidates by key. A key that several have leads to NULL. */
static GHashTable *index_by_key(const GArray *candidates, enum side side, key_maker *make_key)
{
    GHashTable *index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (guint i = 0; i < candidates->len; i++) {
        struct candidate *candidate = candidate_at(candidates, i);
        char *key = candidate->partner ? NULL : make_key(candidate, side);

        if (key)
            g_hash_table_insert(index, key, g_hash_table_contains(index, key) ? NULL : candidate);
    }
    return index;
}

static void pair_by(GArray *const *sides, key_maker *make_key)
{
    g_autoptr(GHashTable) before = index_by_key(sides[BEFORE], BEFORE, make_key);
    g_autoptr(GHashTable) after = index_by_key(sides[AFTER], AFTER, make_key);
    GHashTableIter entries;
    gpointer key = NULL;
    gpointer value = NULL;

    g_hash_table_iter_init(&entries, before);
    while (g_hash_table_iter_next(&entries, &key, &value)) {
        struct candidate *old = value;
        struct candidate *new = g_hash_table_lookup(after, key);

        if (old && new) {
            old->partner = new;
            new->partner = old;
        }
    }
}

static char *key_of_basename(const struct candidate *candidate, enum side side G_GNUC_UNUSED)
{
    const struct function *function = candidate->row.function;
    const char *basename = strrchr(function->url, '/');

    if (!basename || function->is_runtime)
        return NULL;
    return g_strdup_printf("%p %s", (const void *)function->name, basename);
}

/* What is left of two paths without the folders and name that they end in alike. */
static void find_roots(const char *before, const char *after, const char **roots)
{
    size_t ends[SIDE_COUNT] = {strlen(before), strlen(after)};
    size_t common = 0;

    for (size_t i = 1; i <= MIN(ends[BEFORE], ends[AFTER]); i++) {
        if (before[ends[BEFORE] - i] != after[ends[AFTER] - i])
            break;
        if (before[ends[BEFORE] - i] == '/')
            common = i - 1;
    }

    roots[BEFORE] = text_intern((struct bytes){(const uint8_t *)before, ends[BEFORE] - common});
    roots[AFTER] = text_intern((struct bytes){(const uint8_t *)after, ends[AFTER] - common});
}

/* Finds the two checkouts' folders, by a vote of the functions alike in name and file name. */
static void elect_roots(GArray *const *sides, const char **elected)
{
    g_autoptr(GHashTable) votes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    guint most = 0;

    pair_by(sides, key_of_basename);
    for (guint i = 0; i < sides[BEFORE]->len; i++) {
        struct candidate *old = candidate_at(sides[BEFORE], i);
        const char *roots[SIDE_COUNT];

        if (!old->partner)
            continue;

        find_roots(old->file, old->partner->file, roots);
        old->partner->partner = NULL;
        old->partner = NULL;

        char *key = g_strconcat(roots[BEFORE], "\n", roots[AFTER], NULL);
        guint count = GPOINTER_TO_UINT(g_hash_table_lookup(votes, key)) + 1;

        g_hash_table_insert(votes, key, number_key(count));
        if (count > most && roots[BEFORE] != roots[AFTER]) {
            most = count;
            memcpy((void *)elected, (const void *)roots, sizeof roots);
        }
    }
}

static GHashTable *files_of(const GArray *candidates)
{
    GHashTable *files = g_hash_table_new(NULL, NULL);

    for (guint i = 0; i < candidates->len; i++)
        g_hash_table_add(files, (gpointer)candidate_at(candidates, i)->file);
    return files;
}

/* Gives the later recording's files the paths that they had in the earlier one. */
static void match_files(GArray *const *sides)
{
    const char *roots[SIDE_COUNT] = {"", ""};
    g_autoptr(GHashTable) old_files = files_of(sides[BEFORE]);

    elect_roots(sides, roots);
    for (guint i = 0; i < sides[AFTER]->len; i++) {
        struct candidate *new = candidate_at(sides[AFTER], i);

        if (!g_hash_table_contains(old_files, new->file) &&
            g_str_has_prefix(new->file, roots[AFTER])) {
            g_autofree char *old =
                g_strconcat(roots[BEFORE], new->file + strlen(roots[AFTER]), NULL);

            new->file = string_intern(old);
        }
        new->file_is_shared = g_hash_table_contains(old_files, new->file);
    }

    g_autoptr(GHashTable) new_files = files_of(sides[AFTER]);
    for (guint i = 0; i < sides[BEFORE]->len; i++) {
        struct candidate *old = candidate_at(sides[BEFORE], i);

        old->file_is_shared = g_hash_table_contains(new_files, old->file);
    }
}

static char *namesake_key(const struct candidate *candidate, uint64_t first, int64_t second,
                          int64_t third)
{
    return g_strdup_printf("%p %p %" G_GUINT64_FORMAT " %" G_GINT64_FORMAT " %" G_GINT64_FORMAT,
                           (const void *)candidate->row.function->name,
                           (const void *)candidate->file, first, second, third);
}

/* Sets the anchors, groups and ranks. The result owns the groups. */
static GHashTable *survey(const GArray *candidates, bool notable_only)
{
    GHashTable *groups = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    const struct candidate *anchor = NULL;

    for (guint i = 0; i < candidates->len; i++) {
        struct candidate *candidate = candidate_at(candidates, i);
        int32_t line = candidate->row.function->position.line;

        if (candidate->partner)
            anchor = candidate;
        candidate->anchor = anchor && anchor->file == candidate->file ? anchor : NULL;
        candidate->group = NULL;
        if (candidate->partner || (notable_only && !candidate->is_notable))
            continue;

        g_autofree char *key = namesake_key(candidate, 0, 0, 0);
        struct group *group = g_hash_table_lookup(groups, key);

        if (!group) {
            group = g_new(struct group, 1);
            *group = (struct group){.first_line = line};
            g_hash_table_insert(groups, g_steal_pointer(&key), group);
        }

        group->layout = hash_add(group->layout, (uint32_t)(line - group->first_line));
        candidate->rank = group->size++;
        candidate->group = group;
    }
    return groups;
}

static char *key_of_name(const struct candidate *candidate, enum side side G_GNUC_UNUSED)
{
    return *candidate->row.function->name ? namesake_key(candidate, 0, 0, 0) : NULL;
}

/* A position proves something only if its file kept its size, and so was hardly edited. */
static char *key_of_position(const struct candidate *candidate, enum side side G_GNUC_UNUSED)
{
    const struct function *function = candidate->row.function;

    if (!function->source.size)
        return NULL;
    return namesake_key(candidate, function->source.size, function->position.line,
                        function->position.column);
}

/* Namesakes that moved together. */
static char *key_of_layout(const struct candidate *candidate, enum side side G_GNUC_UNUSED)
{
    const struct group *group = candidate->group;

    return namesake_key(candidate, hash_add(group->layout, group->size), candidate->rank,
                        candidate->row.function->position.column);
}

static char *key_of_distance(const struct candidate *candidate, enum side side)
{
    const struct candidate *anchor = candidate->anchor;
    struct source_position position = candidate->row.function->position;
    struct source_position base =
        anchor ? anchor->row.function->position : (struct source_position){0};

    return namesake_key(candidate, (uintptr_t)(anchor && side == AFTER ? anchor->partner : anchor),
                        position.line - base.line,
                        position.column - (position.line == base.line ? base.column : 0));
}

static char *key_of_order(const struct candidate *candidate, enum side side G_GNUC_UNUSED)
{
    return candidate->group ? namesake_key(candidate, candidate->group->size, candidate->rank, 0)
                            : NULL;
}

static char *key_of_lone_name(const struct candidate *candidate, enum side side G_GNUC_UNUSED)
{
    const struct function *function = candidate->row.function;

    if (candidate->file_is_shared || function->is_runtime || !*function->name)
        return NULL;
    return g_strdup(function->name);
}

/* A file that only one side has is the other side's that shares a notable function's name. */
static void match_renamed_files(GArray *const *sides)
{
    g_autoptr(GHashTable) old_names = g_hash_table_new(NULL, NULL);

    pair_by(sides, key_of_lone_name);
    for (guint i = 0; i < sides[AFTER]->len; i++) {
        struct candidate *new = candidate_at(sides[AFTER], i);
        struct candidate *old = new->partner;

        if (!old)
            continue;

        if (old->is_notable || new->is_notable)
            g_hash_table_insert(old_names, (gpointer) new->file, (gpointer)old->file);
        old->partner = NULL;
        new->partner = NULL;
    }

    for (guint i = 0; i < sides[AFTER]->len; i++) {
        struct candidate *new = candidate_at(sides[AFTER], i);
        const char *old_name = g_hash_table_lookup(old_names, new->file);

        if (old_name)
            new->file = old_name;
    }
}

static GArray *collect_pairs(GArray *const *sides)
{
    GArray *pairs = g_array_new(FALSE, FALSE, sizeof(struct function_pair));

    for (enum side side = 0; side < SIDE_COUNT; side++) {
        for (guint i = 0; i < sides[side]->len; i++) {
            const struct candidate *candidate = candidate_at(sides[side], i);
            struct function_pair pair = {0};

            if (candidate->partner && side == AFTER)
                continue;

            pair.rows[side] = candidate->row;
            if (candidate->partner)
                pair.rows[AFTER] = candidate->partner->row;
            g_array_append_val(pairs, pair);
        }
    }
    return pairs;
}

GArray *pair_functions(const struct summary *before, const struct summary *after)
{
    static const struct {
        key_maker *make_key;
        bool notable_only;
    } rounds[] = {
        {key_of_name, false}, {key_of_position, false}, {key_of_layout, false},
        {key_of_order, true}, {key_of_distance, false}, {key_of_order, false},
    };
    g_autoptr(GArray) old = candidates_of(before);
    g_autoptr(GArray) new = candidates_of(after);
    GArray *const sides[SIDE_COUNT] = {old, new};

    match_files(sides);
    match_renamed_files(sides);

    for (size_t i = 0; i < G_N_ELEMENTS(rounds); i++) {
        g_autoptr(GHashTable) old_groups = survey(old, rounds[i].notable_only);
        g_autoptr(GHashTable) new_groups = survey(new, rounds[i].notable_only);

        pair_by(sides, rounds[i].make_key);
    }
    return collect_pairs(sides);
}
