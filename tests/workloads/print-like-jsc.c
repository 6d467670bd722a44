/* A native addon that prints the start of a listing just as JavaScriptCore would. */
#include <stdarg.h>
#include <stdio.h>

static void print(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
}

void print_like_jsc(void)
{
    print("%s", "addon#AbCdEf");
    print("%s", ":[");
    print("%s", "None");
    print(": %lu instructions (", 1UL);
    print("%s", "Jettisoning ");
}
