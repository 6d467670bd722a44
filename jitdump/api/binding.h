/* What the parts of the Node-API binding share. node/native.cjs describes its functions. */
#pragma once

#include "api/napi.h"

#define MAX_ARGUMENTS 16

struct arguments {
    size_t count;
    napi_value values[MAX_ARGUMENTS]; /* those that were not given are undefined */
};

struct binding_function {
    const char *name;
    napi_callback callback;
};

/* Each list ends with a NULL name. */
extern const struct binding_function measurement_functions[];
extern const struct binding_function recorder_functions[];

struct arguments binding_arguments(napi_env env, napi_callback_info info);
napi_value binding_number(napi_env env, double number);

/* Gives `object` its native part, which `finalize` frees, also if this fails. */
bool binding_wrap(napi_env env, napi_value object, const napi_type_tag *tag, void *data,
                  napi_finalize finalize);

/* The native part of a value that was wrapped with this tag, or NULL. */
void *binding_unwrap(napi_env env, napi_value value, const napi_type_tag *tag);
