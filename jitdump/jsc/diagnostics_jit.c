/*
 * Baseline and DFG print a heading with its instructions as one piece, here called a chunk:
 *
 *     [  27] add                dst:loc5, lhs:loc5, rhs:Int32: 1(const0)
 *           0x7fca284619a8: mov %eax, %esi
 *
 *     --> sq#BHWS3Q:<0x5e2b07a8480 (StrictMode), bc#20, Call, known callee: ...
 *       D@51:<!3:loc10>  ArithMul(Int32:D@27, Int32:D@27, Exits, bc#1, ExitValid)
 *           disassembly not available for range 0x7f38df959549...0x7f38df959554
 *
 * A heading may hold the program's strings, with any text in them. So it is read from its two ends.
 */
#include "jsc/diagnostics_jit.h"

#include <stdlib.h>

#define BASELINE_HEADER "Generated Baseline JIT code for "
#define DFG_HEADER "Generated DFG JIT code for "
#define RANGE_TEXT "disassembly not available for range "
#define ORIGIN_TEXT "bc#"
#define HEXADECIMAL 16

/* How the other messages start that the same options turn on. Some go on in indented lines. */
static const char *const asides[] = {
    "Generated JIT code for ",
    "Compiling OSR exit ",
    "Destroying JIT code at ",
    "Destroying FTL JIT code at ",
    "Firing watchpoint ",
    "Jettisoning ",
    "Linking call ",
    "Linking polymorphic call ",
    "Linking virtual call ",
    "Unlinking ",
    " will be jettisoned because ", /* after a CodeBlock's header */
};

static const char *skip_spaces(const char *text)
{
    while (*text == ' ')
        text++;
    return text;
}

/* Reads a line that gives the address of an instruction, or of several. */
static bool read_addresses(const char *line, uint64_t *start, uint64_t *end)
{
    char *rest;

    line = skip_spaces(line);
    bool is_range = text_starts_with(line, RANGE_TEXT);
    if (is_range)
        line += strlen(RANGE_TEXT);
    if (!text_starts_with(line, "0x"))
        return false;

    *start = strtoull(line, &rest, HEXADECIMAL);
    if (!text_starts_with(rest, is_range ? "..." : ": "))
        return false;

    *end = is_range ? strtoull(rest + strlen("..."), NULL, HEXADECIMAL) : *start + 1;
    return true;
}

struct chunk {
    const char *heading;
    const char *heading_end;
    uint64_t start; /* of its code; both are 0 if it has none */
    uint64_t end;
};

static struct chunk split_chunk(const char *text)
{
    struct chunk chunk = {.heading = skip_spaces(text), .heading_end = text + strlen(text)};

    while (chunk.heading_end > text) {
        const char *newline = memrchr(text, '\n', (size_t)(chunk.heading_end - 1 - text));
        const char *line = newline ? newline + 1 : text;
        uint64_t start;
        uint64_t end;

        if (!read_addresses(line, &start, &end))
            break;

        chunk.start = start;
        chunk.end = chunk.end ? chunk.end : end;
        chunk.heading_end = line;
    }

    return chunk;
}

static void finish(struct disassembly *disassembly)
{
    origins_log(&disassembly->origins);
    disassembly->state = DISASSEMBLY_TAIL;
    disassembly->is_inside_line = false;
}

static void read_baseline(struct disassembly *disassembly, struct piece *piece)
{
    struct origins *origins = &disassembly->origins;
    struct chunk chunk = {0};

    if (piece->text) {
        chunk = split_chunk(piece->text);

        if (text_starts_with(chunk.heading, "(End Of Slow Path)")) {
            finish(disassembly);
            return;
        }

        if (text_starts_with(chunk.heading, "(S) "))
            chunk.heading += strlen("(S) ");
        if (*chunk.heading == '[')
            origins->origin.offset = (int32_t)strtol(chunk.heading + 1, NULL, 10);
    } else {
        piece_addresses(piece, &chunk.start, &chunk.end);
    }

    if (chunk.start)
        origins_add(origins, chunk.start, chunk.end);
}

/* The function's source comes between the header and its first instruction. */
static void read_baseline_header(struct disassembly *disassembly, struct piece *piece)
{
    if (!disassembly->origins.code_block)
        piece_pointer(piece, &disassembly->origins.code_block);
    else if (piece_is(piece, "   Code at ["))
        disassembly->state = DISASSEMBLY_BASELINE;
}

/* The last match in the text from `start` to `end`, or NULL. */
static const char *find_last(const char *start, const char *end, const char *wanted)
{
    while (end > start && (end = memrchr(start, wanted[0], (size_t)(end - start)))) {
        if (text_starts_with(end, wanted))
            return end;
    }

    return NULL;
}

/* The header names the new CodeBlock, then the one that has the bytecode, then their executable. */
static void begin_dfg(struct disassembly *disassembly, const char *header)
{
    const char *pointers = find_last(header, header + strlen(header), ":[0x");
    const char *arrow = pointers ? strstr(pointers, "->") : NULL;

    origins_begin(&disassembly->origins);
    if (arrow)
        disassembly->origins.code_block = strtoull(arrow + strlen("->"), NULL, HEXADECIMAL);
    disassembly->state = DISASSEMBLY_DFG;
}

