/* The recorded machine: follows a recording's events to know each process's image at each time. */
#pragma once

#include "code/image.h"
#include "perfdata/event.h"

struct machine;

/* The strings in `search` must outlive the machine. */
struct machine *machine_new(const struct log_search *search, struct warnings *warnings);
void machine_free(struct machine *machine);

/*
 * Tells what identifies binaries that were recorded without a build id: the recording's kernel
 * release, which may be NULL, and the file_time() at which it was last written.
 */
void machine_set_origin(struct machine *machine, const char *kernel_release, int64_t time);

/* Before any event: takes symbols from these bytes, which must outlive it, and from no binary. */
void machine_use_saved_symbols(struct machine *machine, struct bytes saved);

/* The symbols that have been looked up so far, for machine_use_saved_symbols(). */
GByteArray *machine_save_symbols(const struct machine *machine);

/* Before any event: has each image show its changes. */
void machine_set_observer(struct machine *machine, struct change_observer observer);

/* Advances every image that there has been. */
void machine_advance(struct machine *machine, uint64_t time);

/* Takes note of a mapping, exec or fork. Events must come in time order. */
void machine_apply(struct machine *machine, const struct event *event);

/* The image that a process has at `time`, advanced to that time. The machine owns it. */
struct image *machine_image(struct machine *machine, uint32_t pid, uint64_t time);

struct image *machine_kernel_image(struct machine *machine);

/* Starts to read the kernel's symbols in the background, if they will be needed. */
void machine_read_kernel_ahead(struct machine *machine);
