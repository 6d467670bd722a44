/* The input is tried as a source map, and as a script that may hold one. */
#include "fuzz.h"
#include "sources/function_name.h"
#include "sources/mapped_script.h"
#include "sources/source_map.h"

#define TRIED_LINES 3
#define TRIED_COLUMNS 80

#define CODE "class t{constructor(n){}get a(){`${/}/}`}}var e=async(n)=>1;function r(n){}\n"
#define MAP                                                                                        \
    "{\"version\":3,\"sourceRoot\":\"s\",\"sources\":[\"a.ts\"],\"names\":[\"run\"],"              \
    "\"sourcesContent\":[\"class A<T>{constructor(b){}} const f: T = (a) => 1\"],"                 \
    "\"mappings\":\"AAAA,QAAW,wCAA+B,qBAAAA\"}"

void fuzz_seed(void)
{
    fuzz_add_seed(bytes_of_string(MAP));
    fuzz_add_seed(bytes_of_string(CODE "//# debugId=1\n//# sourceMappingURL=data:," MAP));
    fuzz_add_seed(bytes_of_string(CODE "/*# sourceMappingURL=data:;base64,e30= */"));
    fuzz_add_seed(bytes_of_string(")]}'\n{\"version\":3,\"sections\":[{\"offset\":{\"line\":1,"
                                  "\"column\":2},\"map\":" MAP "}]}"));
}

static void run_as_script(struct bytes input)
{
    struct warnings *warnings = warnings_new();
    struct source_store *store = source_store_new(NULL, false, warnings);
    struct mapped_script *mapped = mapped_script_new(store, NULL, fuzz_file(input), warnings);

    mapped_script_load_map(mapped);
    for (int32_t line = 0; line <= TRIED_LINES; line++) {
        for (int32_t column = 0; column <= TRIED_COLUMNS; column++) {
            struct source_position position = {line, column};

            mapped_script_text(mapped, mapped_script_find(mapped, position));
            mapped_script_name(mapped, position, "r");
        }
    }

    mapped_script_free(mapped);
    source_store_free(store);
    warnings_free(warnings);
}

void fuzz_run(struct bytes input)
{
    struct tokens tokens;

    source_map_free(source_map_parse(input, NULL));
    run_as_script(input);

    tokens_init(&tokens, input);
    for (size_t offset = 0; offset < MIN(input.size, TRIED_COLUMNS); offset++)
        function_name_at(&tokens, offset);
    tokens_clear(&tokens);
}
