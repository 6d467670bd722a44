/* PerfMeasurement for JavaScript. Each function takes the object first. */
#include "api/binding.h"
#include "api/measurement.h"

#define LARGEST_COUNT 0x1p63

static const napi_type_tag tag = {0x8d1c5e0b7a6f4c21, 0x9b3e2f71d40a56c8};

struct perfjs_measurement *perfjs_measurement_extract(napi_env env, napi_value value)
{
    return binding_unwrap(env, value, &tag);
}

static struct perfjs_measurement *receiver(napi_env env, const struct arguments *arguments)
{
    struct perfjs_measurement *measurement = perfjs_measurement_extract(env, arguments->values[0]);

    if (!measurement)
        napi_throw_type_error(env, NULL, "this is not a PerfMeasurement");
    return measurement;
}

static uint32_t second_argument(napi_env env, const struct arguments *arguments)
{
    uint32_t number = 0;

    napi_get_value_uint32(env, arguments->values[1], &number);
    return number;
}

static void finalize(napi_env env, void *measurement, void *hint)
{
    (void)env;
    (void)hint;
    perfjs_measurement_free(measurement);
}

static napi_value create(napi_env env, napi_callback_info info)
{
    struct arguments arguments = binding_arguments(env, info);
    struct perfjs_measurement *measurement =
        perfjs_measurement_new(second_argument(env, &arguments));

    if (!binding_wrap(env, arguments.values[0], &tag, measurement, finalize))
        return NULL;
    return binding_number(env, measurement->events_measured);
}

static napi_value apply(napi_env env, napi_callback_info info,
                        void (*action)(struct perfjs_measurement *))
{
    struct arguments arguments = binding_arguments(env, info);
    struct perfjs_measurement *measurement = receiver(env, &arguments);

    if (measurement)
        action(measurement);
    return NULL;
}

static napi_value start(napi_env env, napi_callback_info info)
{
    return apply(env, info, perfjs_measurement_start);
}

static napi_value stop(napi_env env, napi_callback_info info)
{
    return apply(env, info, perfjs_measurement_stop);
}

static napi_value reset(napi_env env, napi_callback_info info)
{
    return apply(env, info, perfjs_measurement_reset);
}

static napi_value release(napi_env env, napi_callback_info info)
{
    return apply(env, info, perfjs_measurement_close);
}

/* The count that the second argument numbers, or NULL if it is not measured. */
static uint64_t *find_count(napi_env env, const struct arguments *arguments)
{
    struct perfjs_measurement *measurement = receiver(env, arguments);
    uint32_t index = second_argument(env, arguments);

    if (!measurement || index >= PERFJS_NUM_MEASURABLE_EVENTS ||
        !(measurement->events_measured >> index & 1))
        return NULL;
    return measurement_count(measurement, index);
}

static napi_value get_count(napi_env env, napi_callback_info info)
{
    struct arguments arguments = binding_arguments(env, info);
    const uint64_t *count = find_count(env, &arguments);

    return binding_number(env, count ? (double)*count : -1);
}

static napi_value set_count(napi_env env, napi_callback_info info)
{
    struct arguments arguments = binding_arguments(env, info);
    uint64_t *count = find_count(env, &arguments);
    double value = -1;

    napi_get_value_double(env, arguments.values[2], &value);
    if (count && value >= 0 && value < LARGEST_COUNT)
        *count = (uint64_t)value;
    else if (count)
        napi_throw_type_error(env, NULL, "a count is a number from 0 up");
    return NULL;
}

static napi_value can_measure(napi_env env, napi_callback_info info)
{
    (void)info;
    return binding_number(env, perfjs_can_measure_something());
}

const struct binding_function measurement_functions[] = {
    {"createMeasurement", create}, {"startMeasurement", start},   {"stopMeasurement", stop},
    {"resetMeasurement", reset},   {"closeMeasurement", release}, {"getCount", get_count},
    {"setCount", set_count},       {"canMeasure", can_measure},   {NULL, NULL},
};
