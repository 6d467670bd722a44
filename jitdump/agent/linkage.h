/* What the library gives to its process and takes from it. All else is hidden. */
#pragma once

#define EXPORTED __attribute__((visibility("default")))

/* The symbol is null unless some binary exports it. */
#define IMPORTED __attribute__((weak, visibility("default")))
#define IMPORTED_AS(name) __asm__(name) IMPORTED
