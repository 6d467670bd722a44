/* Writes JSON to a stream. A `key` is NULL for an element of an array and for the top value. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct json {
    FILE *out;
    int break_depth; /* members down to this depth get a line each; 0 writes one line */
    int depth;
    bool needs_comma;
};

void json_open_object(struct json *json, const char *key);
void json_close_object(struct json *json);
void json_open_array(struct json *json, const char *key);
void json_close_array(struct json *json);

/* NULL is written as null. The result is also safe inside an HTML script element. */
void json_string(struct json *json, const char *key, const char *value);
void json_integer(struct json *json, const char *key, int64_t value);
void json_number(struct json *json, const char *key, double value);
void json_boolean(struct json *json, const char *key, bool value);
void json_null(struct json *json, const char *key);

/* `text` is a value that is JSON already. */
void json_verbatim(struct json *json, const char *key, const char *text);

/* Writes `value` if it is known, and null if not. */
void json_integer_if(struct json *json, const char *key, int64_t value, bool known);

typedef void json_value_writer(struct json *json, const void *context, uint32_t item);

/* The text of a value that will be written many times. Use g_free. */
char *json_to_text(json_value_writer *write, const void *context, uint32_t item);
