#include "base/system_calls.h"

#include <glib.h>

/* The Makefile makes this list from the kernel's headers. */
static const char *const names[] = {
#include "system_calls.inc"
};

const char *system_call_name(int number)
{
    return number >= 0 && (size_t)number < G_N_ELEMENTS(names) ? names[number] : NULL;
}
