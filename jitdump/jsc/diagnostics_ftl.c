/*
 * The graph gives each node's bytecode and the calls that it was inlined through:
 *
 *     --> sq#BHWS3Q:<0x5e2b07a8480 (StrictMode), bc#20, Call, known callee: ...
 *       D@97:<!2:->  ArithMul(Int32:Kill:D@42, Int32:D@42, Unchecked, bc#1, ExitValid)
 *
 * In the code, instructions follow the B3 value that they compute, which ends with its node:
 *
 *     b3    Int32 b@582 = Mul(b@579, b@579, D@97)
 *     Air       Mul32 %r9, %r9, %r9
 *     asm           0x7f38df95a0ba: imul %r9d, %r9d
 */
#include "jsc/diagnostics_ftl.h"

#define NODE_FORMAT "%sD@%d:<"
#define VALUE_PREFIX "b3       " /* that of a block's heading is shorter */
#define MAX_NODES (UINT32_C(1) << 24)

bool ftl_begin(struct ftl_dump *dump, struct origins *origins, const struct piece *piece)
{
    if (!piece_is(piece, "Graph just before FTL lowering:"))
        return false;

    origins_begin(origins);
    buffer_empty(&dump->nodes);
    *dump = (struct ftl_dump){.part = FTL_GRAPH, .subject = SUBJECT_HEADER, .nodes = dump->nodes};
    return true;
}

static size_t node_count(const struct ftl_dump *dump)
{
    return dump->nodes.size / sizeof(struct jsc_origin);
}

static struct jsc_origin *node_origins(const struct ftl_dump *dump)
{
    return (void *)dump->nodes.data;
}

static void begin_node(struct ftl_dump *dump, struct piece *piece)
{
    static const struct jsc_origin unknown = {.offset = JSC_OFFSET_UNKNOWN};
    va_list arguments;

    PIECE_COPY_ARGUMENTS(arguments, piece);
    (void)va_arg(arguments, const char *);
    dump->node = (uint32_t)va_arg(arguments, int);
    va_end(arguments);

    while (node_count(dump) <= dump->node && dump->node < MAX_NODES && !dump->nodes.has_failed)
        buffer_append(&dump->nodes, &unknown, sizeof unknown);
    dump->subject = SUBJECT_NODE;
}

static void read_graph_pointer(struct ftl_dump *dump, struct origins *origins, uint64_t pointer)
{
    if (dump->subject == SUBJECT_HEADER) {
        dump->subject = SUBJECT_ALTERNATIVE;
    } else if (dump->subject == SUBJECT_ALTERNATIVE) {
        origins->code_block = pointer;
        dump->subject = SUBJECT_NONE;
    } else if (dump->subject == SUBJECT_INLINING) {
        dump->inlined_block = pointer;
    }
}

static void read_graph_offset(struct ftl_dump *dump, struct origins *origins, int32_t offset)
{
    if (dump->subject == SUBJECT_INLINING) {
        origins_enter(origins, dump->inlined_block, offset);
        dump->subject = SUBJECT_NONE;
    } else if (dump->subject == SUBJECT_NODE && dump->node < node_count(dump)) {
        node_origins(dump)[dump->node] = (struct jsc_origin){offset, origins->inlining};
    }
}

/* Words that come before anything else on their line but its margin. */
static void read_graph_heading(struct ftl_dump *dump, struct origins *origins,
                               const struct piece *piece)
{
    if (piece_is(piece, "--> ")) {
        dump->subject = SUBJECT_INLINING;
    } else if (piece_is(piece, "<-- ")) {
        origins_leave(origins);
        dump->subject = SUBJECT_NONE;
    } else if (piece_is(piece, "Block ")) {
        dump->subject = SUBJECT_NONE;
    } else if (piece_is(piece, "Desired watchpoints:\n")) {
        dump->part = FTL_COMPILING;
    }
}

static void read_graph_word(struct ftl_dump *dump, struct origins *origins,
                            const struct piece *piece)
{
    if (!*piece->text || piece_is(piece, " "))
        return;

    if (dump->starts_line)
        read_graph_heading(dump, origins, piece);

    /* Some versions print the "#" by itself. */
    dump->expects_number =
        (dump->starts_field && (piece_is(piece, "bc#") || piece_is(piece, "bc"))) ||
        (dump->expects_number && piece_is(piece, "#"));
    dump->starts_field = piece_is(piece, ", ") || piece_is(piece, "(");
    dump->starts_line = piece_ends_line(piece);
}

static void read_graph(struct ftl_dump *dump, struct origins *origins, struct piece *piece)
{
    uint64_t pointer;
    uint32_t number;

    if (piece->text) {
        read_graph_word(dump, origins, piece);
    } else if (piece_number(piece, &number)) {
        if (dump->expects_number)
            read_graph_offset(dump, origins, (int32_t)number);
        dump->expects_number = false;
    } else if (piece_pointer(piece, &pointer)) {
        read_graph_pointer(dump, origins, pointer);
    } else if (text_starts_with(piece->format, NODE_FORMAT)) {
        begin_node(dump, piece);
    }
}

static void read_code(struct ftl_dump *dump, struct origins *origins, struct piece *piece)
{
    uint64_t start;
    uint64_t end;
    uint32_t node;

    if (piece->text) {
        if (dump->starts_line && text_starts_with(piece->text, VALUE_PREFIX)) {
            dump->subject = SUBJECT_VALUE;
            if (origins->origin.offset != JSC_OFFSET_ENTRY)
                origins->origin = (struct jsc_origin){.offset = JSC_OFFSET_UNKNOWN};
        } else if (dump->starts_line) {
            dump->subject = SUBJECT_NONE;
        } else if (dump->starts_field && piece_is(piece, "# Late paths\n")) {
            dump->part = FTL_DONE;
        }
    } else if (dump->expects_number && piece_number(piece, &node)) {
        if (node < node_count(dump))
            origins->origin = node_origins(dump)[node];
    } else if (piece_addresses(piece, &start, &end)) {
        origins_add(origins, start, end);
    }

    dump->expects_number = dump->subject == SUBJECT_VALUE && piece_is(piece, "D@");
    dump->starts_field = dump->starts_line && piece_is(piece, FTL_AIR_PREFIX);
    dump->starts_line = piece_ends_line(piece);
}

void ftl_read(struct ftl_dump *dump, struct origins *origins, struct piece *piece)
{
    if (dump->part == FTL_GRAPH)
        read_graph(dump, origins, piece);
    else if (dump->part == FTL_CODE)
        read_code(dump, origins, piece);
    else if (piece_is(piece, "Generated "))
        dump->part = FTL_CODE;
}
