#include "engines/jsc/jsc.h"

#include "engines/jsc/interpreter.h"
#include "engines/jsc/listing.h"
#include "engines/jsc/names.h"

const struct engine jsc_engine = {
    .describe = jsc_describe,
    .locate = jsc_locate,
    .list_bytecode = jsc_list_bytecode,
    .find_bytecode = jsc_find_bytecode,
};
