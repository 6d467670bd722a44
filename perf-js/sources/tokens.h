/*
 * Splits JavaScript or TypeScript into tokens, well enough to read a function's head. It never
 * fails: what it misreads, such as the text in JSX, mostly does harm only to the end of the line.
 */
#pragma once

#include "sources/text_index.h"

#define NO_TOKEN (-1)

enum token_kind {
    TOKEN_NONE,
    TOKEN_WORD,
    TOKEN_STRING,
    TOKEN_OTHER, /* "=>", a regular expression, a piece of a template, or one character */
};

struct token {
    uint32_t start;
    uint32_t size;
    int32_t partner; /* of a bracket; or NO_TOKEN */
    int32_t parent;  /* the opening bracket around it, or NO_TOKEN */
    enum token_kind kind;
};

struct tokens {
    struct bytes text;
    GArray *items; /* of struct token */
};

void tokens_init(struct tokens *tokens, struct bytes text);

/* Clearing zeroed ones does nothing. */
void tokens_clear(struct tokens *tokens);

/* The first token that ends after the byte at `offset` begins. */
int32_t tokens_find(const struct tokens *tokens, size_t offset);

/* These accept any index. Outside the text is an empty token of TOKEN_NONE. */
struct token token_at(const struct tokens *tokens, int32_t index);
struct bytes token_text(const struct tokens *tokens, int32_t index);

/* Whether the token is one of `choices`, which spaces separate. */
bool token_is(const struct tokens *tokens, int32_t index, const char *choices);
