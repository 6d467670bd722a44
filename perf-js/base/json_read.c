#include "base/json_read.h"

#include "base/text.h"

#include <json-c/json_tokener.h>

#define NOT_JSON "it is not valid JSON (%s)"
#define ENDS_EARLY "it ends early"

/* Takes the value at the front of `text`. It is NULL for JSON's null. */
static bool take_value(json_tokener *tokener, struct bytes *text, json_object **value,
                       GError **error)
{
    *value = json_tokener_parse_ex(tokener, text->size ? (const char *)text->data : "",
                                   (int)MIN(text->size, INT32_MAX));

    enum json_tokener_error problem = json_tokener_get_error(tokener);
    size_t size = json_tokener_get_parse_end(tokener);

    if (problem != json_tokener_success)
        return fail(error, NOT_JSON,
                    problem == json_tokener_continue ? ENDS_EARLY
                                                     : json_tokener_error_desc(problem));

    *text = bytes_slice(*text, size, text->size - size);
    return true;
}

static bool take_mark(struct bytes *text, const char *mark)
{
    while (text->size && g_ascii_isspace(*text->data))
        *text = bytes_slice(*text, 1, text->size - 1);
    return text_take_prefix(text, mark);
}

static bool fail_at_mark(struct bytes text, GError **error)
{
    return fail(error, NOT_JSON, text.size ? "unexpected character" : ENDS_EARLY);
}

/* These start after the opening bracket. Like json-c, they allow a comma before the closing one. */

static bool take_elements(json_tokener *tokener, struct bytes *text,
                          const struct json_long_array *array, GError **error)
{
    for (json_object *element = NULL; !take_mark(text, "]");) {
        if (!take_value(tokener, text, &element, error))
            return false;

        array->take_element(array->context, element);
        json_object_put(element);
        if (!take_mark(text, ","))
            return take_mark(text, "]") || fail_at_mark(*text, error);
    }
    return true;
}

static bool take_member_value(json_tokener *tokener, struct bytes *text, json_object *object,
                              const char *key, const struct json_long_array *array, GError **error)
{
    json_object *value = NULL;

    if (g_str_equal(key, array->key) && take_mark(text, "[")) {
        json_object_object_add(object, key, json_object_new_array());
        return take_elements(tokener, text, array, error);
    }

    if (!take_value(tokener, text, &value, error))
        return false;

    json_object_object_add(object, key, value);
    return true;
}

static bool take_members(json_tokener *tokener, struct bytes *text, json_object *object,
                         const struct json_long_array *array, GError **error)
{
    for (json_object *key = NULL; !take_mark(text, "}");) {
        if (!take_value(tokener, text, &key, error))
            return false;

        bool is_read = json_object_is_type(key, json_type_string) && take_mark(text, ":")
                           ? take_member_value(tokener, text, object, json_object_get_string(key),
                                               array, error)
                           : fail_at_mark(*text, error);

        json_object_put(key);
        if (!is_read)
            return false;
        if (!take_mark(text, ","))
            return take_mark(text, "}") || fail_at_mark(*text, error);
    }
    return true;
}

json_object *json_parse(struct bytes text, int deepest_nesting, const struct json_long_array *array,
                        GError **error)
{
    json_tokener *tokener = json_tokener_new_ex(deepest_nesting);
    json_object *json = NULL;

    text_take_prefix(&text, BYTE_ORDER_MARK);
    if (array && take_mark(&text, "{")) {
        json = json_object_new_object();
        if (!take_members(tokener, &text, json, array, error))
            g_clear_pointer(&json, json_object_put);
    } else if (take_value(tokener, &text, &json, error) && !json) {
        fail(error, "it is only a null");
    }

    json_tokener_free(tokener);
    return json;
}

json_object *json_member(json_object *object, const char *key, json_type type)
{
    json_object *value = json_object_object_get(object, key);

    return json_object_is_type(value, type) ? value : NULL;
}

double json_member_number(json_object *object, const char *key)
{
    return json_object_get_double(json_object_object_get(object, key));
}

size_t json_length(json_object *array)
{
    return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

json_object *json_element(json_object *array, size_t index)
{
    return index < json_length(array) ? json_object_array_get_idx(array, index) : NULL;
}

struct bytes json_text(json_object *string)
{
    if (!json_object_is_type(string, json_type_string))
        return (struct bytes){0};
    return (struct bytes){(const uint8_t *)json_object_get_string(string),
                          (size_t)json_object_get_string_len(string)};
}
