#include "code/machine.h"

#include "base/hash.h"
#include "code/foreign.h"
#include "code/saved_symbols.h"
#include "perfdata/format.h"
#include "symbols/elf_file.h"

#include <sys/utsname.h>

struct machine {
    struct log_search search;
    struct warnings *warnings;
    struct module_set *modules;
    GHashTable *binaries; /* struct module to struct binary */
    GHashTable *keys;     /* struct binary to its saved_symbols_key() */
    struct saved_symbols *saved;
    GPtrArray *images;     /* all that there have been */
    GHashTable *processes; /* pid to struct image; a forked child shares its parent's at first */
    struct image *kernel;
    struct module *kernel_module; /* NULL until it is mapped */
    struct build_id vdso_id;      /* ours, if the recording is of the running kernel */
    struct change_observer observer;

    /* Images whose engine's own files are yet to be looked for, to a struct jitdump_mapping or
     * NULL. */
    GHashTable *unsearched;
};

static struct image *add_image(struct machine *machine, uint32_t pid, const struct image *parent)
{
    struct image *image = image_new(pid, parent);

    image_set_observer(image, machine->observer);
    g_ptr_array_add(machine->images, image);
    g_hash_table_insert(machine->unsearched, image, NULL);
    g_hash_table_insert(machine->processes, number_key(pid), image);
    return image;
}

struct machine *machine_new(const struct log_search *search, struct warnings *warnings)
{
    struct machine *machine = g_new0(struct machine, 1);

    machine->search = *search;
    machine->warnings = warnings;
    machine->modules = module_set_new(warnings);
    machine->binaries = number_table_new((GDestroyNotify)binary_free);
    machine->keys = number_table_new(g_free);
    machine->images = g_ptr_array_new_with_free_func((GDestroyNotify)image_free);
    machine->processes = number_table_new(NULL);
    machine->unsearched = number_table_new(g_free);
    machine->kernel = image_new(KERNEL_PID, NULL);
    return machine;
}

void machine_free(struct machine *machine)
{
    if (!machine)
        return;

    g_hash_table_unref(machine->unsearched);
    image_free(machine->kernel);
    g_hash_table_unref(machine->processes);
    g_ptr_array_unref(machine->images);
    g_hash_table_unref(machine->binaries);
    g_hash_table_unref(machine->keys);
    saved_symbols_free(machine->saved);
    module_set_free(machine->modules);
    g_free(machine);
}

void machine_set_origin(struct machine *machine, const char *kernel_release, int64_t time)
{
    struct utsname running;

    module_set_recording_time(machine->modules, time);
    if (uname(&running) != 0 || g_strcmp0(kernel_release, running.release) != 0)
        return;

    struct elf_file *vdso = elf_file_open_vdso(NULL);
    if (vdso)
        machine->vdso_id = vdso->build_id;
    elf_file_close(vdso);
}

static struct image *find_image(struct machine *machine, uint32_t pid)
{
    struct image *image = g_hash_table_lookup(machine->processes, number_key(pid));

    return image ? image : add_image(machine, pid, NULL);
}

/* This waits for a sample, by when the agent has usually shown itself and made it needless. */
static void search_foreign_files(struct machine *machine, struct image *image)
{
    gpointer dump = NULL;

    if (!g_hash_table_steal_extended(machine->unsearched, image, NULL, &dump))
        return;

    if (!image_log_id(image) && dump)
        foreign_add_jitdump(image, dump, &machine->search, machine->warnings);
    else if (!image_log_id(image))
        foreign_add_perf_map(image, &machine->search);
    g_free(dump);
}

struct image *machine_image(struct machine *machine, uint32_t pid, uint64_t time)
{
    struct image *image = find_image(machine, pid);

    search_foreign_files(machine, image);
    image_advance(image, time);
    return image;
}

void machine_set_observer(struct machine *machine, struct change_observer observer)
{
    machine->observer = observer;
}

void machine_advance(struct machine *machine, uint64_t time)
{
    for (guint i = 0; i < machine->images->len; i++)
        image_advance(g_ptr_array_index(machine->images, i), time);
}

void machine_read_kernel_ahead(struct machine *machine)
{
    if (machine->kernel_module && !machine->saved)
        module_read_ahead(machine->kernel_module);
}

struct image *machine_kernel_image(struct machine *machine)
{
    return machine->kernel;
}

void machine_use_saved_symbols(struct machine *machine, struct bytes saved)
{
    machine->saved = saved_symbols_read(saved, machine->warnings);
}

