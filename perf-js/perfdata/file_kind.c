#include "perfdata/file_kind.h"

#include "base/text.h"
#include "format/jitdump.h"
#include "format/side_log.h"
#include "perfdata/format.h"

#define GIVE_THE_RECORDING "; give the file that `perf record` wrote"
#define LOG_ADVICE GIVE_THE_RECORDING ", which leads to its logs"

static const struct {
    const char *magic;
    const char *problem;
} known_kinds[] = {
    {PERF_FILE_MAGIC_BIG_ENDIAN,
     "was recorded on a big-endian machine, which perf-js does not support"},
    {"PERFFILE", "is in the format of perf before Linux 3.4; record again with a newer perf"},
    {"\x7f"
     "ELF",
     "is a program, not a perf.data" GIVE_THE_RECORDING},
    {"\x1f\x8b", "is a gzip file, not a perf.data; unpack it first"},
    {"\x28\xb5\x2f\xfd", "is a zstd file, not a perf.data; unpack it first"},
    {"\xfd"
     "7zXZ",
     "is an xz file, not a perf.data; unpack it first"},
};

static bool starts_with(struct bytes bytes, const char *prefix)
{
    return bytes.size >= strlen(prefix) && memcmp(bytes.data, prefix, strlen(prefix)) == 0;
}

bool looks_like_json(struct bytes start)
{
    size_t mark = starts_with(start, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    struct reader reader = reader_at(start, mark);
    uint8_t first = reader_u8(&reader);

    while (g_ascii_isspace(first))
        first = reader_u8(&reader);
    return first == '{' || first == '[';
}

static const char *describe(struct bytes start)
{
    for (size_t i = 0; i < G_N_ELEMENTS(known_kinds); i++) {
        if (starts_with(start, known_kinds[i].magic))
            return known_kinds[i].problem;
    }

    struct reader reader = reader_of(start);
    if (reader_u32(&reader) == JITDUMP_MAGIC)
        return "is a jitdump, not a perf.data" LOG_ADVICE;
    if (starts_with(start, SIDE_LOG_MAGIC))
        return "is a perf-js side log, not a perf.data" LOG_ADVICE;
    if (looks_like_json(start))
        return "looks like JSON, not a perf.data; a .cpuprofile must be given as a regular file "
               "or on standard input";
    return "is not a perf.data" GIVE_THE_RECORDING;
}

bool file_kind_check(const char *name, struct bytes start, GError **error)
{
    if (start.size == 0)
        return fail(error, "%s is empty; see whether `perf record` failed, and record again", name);
    if (memcmp(start.data, PERF_FILE_MAGIC, MIN(start.size, PERF_FILE_MAGIC_SIZE)) == 0)
        return true;
    return fail(error, "%s %s", name, describe(start));
}
