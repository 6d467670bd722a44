#include "profile/function_search.h"

#include "base/spelling.h"
#include "base/text.h"
#include "profile/annotation.h"

/* A part that is NULL or 0 matches anything. */
struct query {
    const char *name;
    const char *file;
    struct source_position position;
};

static struct query parse_query(const char *text, const char *separator)
{
    struct query query = {0};
    struct bytes place = bytes_of_string(separator ? separator + 1 : text);
    int32_t last = 0;

    if (separator)
        query.name = text_intern((struct bytes){(const uint8_t *)text, (size_t)(separator - text)});

    if (text_take_trailing_number(&place, ':', &last)) {
        bool has_column = text_take_trailing_number(&place, ':', &query.position.line);

        *(has_column ? &query.position.column : &query.position.line) = last;
    }

    text_take_prefix(&place, "./");
    query.file = text_intern(place);
    return query;
}

static bool is_in_file(const struct function *function, const char *file)
{
    g_autofree char *decoded = g_str_has_prefix(function->url, "file:")
                                   ? g_filename_from_uri(function->url, NULL, NULL)
                                   : NULL;
    const char *path = decoded ? decoded : *function->url ? function->url : "(eval)";
    size_t rest = strlen(path) - strlen(file);

    return strcmp(function->url, file) == 0 ||
           (g_str_has_suffix(path, file) && (rest == 0 || path[rest - 1] == '/'));
}

static bool has_name(const struct function *function, const char *name)
{
    return strcmp(function_name(function), name) == 0;
}

/* Of the functions that span a line, those that start last are the innermost. */
static void add_matches(const struct profile *profile, const struct summary *summary,
                        struct query query, GPtrArray *matches)
{
    int32_t line = query.position.line;
    int32_t latest_start = 0;

    for (guint i = 0; i < summary->functions->len; i++) {
        struct function_row *row = &g_array_index(summary->functions, struct function_row, i);
        struct source_position start = row->function->position;

        if ((query.name && !has_name(row->function, query.name)) ||
            (query.file && !is_in_file(row->function, query.file)))
            continue;
        if (query.position.column && (start.line != line || start.column != query.position.column))
            continue;
        if (line && (start.line > line || start.line < latest_start ||
                     function_last_line(profile, row->function) < line))
            continue;

        if (line && start.line > latest_start) {
            latest_start = start.line;
            g_ptr_array_set_size(matches, 0);
        }
        g_ptr_array_add(matches, row);
    }
}

GPtrArray *functions_matching(const struct profile *profile, const struct summary *summary,
                              const char *query)
{
    GPtrArray *matches = g_ptr_array_new();

    /* Names and paths may hold @ and : themselves, so each reading is tried. */
    add_matches(profile, summary, (struct query){.name = query}, matches);
    for (const char *at = strchr(query, '@'); at && !matches->len; at = strchr(at + 1, '@'))
        add_matches(profile, summary, parse_query(query, at), matches);
    if (!matches->len)
        add_matches(profile, summary, parse_query(query, NULL), matches);
    return matches;
}

GPtrArray *functions_resembling(const struct summary *summary, const char *query)
{
    struct query parts = parse_query(query, strchr(query, '@'));
    g_autofree char *typed = g_ascii_strdown(parts.name ? parts.name : query, -1);
    GPtrArray *matches = g_ptr_array_new();

    for (guint i = 0; i < summary->functions->len; i++) {
        struct function_row *row = &g_array_index(summary->functions, struct function_row, i);
        g_autofree char *name = g_ascii_strdown(function_name(row->function), -1);

        if (spelling_resembles(typed, name) ||
            (!parts.name && is_in_file(row->function, parts.file)))
            g_ptr_array_add(matches, row);
    }
    return matches;
}
