#include "output/script.h"

#include "base/hash.h"
#include "base/text.h"
#include "output/json_parts.h"
#include "output/text_parts.h"
#include "profile/tick.h"

#include <inttypes.h>

struct script_writer {
    const struct profile *profile;
    FILE *out;
    char *(*make_text)(const struct profile *profile, uint32_t frame);
    struct bytes *frame_texts; /* by frame, each made on first use */
    GString *stack_text;
    GHashTable *printable_names;
};

/* Adds the tick's frames to `stack_text`, innermost first, each with `separator` after it. */
static void append_frames(const struct script_writer *writer, const struct tick *tick,
                          char separator)
{
    for (uint32_t i = 0; i < tick->frame_count; i++) {
        struct bytes *text = &writer->frame_texts[tick->frames[i]];

        if (!text->data)
            *text = bytes_of_string(writer->make_text(writer->profile, tick->frames[i]));
        g_string_append_len(writer->stack_text, (const char *)text->data, (gssize)text->size);
        g_string_append_c(writer->stack_text, separator);
    }
}

static void write_ticks(struct script_writer writer, tick_visitor *write_tick)
{
    guint count = writer.profile->frames->len;

    writer.frame_texts = g_new0(struct bytes, count);
    writer.stack_text = g_string_new(NULL);
    writer.printable_names = number_table_new(g_free);
    profile_visit_ticks(writer.profile, write_tick, &writer);

    g_hash_table_unref(writer.printable_names);
    g_string_free(writer.stack_text, TRUE);
    for (guint i = 0; i < count; i++)
        g_free((gpointer)writer.frame_texts[i].data);
    g_free(writer.frame_texts);
}

static char *make_line(const struct profile *profile, uint32_t number)
{
    const struct frame *frame = profile_frame(profile, number);
    const struct function *function = profile_function(profile, frame->function);
    g_autoptr(GString) line = g_string_new(NULL);

    g_string_printf(line, "    %-10s %s", tier_name(frame->tier), function_name(function));
    if (function->kind == FUNCTION_JS) {
        g_autofree char *source = source_text(frame->url, frame->position);
        g_autofree char *bytecode = bytecode_text(frame);

        g_string_append_printf(line, "  %s  %s", source, bytecode);
    } else if (*function->url) {
        g_string_append_printf(line, "  (%s)", function->url);
    }

    if (frame->inlined_into != NO_FUNCTION)
        g_string_append(line, "  (inlined)");
    return text_printable(line->str);
}

/* `name` is interned. */
static const char *printable_name(const struct script_writer *writer, const char *name)
{
    char *printable = g_hash_table_lookup(writer->printable_names, name);

    if (!printable) {
        printable = text_printable(name);
        g_hash_table_insert(writer->printable_names, (gpointer)name, printable);
    }
    return printable;
}

static void write_text_tick(void *context, const struct tick *tick)
{
    const struct script_writer *writer = context;
    FILE *out = writer->out;

    fprintf(out, "%s %d/%d %" PRIu64 ".%09" PRIu64 ": state=%s pc=0x%" PRIx64,
            printable_name(writer, tick->thread->name), (int32_t)tick->thread->pid,
            (int32_t)tick->thread->tid, tick->sample->time / NANOSECONDS_PER_SECOND,
            tick->sample->time % NANOSECONDS_PER_SECOND, vm_state_name(tick->verdict.state),
            tick->registers->pc);
    if (tick->external_callback)
        fprintf(out, " callback=%s", printable_name(writer, tick->external_callback->name));
    else if (tick->registers->top_of_stack)
        fprintf(out, " tos=0x%" PRIx64, tick->registers->top_of_stack);
    fprintf(out, " top=%s frames=%u\n", tick->top_frame_type, tick->frame_count);

    g_string_truncate(writer->stack_text, 0);
    append_frames(writer, tick, '\n');
    g_string_append_c(writer->stack_text, '\n');
    fwrite_unlocked(writer->stack_text->str, 1, writer->stack_text->len, out);
}

void write_script_text(const struct profile *profile, FILE *out)
{
    write_ticks((struct script_writer){.profile = profile, .out = out, .make_text = make_line},
                write_text_tick);
}

static void write_frame(struct json *json, const void *profile, uint32_t number)
{
    const struct frame *frame = profile_frame(profile, number);
    const struct function *function = profile_function(profile, frame->function);
    bool is_js = function->kind == FUNCTION_JS;

    json_open_object(json, NULL);
    json_string(json, "function", function_name(function));
    json_string(json, "tier", tier_name(frame->tier));
    json_string(json, "module", !is_js && *function->url ? function->url : NULL);
    write_json_position(json, is_js ? frame->url : NULL, frame->position);
    write_json_bytecode(json, frame);
    json_boolean(json, "inlined", frame->inlined_into != NO_FUNCTION);
    json_close_object(json);
}

static char *make_object(const struct profile *profile, uint32_t frame)
{
    return json_to_text(write_frame, profile, frame);
}

/* JSON's numbers cannot hold every address. */
static void write_address(struct json *json, const char *key, uint64_t address)
{
    char text[sizeof "0xffffffffffffffff"];

    snprintf(text, sizeof text, "0x%" PRIx64, address);
    json_string(json, key, address ? text : NULL);
}

static void write_json_tick(void *context, const struct tick *tick)
{
    const struct script_writer *writer = context;
    const struct function *callback = tick->external_callback;
    struct json json = {.out = writer->out};

    json_open_object(&json, NULL);
    json_integer(&json, "time", (int64_t)tick->sample->time);
    json_integer(&json, "pid", (int32_t)tick->thread->pid);
    json_integer(&json, "tid", (int32_t)tick->thread->tid);
    json_integer(&json, "weight", (int64_t)tick->sample->weight);
    json_string(&json, "state", vm_state_name(tick->verdict.state));
    json_string(&json, "tier", tier_name(tick->verdict.tier));
    write_address(&json, "pc", tick->registers->pc);
    write_address(&json, "tos", callback ? 0 : tick->registers->top_of_stack);
    json_string(&json, "externalCallback", callback ? callback->name : NULL);
    json_string(&json, "topFrameType", tick->top_frame_type);
    json_integer(&json, "frameCount", tick->frame_count);

    g_string_truncate(writer->stack_text, 0);
    append_frames(writer, tick, ',');

    json_open_array(&json, "frames");
    if (tick->frame_count)
        json_verbatim(&json, NULL,
                      g_string_truncate(writer->stack_text, writer->stack_text->len - 1)->str);
    json_close_array(&json);
    json_close_object(&json);
}

void write_script_json(const struct profile *profile, FILE *out)
{
    write_ticks((struct script_writer){.profile = profile, .out = out, .make_text = make_object},
                write_json_tick);
}
