#include "jsc/diagnostics_piece.h"

#include <stdio.h>

#define HASH_SIZE 6

bool piece_number(struct piece *piece, uint32_t *number)
{
    if (piece->text || !piece_has_format(piece, "%u"))
        return false;

    va_list arguments;
    PIECE_COPY_ARGUMENTS(arguments, piece);
    *number = va_arg(arguments, unsigned);
    va_end(arguments);
    return true;
}

bool piece_pointer(struct piece *piece, uint64_t *pointer)
{
    if (piece->text || !piece_has_format(piece, "%p"))
        return false;

    va_list arguments;
    PIECE_COPY_ARGUMENTS(arguments, piece);
    *pointer = (uintptr_t)va_arg(arguments, void *);
    va_end(arguments);
    return true;
}

bool piece_addresses(struct piece *piece, uint64_t *start, uint64_t *end)
{
    bool is_range = piece_has_format(piece, "%sdisassembly not available for range %p...%p\n");
    if (!is_range && !text_starts_with(piece->format, "%s%#16llx"))
        return false;

    va_list arguments;
    PIECE_COPY_ARGUMENTS(arguments, piece);
    (void)va_arg(arguments, const char *);
    *start =
        is_range ? (uintptr_t)va_arg(arguments, void *) : va_arg(arguments, unsigned long long);
    *end = is_range ? (uintptr_t)va_arg(arguments, void *) : *start + 1;
    va_end(arguments);
    return true;
}

bool piece_is_name(const struct piece *piece)
{
    size_t size = piece->text ? strlen(piece->text) : 0;

    return size > HASH_SIZE && piece->text[size - HASH_SIZE - 1] == '#' && !piece_ends_line(piece);
}

bool piece_ends_line(const struct piece *piece)
{
    const char *text = piece->text ? piece->text : piece->format;

    return *text && text[strlen(text) - 1] == '\n';
}

void piece_append_to(struct piece *piece, struct buffer *buffer)
{
    if (piece->text) {
        buffer_append(buffer, piece->text, strlen(piece->text));
        return;
    }

    char number[sizeof "0xffffffffffffffff"];
    va_list arguments;

    PIECE_COPY_ARGUMENTS(arguments, piece);
    vsnprintf(number, sizeof number, piece->format, arguments);
    va_end(arguments);
    buffer_append(buffer, number, strlen(number));
}
