/* Readable names for C++ and Rust symbols. */
#pragma once

/* The name without parameters or clone suffixes, or a copy if it is not mangled. Use g_free. */
char *demangle(const char *symbol_name);
