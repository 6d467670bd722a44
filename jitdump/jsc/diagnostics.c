/*
 * The engine's log is a PrintStream whose one way out is vfprintf() to stderr. A piece is taken
 * only if the engine's binary printed it, and it is part of a dump that the agent asked for. A dump
 * is printed by one thread from start to end, so each thread has readers of its own.
 */

/* The checked variant of vfprintf() is inline, and could not be defined here. */
#undef _FORTIFY_SOURCE

#include "jsc/diagnostics.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "agent/interpose.h"
#include "agent/log.h"
#include "jsc/diagnostics_bytecode.h"
#include "jsc/diagnostics_jit.h"
#include "jsc/host.h"
#include "jsc/options.h"

struct readers {
    struct listing listing;
    struct disassembly disassembly;
    bool is_inside_line; /* of text that was passed on */
};

INTERPOSED int __vfprintf_chk(FILE *stream, int flag, const char *format, va_list arguments);

DECLARE_NEXT(vfprintf);
DECLARE_NEXT(__vfprintf_chk);

static struct span engine_code; /* empty until the agent has started to read */
static bool listings_are_users;
static bool reads_disassembly;
static pthread_key_t readers_key;
static __thread struct readers *thread_readers;

/* Prints what was held back while it looked like the start of a listing. */
static void release_header(struct readers *readers)
{
    const struct buffer *header = &readers->listing.header;

    if (header->size && !listings_are_users) {
        fwrite(header->data, 1, header->size, stderr);
        readers->is_inside_line = true;
    }
    readers->listing.state = LISTING_NONE;
}

static void release_held_text(struct readers *readers)
{
    if (readers &&
        (readers->listing.state == LISTING_NAME || readers->listing.state == LISTING_HEADER))
        release_header(readers);
}

static void free_readers(void *data)
{
    struct readers *readers = data;

    release_held_text(readers);
    listing_free(&readers->listing);
    disassembly_free(&readers->disassembly);
    free(readers);
    thread_readers = NULL;
}

/* Returns whether the piece is kept from the program's output. */
static bool read_piece(struct readers *readers, struct piece *piece)
{
    bool follows_header = readers->listing.state == LISTING_HEADER;

    if (readers->listing.state != LISTING_NONE) {
        if (listing_continue(&readers->listing, piece))
            return !listings_are_users;
        if (follows_header && reads_disassembly && disassembly_read(&readers->disassembly, piece))
            return true;
        release_header(readers);
    }

    /* An empty piece comes before some dumps, and says nothing. */
    if (piece_is(piece, "") ||
        (reads_disassembly && disassembly_read(&readers->disassembly, piece)))
        return true;

    if (listing_begin(&readers->listing, piece, !readers->is_inside_line))
        return !listings_are_users;

    readers->is_inside_line = !piece_ends_line(piece);
    return false;
}

/* Returns whether a call that prints is kept from the program's output. */
static bool take(FILE *stream, const void *caller, const char *format, va_list arguments)
{
    if (stream != stderr)
        return false;

    if (!span_holds(engine_code, (uintptr_t)caller, 1)) {
        release_held_text(thread_readers);
        return false;
    }

    /* Most of a listing is operands. */
    if (thread_readers && thread_readers->listing.state == LISTING_BODY && format[0] == '%')
        return !listings_are_users;

    int saved_errno = errno;
    struct piece piece = {.format = format};

    if (piece_has_format(&piece, "%s")) {
        va_copy(piece.arguments, arguments);
        piece.text = va_arg(piece.arguments, const char *);
        va_end(piece.arguments);
    }

    if (!thread_readers) {
        thread_readers = calloc(1, sizeof *thread_readers);
        pthread_setspecific(readers_key, thread_readers);
    }

    va_copy(piece.arguments, arguments);
    bool is_taken = thread_readers && read_piece(thread_readers, &piece);
    va_end(piece.arguments);

    errno = saved_errno;
    return is_taken;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved */
INTERPOSED int vfprintf(FILE *stream, const char *format, va_list arguments)
{
    if (take(stream, __builtin_return_address(0), format, arguments))
        return 0;
    return NEXT(vfprintf)(stream, format, arguments);
}

int __vfprintf_chk(FILE *stream, int flag, const char *format, va_list arguments)
{
    if (take(stream, __builtin_return_address(0), format, arguments))
        return 0;
    return NEXT(__vfprintf_chk)(stream, flag, format, arguments);
}

/* At load time, because programs print in signal handlers, where dlsym() is not safe. */
__attribute__((constructor)) static void find_next_functions(void)
{
    (void)NEXT(vfprintf);
    (void)NEXT(__vfprintf_chk);
}

__attribute__((destructor)) static void release_at_exit(void)
{
    release_held_text(thread_readers);
}

/* Returns NULL, or why compiled code will have no origins. */
static const char *request_disassembly(void)
{
    static const char *const similar_options[] = {"Disassembly", "Graph", "verbose", "logJIT"};
    static const char *const options[] = {"dumpBaselineDisassembly", "dumpDFGDisassembly",
                                          "dumpFTLDisassembly"};

    for (size_t i = 0; i < sizeof similar_options / sizeof *similar_options; i++) {
        if (jsc_option_like_is_on(similar_options[i]))
            return "the engine was given an option whose output the agent would hide";
    }

    for (size_t i = 0; i < sizeof options / sizeof *options; i++)
        reads_disassembly |= jsc_option_set(options[i], "1");
    return reads_disassembly ? NULL : "this JavaScriptCore cannot print its code";
}

void jsc_diagnostics_start(void)
{
    struct span code = jsc_binary()->instructions;

    listings_are_users = jsc_option_like_is_on(JSC_LISTING_OPTION);
    if (!code.size || pthread_key_create(&readers_key, free_readers) != 0 ||
        (!listings_are_users && !jsc_option_set(JSC_LISTING_OPTION, "1"))) {
        log_note("Interpreted functions are not named, because the agent cannot turn on "
                 "JavaScriptCore's " JSC_LISTING_OPTION ".");
        return;
    }

    const char *problem = settings_read().jit_bytecodes ? request_disassembly() : NULL;
    if (problem)
        log_note("--jit-bytecodes is off, because %s.", problem);
    engine_code = code;
}
