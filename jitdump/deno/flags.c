#include "deno/flags.h"

#include "agent/span.h"

#define OPTION "--v8-flags="
#define MAX_NAME_SIZE 64

static void read_name(struct span name, struct user_flags *flags)
{
    static const char *const logging[] = {
        "log", "prof", "prof-cpp", "ll-prof", "perf-basic-prof", "perf-basic-prof-only-functions",
    };

    flags->exclude_agent |= span_equals(name, "perf-prof") || span_equals(name, "no-perf-prof") ||
                            span_equals(name, "perf-prof-path") ||
                            span_equals(name, "perf-prof-delete-file") || span_equals(name, "help");
    flags->jitless |= span_equals(name, "jitless") || span_equals(name, "lite-mode");
    flags->place_log |= span_equals(name, "logfile") || span_equals(name, "logfile-per-isolate");
    flags->want_log |= span_starts_with(name, "log-");

    for (size_t i = 0; i < sizeof logging / sizeof *logging; i++)
        flags->want_log |= span_equals(name, logging[i]);
}

/* V8 takes one dash or two before a name, and an underscore for a dash inside it. */
static void read_list(const char *list, struct user_flags *flags)
{
    for (; *list; list += strcspn(list, ",")) {
        char name[MAX_NAME_SIZE];
        size_t size = 0;

        list += strspn(list, ",-");
        for (; size < sizeof name && !strchr(",=", list[size]); size++)
            name[size] = (char)(list[size] == '_' ? '-' : list[size]);
        read_name((struct span){name, size}, flags);
    }
}

struct user_flags user_flags_read(const char *variable, char *const *arguments)
{
    struct user_flags flags = {0};

    if (variable)
        read_list(variable, &flags);

    for (; *arguments && strcmp(*arguments, "--") != 0; arguments++) {
        if (span_starts_with(span_of(*arguments), OPTION))
            read_list(*arguments + strlen(OPTION), &flags);
    }

    /* The jitdump would turn on a log that nobody asked for, where the user can see it. */
    flags.exclude_agent |= flags.place_log && !flags.want_log;
    return flags;
}
