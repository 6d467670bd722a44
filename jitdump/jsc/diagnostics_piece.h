/*
 * The engine prints a line in many calls to vfprintf(), one for each word or number. Reading the
 * formats and arguments of these pieces spares formatting them, and keeps the program's strings,
 * which are always pieces of their own or inside one, from being taken for the engine's words.
 */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "agent/buffer.h"

struct piece {
    const char *format;
    const char *text; /* the argument if the format is "%s", otherwise NULL */
    va_list arguments;
};

/* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): whoever made the piece has started them */
#define PIECE_COPY_ARGUMENTS(to, piece) va_copy(to, (piece)->arguments)

static inline bool text_starts_with(const char *text, const char *prefix)
{
    return text[0] == prefix[0] && strncmp(text, prefix, strlen(prefix)) == 0;
}

static inline bool piece_is(const struct piece *piece, const char *text)
{
    return piece->text && piece->text[0] == text[0] && strcmp(piece->text, text) == 0;
}

static inline bool piece_has_format(const struct piece *piece, const char *format)
{
    return piece->format[0] == format[0] && strcmp(piece->format, format) == 0;
}

/* Whether the piece is just a "%u", and if so its value. */
bool piece_number(struct piece *piece, uint32_t *number);

/* Whether the piece is just a "%p", and if so its value. */
bool piece_pointer(struct piece *piece, uint64_t *pointer);

/* Whether the piece is the start of a line of disassembly, and if so the code that it is about. */
bool piece_addresses(struct piece *piece, uint64_t *start, uint64_t *end);

/* Whether the piece ends like a function's name, in "#" and a hash. */
bool piece_is_name(const struct piece *piece);

bool piece_ends_line(const struct piece *piece);

/* For a piece that is text, a number or a pointer. */
void piece_append_to(struct piece *piece, struct buffer *buffer);
