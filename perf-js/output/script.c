#include "output/script.h"

#include "base/json.h"
#include "base/text.h"
#include "output/text_parts.h"
#include "profile/tick.h"

#include <inttypes.h>

struct script_writer {
    const struct profile *profile;
    FILE *out;
    char **frame_texts; /* by frame, each made on first use */
    char *(*make_text)(const struct profile *profile, const struct frame *frame);
};

static const char *frame_text(const struct script_writer *writer, uint32_t frame)
{
    if (!writer->frame_texts[frame])
        writer->frame_texts[frame] =
            writer->make_text(writer->profile, profile_frame(writer->profile, frame));
    return writer->frame_texts[frame];
}

static void write_ticks(struct script_writer writer, tick_visitor *write_tick)
{
    guint count = writer.profile->frames->len;

    writer.frame_texts = g_new0(char *, count);
    profile_visit_ticks(writer.profile, write_tick, &writer);

    for (guint i = 0; i < count; i++)
        g_free(writer.frame_texts[i]);
    g_free(writer.frame_texts);
}

static char *make_line(const struct profile *profile, const struct frame *frame)
{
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

static void write_text_tick(void *context, const struct tick *tick)
{
    const struct script_writer *writer = context;
    g_autoptr(GString) line = g_string_new(NULL);

    g_string_printf(line, "%s %d/%d %" PRIu64 ".%09" PRIu64 ": state=%s pc=0x%" PRIx64,
                    tick->thread->name, (int32_t)tick->thread->pid, (int32_t)tick->thread->tid,
                    tick->sample->time / NANOSECONDS_PER_SECOND,
                    tick->sample->time % NANOSECONDS_PER_SECOND, vm_state_name(tick->verdict.state),
                    tick->registers->pc);
    if (tick->external_callback)
        g_string_append_printf(line, " callback=%s", tick->external_callback->name);
    else if (tick->registers->top_of_stack)
        g_string_append_printf(line, " tos=0x%" PRIx64, tick->registers->top_of_stack);
    write_line(writer->out, "%s top=%s frames=%u", line->str, tick->top_frame_type,
               tick->frame_count);

    for (uint32_t stack = tick->sample->stack; stack != TRIE_ROOT;
         stack = stack_parent(writer->profile, stack)) {
        fputs_unlocked(frame_text(writer, stack_frame(writer->profile, stack)), writer->out);
        putc_unlocked('\n', writer->out);
    }
    putc_unlocked('\n', writer->out);
}

void write_script_text(const struct profile *profile, FILE *out)
{
    write_ticks((struct script_writer){.profile = profile, .out = out, .make_text = make_line},
                write_text_tick);
}

static char *make_object(const struct profile *profile, const struct frame *frame)
{
    const struct function *function = profile_function(profile, frame->function);
    bool is_js = function->kind == FUNCTION_JS;
    bool has_bytecode = frame->offset != NO_BYTECODE;
    char *text = NULL;
    size_t size = 0;
    struct json json = {.out = open_memstream(&text, &size)};

    json_open_object(&json, NULL);
    json_string(&json, "function", function_name(function));
    json_string(&json, "tier", tier_name(frame->tier));
    json_string(&json, "module", !is_js && *function->url ? function->url : NULL);
    json_string(&json, "url", is_js ? frame->url : NULL);
    json_integer_if(&json, "line", frame->position.line, frame->position.line > 0);
    json_integer_if(&json, "column", frame->position.column, frame->position.column > 0);
    json_integer_if(&json, "offset", frame->offset, has_bytecode);
    json_integer_if(&json, "endOffset", frame->end_offset, has_bytecode);
    json_string(&json, "opcode", has_bytecode ? frame->opcode : NULL);
    json_boolean(&json, "inlined", frame->inlined_into != NO_FUNCTION);
    json_close_object(&json);

    fclose(json.out);
    return g_strchomp(text);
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

    json_open_array(&json, "frames");
    for (uint32_t stack = tick->sample->stack; stack != TRIE_ROOT;
         stack = stack_parent(writer->profile, stack))
        json_verbatim(&json, NULL, frame_text(writer, stack_frame(writer->profile, stack)));
    json_close_array(&json);
    json_close_object(&json);
}

void write_script_json(const struct profile *profile, FILE *out)
{
    write_ticks((struct script_writer){.profile = profile, .out = out, .make_text = make_object},
                write_json_tick);
}
