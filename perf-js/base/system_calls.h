/* The names of x86-64 Linux's system calls. */
#pragma once

/* NULL if the number is not known. */
const char *system_call_name(int number);
