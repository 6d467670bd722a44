#include "record/recorder.h"

#include "base/hash.h"
#include "code/machine.h"
#include "perfdata/encode.h"
#include "perfdata/format.h"
#include "record/clock.h"
#include "record/sampler.h"
#include "symbols/elf_file.h"
#include "symbols/kallsyms.h"
#include "symbols/kernel_notes.h"
#include "unwind/unwind.h"

#define KERNEL_ANCHOR "_text"

struct recorder {
    struct writer *writer;
    struct machine *machine;
    struct site_table *sites;
    struct chain chain;
    GHashTable *kernel_addresses; /* a set */
    GHashTable *files;            /* path to struct mapped_binary */
};

struct mapped_binary {
    struct build_id build_id; /* first, so that the table of files is one of build ids too */
    uint64_t inode;
};

struct recorder *recorder_new(struct writer *writer, const struct log_search *search,
                              struct warnings *warnings)
{
    struct recorder *recorder = g_new0(struct recorder, 1);

    recorder->writer = writer;
    recorder->machine = machine_new(search, warnings);
    recorder->sites = site_table_new();
    recorder->kernel_addresses = number_table_new(NULL);
    recorder->files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return recorder;
}

void recorder_free(struct recorder *recorder)
{
    g_hash_table_unref(recorder->files);
    g_hash_table_unref(recorder->kernel_addresses);
    g_free(recorder->chain.entries);
    site_table_free(recorder->sites);
    machine_free(recorder->machine);
    g_free(recorder);
}

static struct mapped_binary *add_file(struct recorder *recorder, const char *path)
{
    struct mapped_binary *file = g_new0(struct mapped_binary, 1);

    g_hash_table_insert(recorder->files, g_strdup(path), file);
    return file;
}

void recorder_map_kernel(struct recorder *recorder)
{
    struct kallsyms *kallsyms = kallsyms_open(KALLSYMS_PATH, NULL);
    uint64_t anchor = kallsyms ? kallsyms_address_of(kallsyms, KERNEL_ANCHOR) : 0;
    struct event event = {
        .type = EVENT_MAPPING,
        .pid = KERNEL_PID,
        .mapping = {.start = anchor,
                    .size = UINT64_MAX - anchor,
                    .file_offset = anchor,
                    .path = KERNEL_PATH KERNEL_ANCHOR,
                    .executable = true,
                    .build_id = kernel_build_id(KERNEL_NOTES_PATH)},
    };

    kallsyms_close(kallsyms);

    add_file(recorder, KERNEL_PATH)->build_id = event.mapping.build_id;
    machine_apply(recorder->machine, &event);
    writer_add(recorder->writer, &event);
}

static struct build_id read_build_id(const struct mapping_event *mapping, bool is_vdso)
{
    struct elf_file *file = is_vdso ? elf_file_open_vdso(NULL) : elf_file_open(mapping->path, NULL);
    struct build_id id = {0};

    if (!file)
        return id;

    if (is_vdso || elf_file_has_inode(file, mapping->inode, mapping->inode_generation))
        id = file->build_id;
    elf_file_close(file);
    return id;
}

static void note_build_id(struct recorder *recorder, struct mapping_event *mapping)
{
    bool is_vdso = g_str_equal(mapping->path, VDSO_PATH);

    if (!is_vdso && (!mapping->inode || g_str_has_prefix(mapping->path, "/memfd:")))
        return;

    struct mapped_binary *file = g_hash_table_lookup(recorder->files, mapping->path);
    if (!file) {
        file = add_file(recorder, mapping->path);
        *file = (struct mapped_binary){read_build_id(mapping, is_vdso), mapping->inode};
    }

    /* The table has one id for a path, which would be wrong for one of two files. */
    if (file->inode != mapping->inode)
        file->build_id = (struct build_id){0};

    /* It has no inode to be recognised by. */
    if (is_vdso)
        mapping->build_id = file->build_id;
}

/* Only symbols that have been looked up are saved, so this asks what the report will ask. */
static void look_up_chain(struct recorder *recorder, struct image *image)
{
    for (size_t i = 0; i < recorder->chain.count; i++)
        site_table_find(recorder->sites, image,
                        chain_lookup_address(recorder->chain.entries[i], i == 0));
}

/* The kernel takes so long to list its symbols that these wait, while another thread reads. */
static void note_kernel_addresses(struct recorder *recorder, const struct sample_event *sample)
{
    if (sample->in_kernel) {
        machine_read_kernel_ahead(recorder->machine);
        g_hash_table_add(recorder->kernel_addresses, number_key(sample->ip));
    }

    for (size_t i = 0; i < sample->kernel_chain.size / sizeof(uint64_t); i++) {
        uint64_t address = chain_lookup_address(bytes_u64(sample->kernel_chain, i), i == 0);

        g_hash_table_add(recorder->kernel_addresses, number_key(address));
    }
}

static void cut_chain(struct chain *chain, size_t limit)
{
    if (chain->count <= limit)
        return;

    chain->count = limit;
    chain->entries[limit - 1] = CHAIN_TRUNCATED;
}

static void unwind(struct recorder *recorder, struct event *event)
{
    struct sample_event *sample = &event->sample;
    struct image *image = machine_image(recorder->machine, event->pid, event->time);
    struct chain *chain = &recorder->chain;
    uint64_t start = clock_now();

    unwind_sample(recorder->sites, image, sample, chain);
    sample->weight = clock_now() - start;

    sample->kernel_chain.size =
        MIN(sample->kernel_chain.size, ENCODED_CHAIN_LIMIT / 2 * sizeof(uint64_t));
    cut_chain(chain, ENCODED_CHAIN_LIMIT - sample->kernel_chain.size / sizeof(uint64_t));
    sample->user_chain =
        (struct bytes){(const uint8_t *)chain->entries, chain->count * sizeof(uint64_t)};

    if (sample->source == SOURCE_SAMPLED) {
        uint64_t top = bytes_u64(sample->stack, 0);

        sample->address = address_map_is_executable(image_addresses(image), top) ? top : 0;
    }

    look_up_chain(recorder, image);
    note_kernel_addresses(recorder, sample);
}

void recorder_add(struct recorder *recorder, struct event *event)
{
    if (event->type == EVENT_MAPPING)
        note_build_id(recorder, &event->mapping);

    if (event->type == EVENT_SAMPLE)
        unwind(recorder, event);
    else
        machine_apply(recorder->machine, event);

    writer_add(recorder->writer, event);
}

bool recorder_finish(struct recorder *recorder, char **command_line, GError **error)
{
    GHashTableIter iterator;
    gpointer address = NULL;

    g_hash_table_iter_init(&iterator, recorder->kernel_addresses);
    while (g_hash_table_iter_next(&iterator, &address, NULL))
        site_table_find(recorder->sites, machine_kernel_image(recorder->machine),
                        GPOINTER_TO_SIZE(address));

    g_autoptr(GByteArray) symbols = machine_save_symbols(recorder->machine);
    struct writer_ending ending = {command_line, recorder->files, {symbols->data, symbols->len}};

    return writer_finish(recorder->writer, &ending, error);
}
