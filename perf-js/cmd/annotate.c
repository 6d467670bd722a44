#include "output/annotate.h"
#include "cmd/command.h"
#include "cmd/input.h"
#include "profile/function_search.h"

#include <stdlib.h>
#include <unistd.h>

static const struct command_help help = {
    .arguments = "[FUNCTION]",
    .summary = "Shows one function's source and bytecode with their samples, its callers and its\n"
               "history. FUNCTION is NAME, FILE:LINE or NAME@FILE:LINE; by default, the hottest.",
    .examples = "Examples:\n"
                "  perf-js annotate\n"
                "  perf-js annotate priceCart\n"
                "  perf-js annotate -i night.data --all src/cart.ts:12\n",
    .mixes_options = true,
};

static bool wants_colour(void)
{
    const char *no_colour = g_getenv("NO_COLOR");

    return isatty(STDOUT_FILENO) && !(no_colour && *no_colour) &&
           g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

static const struct function *function_at(const GPtrArray *rows, guint index)
{
    return ((const struct function_row *)g_ptr_array_index(rows, index))->function;
}

/* Versions of a script that was loaded more than once cannot be told apart by any words. */
static bool are_in_one_place(const GPtrArray *rows)
{
    const struct function *first = function_at(rows, 0);

    for (guint i = 1; i < rows->len; i++) {
        const struct function *other = function_at(rows, i);

        if (other->name != first->name || other->url != first->url ||
            other->position.line != first->position.line ||
            other->position.column != first->position.column)
            return false;
    }
    return true;
}

/* Says why, if there is no single one. */
static const struct function *choose_function(const struct profile *profile,
                                              const struct summary *summary, const char *query)
{
    if (!summary->functions->len) {
        say("no JavaScript function was sampled; perf-js report shows where the time went");
        return NULL;
    }
    if (!query)
        return g_array_index(summary->functions, struct function_row, 0).function;

    g_autoptr(GPtrArray) matches = functions_matching(profile, summary, query);

    if (!matches->len) {
        g_autoptr(GPtrArray) near = functions_resembling(summary, query);

        say("no sampled function matches '%s'; %s", query,
            near->len ? "these come close:" : "perf-js report lists the hottest");
        write_candidates(near, stderr);
        return NULL;
    }

    if (!are_in_one_place(matches)) {
        say("'%s' matches %u functions; choose one:", query, matches->len);
        write_candidates(matches, stderr);
        return NULL;
    }

    if (matches->len > 1)
        say("%u scripts have this function; this is the hottest one's", matches->len);
    return function_at(matches, 0);
}

static int annotate(const struct profile *profile, const char *query, bool shows_all)
{
    struct summary *summary = summary_new(profile, ORDER_BY_WEIGHT);
    const struct function *function = choose_function(profile, summary, query);

    if (function) {
        g_autoptr(GPtrArray) annotations = annotations_of(profile, &function, 1);
        struct annotate_options options = {output_width(stdout), shows_all, wants_colour()};

        write_annotation(profile, summary, g_ptr_array_index(annotations, 0), options, stdout);
    }

    summary_free(summary);
    return function ? finish_standard_output() : EXIT_FAILURE;
}

static int run(const struct input_options *input, bool shows_all, char **argv)
{
    g_autoptr(GError) error = NULL;
    struct load_options load;

    if (argv[1] && argv[2])
        fail(&error, "unexpected argument '%s'; name one function", argv[2]);
    if (error || !input_options_check(input, &load, &error))
        return report_usage_error("annotate", error);

    load.wants_details = true;
    struct profile *profile = profile_load(&load, &error);
    if (!profile)
        return report_failure(error);

    int status = annotate(profile, argv[1], shows_all);

    say_warnings(profile->warnings);
    return status;
}

int annotate_command(int argc, char **argv)
{
    struct input_options input = {0};
    gboolean shows_all = FALSE;
    const GOptionEntry entries[] = {
        INPUT_OPTION_ENTRIES(input),
        {"all", 'a', 0, G_OPTION_ARG_NONE, &shows_all, "Fold nothing: show every line and row",
         NULL},
        {0},
    };
    g_autoptr(GError) error = NULL;
    int status = parse_options(&help, entries, &argc, &argv, &error)
                     ? run(&input, shows_all, argv)
                     : report_usage_error("annotate", error);

    input_options_clear(&input);
    return status;
}
