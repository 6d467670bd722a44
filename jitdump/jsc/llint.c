/*
 * The engine has an array of the names of its opcodes and helpers, and for each of the three
 * operand widths an array of their addresses. A label's code runs up to the next label.
 */
#include "jsc/llint.h"

#include <ctype.h>
#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "agent/binary.h"
#include "agent/log.h"
#include "agent/records.h"
#include "jsc/host.h"

#define WIDTH_COUNT 3
#define MAX_NAME_SIZE 100
#define KNOWN_OPCODE "op_get_by_id"

/* A longer way to the next label leads through other code. */
#define MAX_HANDLER_SIZE 16384U
#define MAX_HELPER_SIZE 512U
#define MAX_WASM_INTERPRETER_SIZE 400000U

/* WTF::ASCIILiteral */
struct literal {
    const char *text;
    size_t size; /* with the terminator */
};

struct names {
    const struct literal *first;
    size_t count;
};

struct label {
    uintptr_t address;
    const char *name;
    bool is_wide;
};

static bool is_label_name(struct span table, const struct literal *name)
{
    return span_holds(table, (uintptr_t)name, sizeof *name) && name->size > 1 &&
           name->size <= MAX_NAME_SIZE &&
           span_holds(jsc_binary()->constants, (uintptr_t)name->text, name->size) &&
           strnlen(name->text, name->size) == name->size - 1 && islower(name->text[0]) &&
           strchr(name->text, '_');
}

/* memmem() would take several times as long, because it cannot know that literals are aligned. */
static const struct literal *find_literal(struct span table, struct literal wanted)
{
    uintptr_t address = roundup((uintptr_t)table.data, alignof(struct literal));

    for (; span_holds(table, address, sizeof wanted); address += alignof(struct literal)) {
        const struct literal *literal = (const void *)address;

        if (literal->text == wanted.text && literal->size == wanted.size)
            return literal;
    }

    return NULL;
}

static struct names find_names_in(struct span table, const char *known_text)
{
    const struct literal *known =
        find_literal(table, (struct literal){known_text, sizeof KNOWN_OPCODE});
    struct names names = {known, 0};

    if (!known)
        return names;

    while (is_label_name(table, names.first - 1))
        names.first--;
    while (is_label_name(table, names.first + names.count))
        names.count++;
    return names;
}

static struct names find_names(void)
{
    const char *text = jsc_find_string(KNOWN_OPCODE);
    struct names names = {0};

    if (text)
        names = find_names_in(jsc_binary()->relocated, text);
    if (text && !names.count)
        names = find_names_in(jsc_binary()->constants, text);
    return names;
}

/* The library exports the three arrays. Bun has them one after the other, in a section. */
static const uintptr_t *find_addresses(size_t width, size_t count)
{
    static const char *const exports[WIDTH_COUNT] = {"g_opcodeMap", "g_opcodeMapWide16",
                                                     "g_opcodeMapWide32"};
    struct span section = jsc_binary()->opcode_map;

    if (jsc_host() == JSC_HOST_SHELL)
        return binary_find_export(exports[width]);
    if ((width + 1) * count * sizeof(uintptr_t) > section.size)
        return NULL;
    return (const uintptr_t *)section.data + width * count;
}

bool llint_is_ready(void)
{
    const uintptr_t *addresses = find_addresses(0, 1);

    return addresses && addresses[0];
}

/* An opcode's number precedes its handler, and the handlers for wide operands follow it. */
static bool addresses_fit(const uintptr_t *narrow, const uintptr_t *addresses, struct names names)
{
    for (uint32_t id = 0; id < names.count; id++) {
        uintptr_t start = narrow[id] - sizeof id;

        if (strcmp(names.first[id].text, KNOWN_OPCODE) == 0)
            return span_holds(jsc_binary()->instructions, start, sizeof id) &&
                   memcmp((const void *)start, &id, sizeof id) == 0 &&
                   addresses[id] - narrow[id] < MAX_HANDLER_SIZE;
    }

    return false;
}

static size_t collect_labels(struct names names, struct label *labels)
{
    const uintptr_t *narrow = find_addresses(0, names.count);
    size_t count = 0;

    for (size_t width = 0; width < WIDTH_COUNT; width++) {
        const uintptr_t *addresses = find_addresses(width, names.count);

        if (!narrow || !addresses || !addresses_fit(narrow, addresses, names))
            return 0;

        for (size_t id = 0; id < names.count; id++) {
            if (span_holds(jsc_binary()->instructions, addresses[id], 1))
                labels[count++] = (struct label){addresses[id], names.first[id].text, width > 0};
        }
    }

    return count;
}

static int compare_labels(const void *left_label, const void *right_label)
{
    const struct label *left = left_label;
    const struct label *right = right_label;

    if (left->address != right->address)
        return left->address < right->address ? -1 : 1;
    return left->is_wide - right->is_wide;
}

static size_t max_size(const struct label *label)
{
    struct span name = span_of(label->name);

    if (span_starts_with(name, "op_") || span_starts_with(name, "js_trampoline_op_"))
        return MAX_HANDLER_SIZE;
    if (span_equals(name, "ipint_trampoline") && !label->is_wide)
        return MAX_WASM_INTERPRETER_SIZE;
    if (strstr(label->name, "wasm") || span_starts_with(name, "ipint_"))
        return MAX_HANDLER_SIZE;

    /* The wide forms of the other helpers are never run. */
    return label->is_wide ? 0 : MAX_HELPER_SIZE;
}

static void log_label(const struct label *label, size_t size)
{
    char name[2 * MAX_NAME_SIZE];

    if (!size || size > max_size(label))
        return;

    snprintf(name, sizeof name, "JSC-Label: %s", label->name);
    record_code(&(struct code_description){
        .name = span_of(name),
        .instructions = {(const void *)label->address, size},
    });
}

void llint_log(void)
{
    struct names names = find_names();
    struct label *labels = calloc(WIDTH_COUNT * names.count + 1, sizeof *labels);
    size_t count = labels ? collect_labels(names, labels) : 0;

    if (count)
        qsort(labels, count, sizeof *labels, compare_labels);

    if (log_lock()) {
        for (size_t i = 0; i + 1 < count; i++)
            log_label(&labels[i], labels[i + 1].address - labels[i].address);

        if (!count)
            log_note("Interpreted functions are missing and their time counts as C/C++, because "
                     "this JavaScriptCore's opcode table was not found.");
        log_unlock();
    }

    free(labels);
}
