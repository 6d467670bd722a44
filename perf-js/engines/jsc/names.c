/*
 * Generated code is called "JSC-<kind>: <name>". A function's name ends in "#<hash>", to which the
 * agent may add ":<line>:<column>".
 */
#include "engines/jsc/names.h"

#include "base/text.h"
#include "engines/jsc/symbols.h"
#include "format/jsc_listing.h"

#define HASH_SIZE 6
#define WASM_INDEX_PREFIX "wasm-function["

static const struct {
    const char *prefix;
    enum tier tier;
} function_kinds[] = {
    {"LLInt: ", TIER_LLINT},
    {"Baseline: ", TIER_BASELINE},
    {"DFG: ", TIER_DFG},
    {"FTL: ", TIER_FTL},
};

/* The hash is of the function's source text, so it is the same in all tiers. */
static bool take_hash(struct bytes *name, uint64_t *hash)
{
    if (name->size <= HASH_SIZE || name->data[name->size - HASH_SIZE - 1] != '#')
        return false;

    name->size -= HASH_SIZE + 1;
    memcpy(hash, name->data + name->size + 1, HASH_SIZE);
    return true;
}

static void describe_stub(const char *label, struct bytes name, enum tier tier,
                          struct code_info *info)
{
    g_autofree char *text = g_strconcat(label, text_intern(name), NULL);

    info->role = ROLE_STUB;
    info->tier = tier;
    info->name = string_intern(text);
}

static void describe_function(struct code *code, struct bytes name, enum tier tier,
                              struct code_info *info)
{
    struct js_function *function = &info->function;
    struct code *bytecode = code->origin == CODE_BYTECODE ? code : code->bytecode;

    /* The bytecode knows its place even if another function has the same text. */
    struct bytes own_name = bytecode ? bytecode->name : name;
    if (bytecode && text_take_prefix(&own_name, JSC_BYTECODE_NAME_PREFIX)) {
        name = own_name;
        code = bytecode;
    }

    if (text_take_trailing_number(&name, ':', &function->position.column))
        text_take_trailing_number(&name, ':', &function->position.line);

    if (!take_hash(&name, &function->script_key)) {
        describe_stub("", code->name, TIER_BUILTIN, info);
        return;
    }

    function->name = text_intern(name);
    function->url = code->script ? code->script->name : string_intern("");
    function->is_runtime = url_is_of_runtime(function->url);
    function->bytecode = bytecode;

    /* Bun names a module's own code after its file. */
    if (*function->url && function->name == function->url)
        function->name = string_intern("<module>");

    info->role = ROLE_FUNCTION;
    info->tier = tier;
    info->has_function = true;
    info->keeps_frame = true;
}

/* Only Bun adds a hash, and only in one tier, so the index has to tell functions apart. */
static void describe_wasm(struct bytes name, const char *remark, struct code_info *info)
{
    uint64_t hash = 0;

    take_hash(&name, &hash);
    text_take_prefix(&name, "<?>");
    text_take_prefix(&name, ".");

    if (!memmem(name.data, name.size, WASM_INDEX_PREFIX, strlen(WASM_INDEX_PREFIX))) {
        describe_stub("", name, TIER_WASM, info);
        return;
    }

    info->role = ROLE_FUNCTION;
    info->tier = TIER_WASM;
    info->remark = string_intern(remark);
    info->has_function = true;
    info->function = (struct js_function){.name = text_intern(name), .url = string_intern("wasm")};
}

/* The agent names the interpreter's code after its labels. */
static void describe_label(struct bytes name, struct code_info *info)
{
    const char *label = text_intern(name);

    describe_stub("", name, TIER_BUILTIN, info);
    text_take_prefix(&name, "js_trampoline_");
    text_take_suffix(&name, "_return_location");
    text_take_suffix(&name, "_slow");

    bool is_handler = text_take_prefix(&name, "op_");
    bool is_prologue = g_str_has_prefix(label, "llint_") && g_str_has_suffix(label, "_prologue");

    if (is_handler || is_prologue) {
        info->role = ROLE_TRAMPOLINE;
        info->tier = TIER_LLINT;
        info->opcode = is_handler ? text_intern(name) : NULL;
        info->keeps_frame = true;
    } else if (strstr(label, "_arity_check")) {
        info->tier = TIER_LLINT;
        info->keeps_frame = true;
    } else if (strstr(label, "ipint") || strstr(label, "wasm")) {
        info->tier = TIER_WASM;
        info->keeps_frame = true;
    } else if (g_str_has_prefix(label, "llint_native_") ||
               g_str_has_prefix(label, "llint_internal_function_")) {
        info->role = ROLE_NATIVE_CALL;
        info->activity = ACTIVITY_HOST;
    }
}

static void describe_thunk(struct bytes name, struct code_info *info)
{
    describe_stub("", name, TIER_BUILTIN, info);

    if (strstr(info->name, "Megamorphic"))
        info->trait = TRAIT_MEGAMORPHIC;

    if (strcmp(info->name, "Thunk: CallTrampoline") == 0) {
        info->role = ROLE_NATIVE_CALL;
        info->activity = ACTIVITY_HOST;
    }

    /* Compiled code jumps to these with its frame in place. */
    info->borrows_frame = strstr(info->name, "OSRExit: ") || strstr(info->name, "op_ret_handler");
}

bool jsc_describe(struct code *code, struct bytes name, struct code_info *info)
{
    if (!text_take_prefix(&name, "JSC-"))
        return code->origin == CODE_BINARY && jsc_describe_symbol(name, info);

    for (size_t i = 0; i < G_N_ELEMENTS(function_kinds); i++) {
        if (text_take_prefix(&name, function_kinds[i].prefix)) {
            describe_function(code, name, function_kinds[i].tier, info);
            return true;
        }
    }

    if (text_take_prefix(&name, "Label: ")) {
        describe_label(name, info);
    } else if (text_take_prefix(&name, "YarrJIT: ")) {
        describe_stub("RegExp: ", name, TIER_REGEXP, info);
        info->trait = TRAIT_REGEXP;
    } else if (text_take_prefix(&name, "WasmBBQ: ")) {
        describe_wasm(name, "(BBQ code)", info);
    } else if (text_take_prefix(&name, "WasmOMG: ")) {
        describe_wasm(name, "(OMG code)", info);
    } else {
        describe_thunk(name, info);
    }
    return true;
}
