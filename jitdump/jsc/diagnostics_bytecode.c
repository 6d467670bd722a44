/*
 * A listing looks like this, and ends with a bare newline as a format:
 *
 *     hot#DKgcVm:[0x7f6e0c4a42c0->0x7f6e0c479d80, NoneFunctionCall, 90]: 24 instructions (...
 *     [   0] enter
 *     [   1] mov                dst:loc5, src:Int32: 0(const1)
 *
 * Operands, identifiers and constants are the program's data, and are never looked at.
 */
#include "jsc/diagnostics_bytecode.h"

#include "agent/log.h"
#include "agent/records.h"
#include "format/jsc_listing.h"
#include "jsc/script.h"

#define MAX_HEADER_SIZE 256 /* without the name */

#define SUMMARY_FORMAT ": %lu instructions ("
#define INSTRUCTION_FORMAT "[%4u] %"

bool listing_begin(struct listing *listing, struct piece *piece, bool starts_line)
{
    if (!piece->text || piece_ends_line(piece))
        return false;

    /* A name that holds a NUL is cut there, and loses its hash. */
    if (!starts_line && !piece_is_name(piece))
        return false;

    buffer_empty(&listing->header);
    piece_append_to(piece, &listing->header);
    listing->name_size = strlen(piece->text);
    listing->code_block = 0;
    listing->executable = 0;
    listing->size = 0;
    listing->is_new = false;
    listing->state = LISTING_NAME;
    return true;
}

static void begin_body(struct listing *listing)
{
    buffer_empty(&listing->bytes);
    buffer_empty(&listing->opcode_names);
    listing->opcode_count = 0;
    listing->state = LISTING_BODY;

    if (listing->size > JSC_MAX_BYTECODE_SIZE)
        listing->size = JSC_MAX_BYTECODE_SIZE;
    buffer_append_zeros(&listing->bytes, listing->size);
}

static bool read_header(struct listing *listing, struct piece *piece)
{
    uint64_t pointer;

    if (text_starts_with(piece->format, SUMMARY_FORMAT) && listing->is_new) {
        begin_body(listing);
        return true;
    }

    if (piece_ends_line(piece) || listing->header.size > listing->name_size + MAX_HEADER_SIZE)
        return false;

    if (piece_pointer(piece, &pointer))
        *(listing->code_block ? &listing->executable : &listing->code_block) = pointer;
    else if (piece->text)
        listing->is_new |= piece_is(piece, "None");
    else if (!piece_number(piece, &listing->size))
        return false;

    piece_append_to(piece, &listing->header);
    return true;
}

/* Returns the opcode's number in this listing, or 0. Names are literals: one address each. */
static uint8_t number_opcode(struct listing *listing, const char *name)
{
    /* A star or two stand for wide operands. */
    while (*name == '*')
        name++;

    for (size_t i = 0; i < listing->opcode_count; i++) {
        if (listing->opcodes[i] == name)
            return (uint8_t)(i + 1);
    }

    if (listing->opcode_count == UINT8_MAX)
        return 0;

    buffer_append(&listing->opcode_names, name, strlen(name));
    buffer_append(&listing->opcode_names, "\n", 1);
    listing->opcodes[listing->opcode_count++] = name;
    return (uint8_t)listing->opcode_count;
}

static void read_instruction(struct listing *listing, struct piece *piece)
{
    va_list arguments;

    PIECE_COPY_ARGUMENTS(arguments, piece);
    unsigned offset = va_arg(arguments, unsigned);
    uint8_t opcode = number_opcode(listing, va_arg(arguments, const char *));
    va_end(arguments);

    if (offset < listing->bytes.size)
        listing->bytes.data[offset] = (char)opcode;
}

static void log_listing(struct listing *listing)
{
    struct buffer *name = &listing->name;
    uint64_t address = jsc_bytecode_address(listing->code_block);

    buffer_empty(name);
    buffer_append(name, JSC_BYTECODE_NAME_PREFIX, strlen(JSC_BYTECODE_NAME_PREFIX));
    if (!listing->header.has_failed)
        buffer_append(name, listing->header.data, listing->name_size);

    if (!address || !log_lock())
        return;

    struct bytecode_description bytecode = {
        .address = address,
        .name = buffer_bytes(name),
        .bytes = buffer_bytes(&listing->bytes),
        .positions = buffer_bytes(&listing->opcode_names),
    };

    script_record_bytecode(&bytecode, listing->executable);
    log_unlock();
}

static void read_body(struct listing *listing, struct piece *piece)
{
    if (text_starts_with(piece->format, INSTRUCTION_FORMAT)) {
        read_instruction(listing, piece);
    } else if (listing->opcode_count && piece_has_format(piece, "\n")) {
        log_listing(listing);
        listing->state = LISTING_NONE;
    }
}

bool listing_continue(struct listing *listing, struct piece *piece)
{
    if (listing->state == LISTING_BODY) {
        read_body(listing, piece);
        return true;
    }

    if (listing->state == LISTING_NAME && piece_is(piece, ":["))
        listing->state = LISTING_HEADER;
    if (listing->state == LISTING_HEADER && read_header(listing, piece))
        return true;

    listing->state = LISTING_NONE;
    return false;
}

void listing_free(struct listing *listing)
{
    buffer_free(&listing->header);
    buffer_free(&listing->name);
    buffer_free(&listing->bytes);
    buffer_free(&listing->opcode_names);
}
