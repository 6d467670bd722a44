#include "agent/dump.h"

#include <elf.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "agent/folder.h"
#include "agent/log_file.h"
#include "format/jitdump.h"

#define PATH_SIZE 64

static struct log_file file;
static char path[PATH_SIZE];
static uint32_t pid;
static int error;
static atomic_bool is_mapped;

static uint32_t thread_id(void)
{
    static __thread uint32_t id;

    if (!id)
        id = (uint32_t)gettid();
    return id;
}

/* The name is taken after exec, or when a pid comes round again. */
static bool create(int folder, uint64_t log_id, uint64_t max_size)
{
    snprintf(path, sizeof path, DUMP_NAME_FORMAT, pid);
    if (log_file_create(&file, folder, path, max_size))
        return true;
    if (errno != EEXIST)
        return false;

    snprintf(path, sizeof path, LOG_ID_FORMAT, log_id);
    if (mkdirat(folder, path, FOLDER_MODE) != 0)
        return false;

    snprintf(path, sizeof path, LOG_ID_FORMAT "/" DUMP_NAME_FORMAT, log_id, pid);
    return log_file_create(&file, folder, path, max_size);
}

static void *reserve(size_t size)
{
    if (error)
        return NULL;

    void *space = log_file_reserve(&file, size);
    if (!space)
        error = errno;
    return space;
}

static void commit(struct jitdump_record *record, size_t size)
{
    __atomic_store_n(&record->size, (uint32_t)size, __ATOMIC_RELEASE);
    file.used += size;
}

void dump_open(int folder, const struct side_log_header *log, uint64_t max_size)
{
    pid = log->pid;
    if (!create(folder, log->id, max_size)) {
        error = errno;
        path[0] = '\0';
        return;
    }

    struct jitdump_header *header = reserve(sizeof *header);
    if (!header) {
        log_file_discard(&file, folder, path);
        path[0] = '\0';
        return;
    }

    *header = (struct jitdump_header){
        .magic = JITDUMP_MAGIC,
        .version = JITDUMP_VERSION,
        .size = sizeof *header,
        .elf_machine = EM_X86_64,
        .padding = (uint32_t)log->id,
        .pid = pid,
        .time = log->time,
    };
    file.used += sizeof *header;
    is_mapped = true;

    /* Only `perf inject` needs this mapping, to find the file. A noexec folder refuses it. */
    log_file_map_start(&file, PROT_READ | PROT_EXEC, MAP_PRIVATE);
}

const char *dump_path(void)
{
    return path;
}

int dump_descriptor(void)
{
    return file.fd;
}

int dump_error(void)
{
    return error;
}

uint64_t dump_load(uint64_t time, uint32_t id, struct span name, uint64_t address, struct span code)
{
    /* The code must end the record, so the padding comes after the name. */
    size_t size = log_file_align(sizeof(struct jitdump_code_load) + name.size + 1 + code.size);

    struct jitdump_code_load *load = reserve(size);
    if (!load)
        return 0;

    *load = (struct jitdump_code_load){
        .record = {.type = JITDUMP_CODE_LOAD, .time = time},
        .pid = pid,
        .tid = thread_id(),
        .vma = address,
        .address = address,
        .size = code.size,
        .index = id,
    };
    memcpy(load + 1, name.data, name.size);
    memcpy((char *)load + size - code.size, code.data, code.size);

    commit(&load->record, size);
    return file.used - code.size;
}

void dump_move(uint64_t time, uint32_t id, uint64_t from, uint64_t to, uint64_t size)
{
    struct jitdump_code_move *move = reserve(sizeof *move);
    if (!move)
        return;

    *move = (struct jitdump_code_move){
        .record = {.type = JITDUMP_CODE_MOVE, .time = time},
        .pid = pid,
        .tid = thread_id(),
        .vma = to,
        .old_address = from,
        .new_address = to,
        .size = size,
        .index = id,
    };
    commit(&move->record, sizeof *move);
}

void dump_trim(void)
{
    log_file_trim(&file);
}

void dump_give_way(const char *doomed)
{
    if (!is_mapped || !span_ends_with(span_of(doomed), path))
        return;

    int saved_errno = errno;
    struct stat status;

    if (lstat(doomed, &status) == 0 && log_file_is(&file, &status))
        unlink(doomed);
    errno = saved_errno;
}
