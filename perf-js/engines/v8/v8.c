#include "engines/v8/v8.h"

#include "engines/v8/interpreter.h"
#include "engines/v8/locate.h"
#include "engines/v8/names.h"

const struct engine v8_engine = {
    .describe = v8_describe,
    .locate = v8_locate,
    .locate_deopt = v8_locate_deopt,
    .list_bytecode = v8_list_bytecode,
    .find_bytecode = v8_find_bytecode,
    .find_frame_owner = v8_find_frame_owner,
};
