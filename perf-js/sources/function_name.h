/* Reads from JavaScript or TypeScript source what an engine would call one of its functions. */
#pragma once

#include "sources/tokens.h"

/*
 * `offset` is in the head of a function, method or class: from its first keyword to the start of
 * its parameters. Gives an interned name, or NULL if there is no function there or it has no name.
 */
const char *function_name_at(const struct tokens *tokens, size_t offset);