GByteArray *machine_save_symbols(const struct machine *machine)
{
    GByteArray *saved = g_byte_array_new();
    GHashTableIter iterator;
    gpointer binary = NULL;
    gpointer key = NULL;

    g_hash_table_iter_init(&iterator, machine->keys);
    while (g_hash_table_iter_next(&iterator, &binary, &key))
        saved_symbols_append(saved, key, binary);
    return saved;
}

static struct binary *binary_of(struct machine *machine, const struct mapping_event *mapping,
                                struct module *module, enum code_origin origin)
{
    struct binary *binary = g_hash_table_lookup(machine->binaries, module);

    if (binary)
        return binary;

    char *key = saved_symbols_key(mapping);

    binary = binary_new(module, origin);
    g_hash_table_insert(machine->binaries, module, binary);
    g_hash_table_insert(machine->keys, binary, key);
    if (machine->saved)
        saved_symbols_fill(machine->saved, key, binary);
    return binary;
}

/* The kernel's symbols cover its loadable modules too, so it is given every address. */
static void map_kernel(struct machine *machine, const struct mapping_event *mapping)
{
    if (!g_str_has_prefix(mapping->path, KERNEL_PATH))
        return;

    const char *anchor = mapping->path + strlen(KERNEL_PATH);
    struct module *module =
        module_set_kernel(machine->modules, &mapping->build_id, anchor, mapping->file_offset);

    machine->kernel_module = module;
    address_map_add_mapping(image_addresses(machine->kernel),
                            &(struct mapping_event){.size = UINT64_MAX},
                            binary_of(machine, mapping, module, CODE_KERNEL));
}

static bool is_binary(const char *path)
{
    static const char *const anonymous_prefixes[] = {
        "//", "/dev/zero", "/anon_hugepage", "/memfd:", "/SYSV",
    };

    for (size_t i = 0; i < G_N_ELEMENTS(anonymous_prefixes); i++) {
        if (g_str_has_prefix(path, anonymous_prefixes[i]))
            return false;
    }

    return path[0] == '/' || strcmp(path, VDSO_PATH) == 0;
}

static void see_marker(struct machine *machine, struct image *image, const struct marker *marker,
                       const struct event *event)
{
    uint32_t pid = image_pid(image);

    if (image_log_id(image) != marker->log_id) {
        /* The recording missed an exec. */
        if (image_log_id(image))
            image = add_image(machine, pid, image);

        image_set_log(image, marker->log_id,
                      log_search_open(&machine->search, marker, pid, machine->warnings));
    }

    image_see_marker(image, marker, event->time);
    if (event->time)
        image_see_marker_thread(image, event->tid);
}

static void map_in_process(struct machine *machine, const struct event *event)
{
    const struct mapping_event *mapping = &event->mapping;
    struct image *image = find_image(machine, event->pid);
    struct binary *binary = NULL;
    struct marker marker;

    /* State from before the recording comes in no order, so all of it must be in first. */
    if (event->time)
        image_advance(image, event->time);
    if (image_pid(image) != event->pid)
        image = add_image(machine, event->pid, image);

    if (marker_parse(mapping->path, mapping->file_offset, &marker)) {
        see_marker(machine, image, &marker, event);
        return;
    }

    /* The agent's log has all that these files have, and more. */
    if (path_is_injected_code(mapping->path) && image_runtime(image))
        return;

    if (path_is_jitdump(mapping->path)) {
        g_hash_table_insert(machine->unsearched, image,
                            jitdump_mapping_new(mapping->path, event->time));
    } else if (mapping->executable && is_binary(mapping->path)) {
        struct module_identity identity = {mapping->path, mapping->build_id, mapping->inode,
                                           mapping->inode_generation};

        /* A 32-bit process has another vdso. */
        if (!identity.build_id.size && mapping->start > UINT32_MAX &&
            g_str_equal(mapping->path, VDSO_PATH))
            identity.build_id = machine->vdso_id;

        binary = binary_of(machine, mapping, module_set_binary(machine->modules, &identity),
                           CODE_BINARY);
    }

    address_map_add_mapping(image_addresses(image), mapping, binary);
}

void machine_apply(struct machine *machine, const struct event *event)
{
    if (event->type == EVENT_MAPPING && event->pid == KERNEL_PID) {
        map_kernel(machine, &event->mapping);
    } else if (event->type == EVENT_MAPPING) {
        map_in_process(machine, event);
    } else if (event->type == EVENT_NAME && event->name.is_exec) {
        add_image(machine, event->pid, NULL);
    } else if (event->type == EVENT_FORK && event->time && event->pid != event->fork.parent_pid) {
        g_hash_table_insert(machine->processes, number_key(event->pid),
                            find_image(machine, event->fork.parent_pid));
    }
}
