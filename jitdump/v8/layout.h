/*
 * Where this V8 keeps things in its heap objects. Offsets are in bytes from an untagged address.
 * They come from the binary's v8dbg_ constants, or else from one table of versions.
 */
#pragma once

#define LAYOUT_ABSENT (-2) /* a type or field that this version does not have */

/* The same in every version. */
#define FUNCTION_DATA_OFFSET 8
#define INTERPRETER_DATA_BYTECODE_OFFSET 8
#define INTERPRETER_DATA_TRAMPOLINE_OFFSET 16

struct v8_layout {
    struct {
        int map, oddball, hole;
        int byte_array, trusted_byte_array;
        int fixed_array, trusted_fixed_array, protected_fixed_array;
        int weak_fixed_array, trusted_weak_fixed_array;
        int bytecode_array, interpreter_data, code, instruction_stream;
        int function, function_wrapper, debug_info, script;
        int first_non_string;
    } type;

    int map_instance_type;

    struct {
        int header_size, positions;
    } bytecode;

    /* Instructions lie in an InstructionStream that points to its Code, or in the Code itself. */
    struct {
        int header_size, stream, stream_code;
        int flags, kind_mask, baseline_kind;
        int data; /* deoptimisation data, or for baseline code its bytecode */
        int positions;
    } code;

    struct {
        int literals, inlining_positions; /* indexes, not offsets */
    } deopt;

    /* SharedFunctionInfo */
    struct {
        int script;
    } function;

    struct {
        int source, name, line_ends;
    } script;

    struct {
        int length, chars, first, second, actual, parent, offset, resource;
    } string;
};

extern struct v8_layout v8_layout;

/* Fills v8_layout. Returns NULL, or why this V8's heap cannot be read, as a static clause. */
const char *layout_init(const char *version);
