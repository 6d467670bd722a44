#include "cmd/input.h"

#include "cmd/command.h"

bool input_options_check(const struct input_options *input, struct load_options *load,
                         GError **error)
{
    *load = (struct load_options){
        .path = input->path ? input->path : DEFAULT_RECORDING,
        .jit_dir = input->jit_dir,
        .ignores_source_maps = input->ignores_source_maps,
        .shows_progress = true,
        .filter = {.pid = (uint32_t)input->pid, .tid = (uint32_t)input->tid, .event = input->event},
    };

    if (input->pid < 0 || input->tid < 0)
        return fail(error, "--pid and --tid take a positive number");
    return !input->times || filter_parse_times(&load->filter, input->times, error);
}

void input_options_clear(struct input_options *input)
{
    g_free(input->path);
    g_free(input->jit_dir);
    g_free(input->event);
    g_free(input->times);
}

bool check_no_arguments(char **argv, GError **error)
{
    return !argv[1] ||
           fail(error, "unexpected argument '%s'; a recording is named with -i", argv[1]);
}

bool check_text_or_json(const char *format, GError **error)
{
    return !format || g_str_equal(format, "text") || g_str_equal(format, "json") ||
           fail(error, "there is no format '%s'; choose text or json", format);
}

bool check_top(int top, GError **error)
{
    return top > 0 || fail(error, "--top takes a number above 0");
}
