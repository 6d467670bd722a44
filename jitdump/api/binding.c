#include "api/binding.h"

#include <dlfcn.h>

#include "agent/linkage.h"

typedef napi_value register_function(napi_env env, napi_value exports);

EXPORTED register_function napi_register_module_v1;

/* The number changes with the functions, so that only a library that has them is used. */
EXPORTED register_function perfjs_register_binding_1;

struct arguments binding_arguments(napi_env env, napi_callback_info info)
{
    struct arguments arguments = {.count = MAX_ARGUMENTS};

    napi_get_cb_info(env, info, &arguments.count, arguments.values, NULL, NULL);
    if (arguments.count > MAX_ARGUMENTS)
        arguments.count = MAX_ARGUMENTS;
    return arguments;
}

napi_value binding_number(napi_env env, double number)
{
    napi_value value = NULL;

    napi_create_double(env, number, &value);
    return value;
}

bool binding_wrap(napi_env env, napi_value object, const napi_type_tag *tag, void *data,
                  napi_finalize finalize)
{
    if (data && napi_wrap(env, object, data, finalize, NULL, NULL) == NAPI_OK)
        return napi_type_tag_object(env, object, tag) == NAPI_OK;

    if (data)
        finalize(env, data, NULL);
    napi_throw_error(env, NULL, "perf-js could not create a native object");
    return false;
}

void *binding_unwrap(napi_env env, napi_value value, const napi_type_tag *tag)
{
    int type = 0;
    bool has_tag = false;
    void *data = NULL;

    /* Asking null for its tag would throw. */
    if (napi_typeof(env, value, &type) == NAPI_OK && type == NAPI_OBJECT &&
        napi_check_object_type_tag(env, value, tag, &has_tag) == NAPI_OK && has_tag)
        napi_unwrap(env, value, &data);
    return data;
}

static void add_functions(napi_env env, napi_value exports, const struct binding_function *function)
{
    for (; function->name; function++) {
        napi_value value = NULL;

        napi_create_function(env, function->name, NAPI_AUTO_LENGTH, function->callback, NULL,
                             &value);
        napi_set_named_property(env, exports, function->name, value);
    }
}

napi_value perfjs_register_binding_1(napi_env env, napi_value exports)
{
    add_functions(env, exports, measurement_functions);
    add_functions(env, exports, recorder_functions);
    return exports;
}

/* An isolate has room for one agent, so a preloaded copy of this library takes over. */
napi_value napi_register_module_v1(napi_env env, napi_value exports)
{
    register_function *first =
        (register_function *)dlsym(RTLD_DEFAULT, "perfjs_register_binding_1");

    return (first ? first : perfjs_register_binding_1)(env, exports);
}
