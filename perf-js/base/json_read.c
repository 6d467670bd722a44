#include "base/json_read.h"

#include "base/text.h"

#include <json-c/json_tokener.h>

json_object *json_parse(struct bytes text, int deepest_nesting, GError **error)
{
    text_take_prefix(&text, BYTE_ORDER_MARK);

    json_tokener *tokener = json_tokener_new_ex(deepest_nesting);
    json_object *json = json_tokener_parse_ex(tokener, text.size ? (const char *)text.data : "",
                                              (int)MIN(text.size, INT32_MAX));
    enum json_tokener_error problem = json_tokener_get_error(tokener);

    if (!json)
        fail(error, "it is not valid JSON (%s)",
             problem == json_tokener_continue ? "it ends early" : json_tokener_error_desc(problem));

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
