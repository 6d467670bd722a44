#include "v8/opcodes.h"

#include <stdio.h>

#include "agent/log.h"
#include "agent/records.h"

#define NAMES_SIZE 8192U
#define HANDLER_SUFFIX "Handler"
#define FIRST_OPCODE "Wide"
#define LAST_OPCODE "Illegal"
#define SHORT_STAR_COUNT 16

static char names[NAMES_SIZE];
static size_t names_size;
static size_t count;
static struct span sizes;
static bool finished;

static void add_name(struct span name)
{
    if (names_size + name.size >= sizeof names)
        return;

    memcpy(names + names_size, name.data, name.size);
    names_size += name.size;
    names[names_size++] = '\n';
    count++;
}

/* Star15 down to Star0 share one handler. */
static void add_short_stars(void)
{
    for (int i = SHORT_STAR_COUNT - 1; i >= 0; i--) {
        char name[sizeof "Star15"];
        snprintf(name, sizeof name, "Star%d", i);
        add_name(span_of(name));
    }
}

void opcodes_give_up(void)
{
    if (!finished)
        log_note("Opcodes are missing, because this V8 does not list a handler for each of them.");
    finished = true;
}

static void finish(void)
{
    if (sizes.size && sizes.size != count * V8_OPERAND_WIDTHS) {
        opcodes_give_up();
        return;
    }

    finished = true;
    if (!sizes.size)
        log_note("The sizes of bytecodes are missing, because V8's table of them was not found.");
    record_opcodes((struct span){names, names_size}, sizes);
}

void opcodes_add_handler(struct span name)
{
    if (span_ends_with(name, HANDLER_SUFFIX))
        name.size -= strlen(HANDLER_SUFFIX);

    if (finished || name.size == 0 || (count == 0 && !span_equals(name, FIRST_OPCODE)))
        return;

    if (span_equals(name, "ShortStar") || span_equals(name, "Star0"))
        add_short_stars();
    else
        add_name(name);

    if (span_equals(name, LAST_OPCODE))
        finish();
}

bool opcodes_log(const struct v8_internals *internals)
{
    const struct v8_builtin *builtins = internals->builtins.data;
    size_t end = internals->builtins.size / sizeof *builtins;

    sizes = internals->bytecode_sizes;

    /* The handlers are the last builtins, and have a kind of their own. */
    size_t first = end;
    while (first > 0 && builtins[first - 1].kind == builtins[end - 1].kind)
        first--;

    for (size_t i = first; i < end && !finished; i++)
        opcodes_add_handler(internals_string(builtins[i].name));

    if (!finished)
        names_size = count = 0;
    return finished;
}
