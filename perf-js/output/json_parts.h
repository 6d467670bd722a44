/* Members that the JSON outputs share. What is unknown is null. */
#pragma once

#include "base/json.h"
#include "profile/profile.h"

/* "url", "line" and "column". */
void write_json_position(struct json *json, const char *url, struct source_position position);

/* "offset", "endOffset" and "opcode". */
void write_json_bytecode(struct json *json, const struct frame *frame);

/* "warnings". */
void write_json_warnings(struct json *json, const struct profile *profile);
