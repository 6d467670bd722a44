/*
 * The part of Node-API that the binding uses. Its ABI is stable, so no Node headers are needed.
 * The functions are weak: in a program without them the library still loads.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "agent/linkage.h"

typedef struct napi_env__ *napi_env;
typedef struct napi_value__ *napi_value;
typedef struct napi_callback_info__ *napi_callback_info;
typedef napi_value (*napi_callback)(napi_env env, napi_callback_info info);
typedef void (*napi_finalize)(napi_env env, void *data, void *hint);

typedef struct {
    uint64_t lower;
    uint64_t upper;
} napi_type_tag;

#define NAPI_OK 0
#define NAPI_OBJECT 6 /* from napi_typeof() */
#define NAPI_AUTO_LENGTH SIZE_MAX

IMPORTED int napi_get_cb_info(napi_env env, napi_callback_info info, size_t *count,
                              napi_value *arguments, napi_value *receiver, void **data);
IMPORTED int napi_create_function(napi_env env, const char *name, size_t length,
                                  napi_callback callback, void *data, napi_value *result);
IMPORTED int napi_set_named_property(napi_env env, napi_value object, const char *name,
                                     napi_value value);
IMPORTED int napi_throw_error(napi_env env, const char *code, const char *message);
IMPORTED int napi_throw_type_error(napi_env env, const char *code, const char *message);
IMPORTED int napi_typeof(napi_env env, napi_value value, int *type);

IMPORTED int napi_create_double(napi_env env, double value, napi_value *result);
IMPORTED int napi_create_object(napi_env env, napi_value *result);
IMPORTED int napi_get_value_double(napi_env env, napi_value value, double *result);
IMPORTED int napi_get_value_uint32(napi_env env, napi_value value, uint32_t *result);
IMPORTED int napi_get_value_string_utf8(napi_env env, napi_value value, char *buffer, size_t size,
                                        size_t *length);

IMPORTED int napi_wrap(napi_env env, napi_value object, void *data, napi_finalize finalize,
                       void *hint, void *reference);
IMPORTED int napi_unwrap(napi_env env, napi_value object, void **data);
IMPORTED int napi_type_tag_object(napi_env env, napi_value object, const napi_type_tag *tag);
IMPORTED int napi_check_object_type_tag(napi_env env, napi_value object, const napi_type_tag *tag,
                                        bool *result);
