/* The input is imported as a .cpuprofile, and written in the formats whose size it bounds. */
#include "fuzz.h"
#include "output/format.h"
#include "profile/import.h"

#define LONGEST_HIT_COUNT 5

#define FRAME(name, line)                                                                          \
    "{\"functionName\":\"" name "\",\"url\":\"a.js\",\"lineNumber\":" #line "}"

void fuzz_seed(void)
{
    fuzz_add_seed(bytes_of_string(
        "{\"nodes\":[{\"id\":1,\"hitCount\":0,\"children\":[2,4]},"
        "{\"id\":2,\"hitCount\":2,\"children\":[3],\"positionTicks\":[{\"line\":2,\"ticks\":1}],"
        "\"callFrame\":" FRAME("f", 1) "},{\"id\":3,\"hitCount\":1,\"callFrame\":" FRAME(
            "f",
            1) "},"
               "{\"id\":4,\"hitCount\":1,\"callFrame\":{\"functionName\":\"(idle)\"}}],"
               "\"startTime\":5,\"endTime\":90,\"samples\":[2,4,3],\"timeDeltas\":[9,-2,30]}"));
    fuzz_add_seed(bytes_of_string(
        "{\"nodes\":[{\"id\":1},{\"id\":2,\"parent\":1}],\"endTime\":9,\"samples\":[2,1]}"));
    fuzz_add_seed(bytes_of_string(
        "{\"head\":{\"id\":1,\"hitCount\":0,\"children\":[{\"id\":2,\"hitCount\":1,\"url\":\"a."
        "js\","
        "\"functionName\":\"g\",\"lineNumber\":3}]},\"startTime\":1,\"endTime\":2,\"samples\":[2],"
        "\"timestamps\":[15000]}"));
}

/* A few bytes can ask for millions of samples, which is allowed and would only be slow. */
static bool has_long_number(struct bytes input)
{
    size_t run = 0;

    for (size_t i = 0; i < input.size && run <= LONGEST_HIT_COUNT; i++) {
        if (run && g_ascii_tolower((char)input.data[i]) == 'e')
            return true;
        run = g_ascii_isdigit(input.data[i]) ? run + 1 : 0;
    }
    return run > LONGEST_HIT_COUNT;
}

void fuzz_run(struct bytes input)
{
    struct load_options options = {.path = fuzz_file(input)};
    struct output_options output = {.top = 5, .width = 80, .tree = input.size % 2};
    struct profile *profile = profile_new();

    if (!has_long_number(input) && profile_import(profile, &options, NULL)) {
        write_text(profile, &output, fuzz_sink());
        write_json(profile, &output, fuzz_sink());
        write_pprof(profile, &output, fuzz_sink());
        write_callgrind(profile, &output, fuzz_sink());
    }
    profile_free(profile);
}
