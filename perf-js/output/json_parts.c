#include "output/json_parts.h"

void write_json_position(struct json *json, const char *url, struct source_position position)
{
    json_string(json, "url", url);
    json_integer_if(json, "line", position.line, position.line > 0);
    json_integer_if(json, "column", position.column, position.column > 0);
}

void write_json_bytecode(struct json *json, const struct frame *frame)
{
    bool is_known = frame->offset != NO_BYTECODE;

    json_integer_if(json, "offset", frame->offset, is_known);
    json_integer_if(json, "endOffset", frame->end_offset, is_known);
    json_string(json, "opcode", is_known ? frame->opcode : NULL);
}

void write_json_warnings(struct json *json, const struct profile *profile)
{
    const GPtrArray *messages = profile->warnings->messages;

    json_open_array(json, "warnings");
    for (guint i = 0; i < messages->len; i++)
        json_string(json, NULL, g_ptr_array_index(messages, i));
    json_close_array(json);
}
