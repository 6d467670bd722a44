/* As a program: prints the page faults of touching N megabytes. As an addon: reads a measurement.
 */
#include "api/napi.h"
#include "api/perfjs.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static napi_value page_faults_of(napi_env env, napi_callback_info info)
{
    size_t count = 1;
    napi_value value = NULL;

    napi_get_cb_info(env, info, &count, &value, NULL, NULL);

    const struct perfjs_measurement *measurement = perfjs_measurement_extract(env, value);
    napi_create_double(env, measurement ? (double)measurement->page_faults : -1, &value);
    return value;
}

napi_value napi_register_module_v1(napi_env env, napi_value exports)
{
    napi_value function = NULL;

    napi_create_function(env, "", 0, page_faults_of, NULL, &function);
    napi_set_named_property(env, exports, "pageFaultsOf", function);
    return exports;
}

int main(int argc, char **argv)
{
    size_t size = (argc > 1 ? strtoul(argv[1], NULL, 10) : 0) << 20;
    char *memory = mmap(NULL, size + 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    struct perfjs_measurement *measurement = perfjs_measurement_new(PERFJS_PAGE_FAULTS);

    madvise(memory, size, MADV_NOHUGEPAGE);
    perfjs_measurement_start(measurement);
    memset(memory, 1, size);
    perfjs_measurement_stop(measurement);

    printf("%" PRIu64 " %d\n", measurement->page_faults,
           measurement->cpu_cycles == PERFJS_NOT_MEASURED);
    perfjs_measurement_free(measurement);
    return 0;
}