/* A node's own origin follows its operands. One where it would exit to may come after it. */
static int32_t node_offset(struct chunk chunk)
{
    for (const char *found = chunk.heading_end;
         (found = find_last(chunk.heading + 2, found, ORIGIN_TEXT));) {
        if (found[-1] == '(' || text_starts_with(found - 2, ", "))
            return (int32_t)strtol(found + strlen(ORIGIN_TEXT), NULL, 10);
    }

    return JSC_OFFSET_UNKNOWN;
}

static void read_inlinings(struct origins *origins, const char *lines)
{
    for (const char *line = lines; *line;) {
        const char *end = strchrnul(line, '\n');

        line = skip_spaces(line);
        if (text_starts_with(line, "<-- ")) {
            origins_leave(origins);
        } else if (text_starts_with(line, "--> ")) {
            const char *pointer = strstr(line, ":<0x");
            const char *call = pointer ? strstr(pointer, ORIGIN_TEXT) : NULL;

            origins_enter(origins, call ? strtoull(pointer + strlen(":<"), NULL, HEXADECIMAL) : 0,
                          call ? (int32_t)strtol(call + strlen(ORIGIN_TEXT), NULL, 10)
                               : JSC_OFFSET_UNKNOWN);
        }
        line = *end ? end + 1 : end;
    }
}

static void read_dfg(struct disassembly *disassembly, const char *text)
{
    struct origins *origins = &disassembly->origins;
    struct chunk chunk = split_chunk(text);

    if (text_starts_with(chunk.heading, "(End Of Main Path)")) {
        finish(disassembly);
        return;
    }

    if (text_starts_with(chunk.heading, "D@"))
        origins->origin = (struct jsc_origin){node_offset(chunk), origins->inlining};
    else if (text_starts_with(chunk.heading, "Block ") && origins->positions.size)
        origins->origin = (struct jsc_origin){.offset = JSC_OFFSET_UNKNOWN};
    else
        read_inlinings(origins, chunk.heading);

    if (chunk.start)
        origins_add(origins, chunk.start, chunk.end);
}

/*
 * Nothing marks the end of a message, so it ends at the first line that cannot continue it. What
 * seems to start with punctuation follows a string of the program's that ends in a newline.
 */
static bool continues_tail(const struct disassembly *disassembly, struct piece *piece)
{
    uint64_t start;
    uint64_t end;

    return disassembly->is_inside_line || piece_addresses(piece, &start, &end) ||
           piece_is(piece, FTL_AIR_PREFIX) ||
           (piece->text && strspn(piece->text, " ,:)") > 0 && !piece_is_name(piece));
}

static bool is_aside(const struct piece *piece)
{
    for (size_t i = 0; piece->text && i < sizeof asides / sizeof *asides; i++) {
        if (text_starts_with(piece->text, asides[i]))
            return !piece_is_name(piece);
    }

    return false;
}

static bool begin(struct disassembly *disassembly, struct piece *piece)
{
    if (piece_is(piece, BASELINE_HEADER)) {
        origins_begin(&disassembly->origins);
        disassembly->state = DISASSEMBLY_BASELINE_HEADER;
    } else if (piece->text && text_starts_with(piece->text, DFG_HEADER)) {
        begin_dfg(disassembly, piece->text);
    } else if (ftl_begin(&disassembly->ftl, &disassembly->origins, piece)) {
        disassembly->state = DISASSEMBLY_FTL;
    } else {
        return false;
    }

    return true;
}

static void read_ftl(struct disassembly *disassembly, struct piece *piece)
{
    /* After a cancelled compilation, the thread goes on to its next. */
    if (disassembly->ftl.part == FTL_COMPILING && begin(disassembly, piece))
        return;

    ftl_read(&disassembly->ftl, &disassembly->origins, piece);
    if (disassembly->ftl.part == FTL_DONE)
        finish(disassembly);
}

static bool read_between_dumps(struct disassembly *disassembly, struct piece *piece)
{
    if ((disassembly->state == DISASSEMBLY_TAIL && continues_tail(disassembly, piece)) ||
        is_aside(piece)) {
        disassembly->state = DISASSEMBLY_TAIL;
        disassembly->is_inside_line = !piece_ends_line(piece);
        return true;
    }

    disassembly->state = DISASSEMBLY_NONE;
    return begin(disassembly, piece);
}

bool disassembly_read(struct disassembly *disassembly, struct piece *piece)
{
    switch (disassembly->state) {
    case DISASSEMBLY_NONE:
    case DISASSEMBLY_TAIL:
        return read_between_dumps(disassembly, piece);
    case DISASSEMBLY_BASELINE_HEADER:
        read_baseline_header(disassembly, piece);
        break;
    case DISASSEMBLY_BASELINE:
        read_baseline(disassembly, piece);
        break;
    case DISASSEMBLY_DFG:
        if (piece->text)
            read_dfg(disassembly, piece->text);
        break;
    case DISASSEMBLY_FTL:
        read_ftl(disassembly, piece);
        break;
    }

    return true;
}

void disassembly_free(struct disassembly *disassembly)
{
    origins_free(&disassembly->origins);
    buffer_free(&disassembly->ftl.nodes);
}
