/*
 * The agent logs an inlined function's bytecode without a name, and logs it again if its table has
 * forgotten the first record. This finds that first record's name.
 */
#pragma once

#include "code/code.h"

GHashTable *bytecode_names_new(void);

/* Remembers bytecode that has a name, and names bytecode that has none. It must outlive `names`. */
void bytecode_names_complete(GHashTable *names, struct code *bytecode);
