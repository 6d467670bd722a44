#include "code/code.h"

void code_clear(struct code *code)
{
    if (code->info)
        code->free_info(code->info);
    g_free(code->inlinings);
}

void code_free(struct code *code)
{
    if (!code)
        return;

    code_clear(code);
    g_free(code);
}

static size_t line_count(const struct script *script)
{
    return script ? script->line_ends.size / sizeof(uint32_t) : 0;
}

static uint32_t line_end(const struct script *script, size_t line)
{
    struct reader reader = reader_at(script->line_ends, line * sizeof(uint32_t));

    return reader_u32(&reader);
}

uint32_t script_length(const struct script *script)
{
    if (line_count(script))
        return line_end(script, line_count(script) - 1);
    return script ? script->length : 0;
}

struct source_position script_position(const struct script *script, int64_t offset)
{
    size_t line = 0;
    size_t high = line_count(script);

    if (!high || offset < 0 || offset > script_length(script))
        return (struct source_position){0};

    while (line < high) {
        size_t middle = line + (high - line) / 2;

        if (line_end(script, middle) < offset)
            line = middle + 1;
        else
            high = middle;
    }

    int64_t column =
        line ? offset - line_end(script, line - 1) : offset + 1 + script->column_offset;
    int64_t number = (int64_t)line + 1 + script->line_offset;

    return (struct source_position){(int32_t)CLAMP(number, 0, INT32_MAX),
                                    (int32_t)CLAMP(column, 0, INT32_MAX)};
}
