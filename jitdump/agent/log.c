#include "agent/log.h"

#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

#include "agent/clock.h"
#include "agent/dump.h"
#include "agent/folder.h"
#include "agent/log_file.h"
#include "agent/prune.h"
#include "agent/spool.h"

#define MAX_BLOBS 4 /* in one record */
#define NOTE_SIZE 512
#define FILE_NAME_SIZE 64
#define EXIT_WAIT_SECONDS 1

_Static_assert(SIDE_LOG_ALIGNMENT == LOG_FILE_ALIGNMENT, "records are padded by log_file_align()");

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool running;
static int saved_errno;

static struct log_file file;
static char name[FILE_NAME_SIZE];
static struct side_log_header *header;
static uint64_t now;

static struct side_record *open_record;
static size_t open_size;

static uint64_t marker_time;
static bool noted_marker_error;
static bool noted_dump_error;

const char *log_name(void)
{
    return name;
}

int log_descriptor(void)
{
    return file.fd;
}

uint64_t log_time(void)
{
    return now;
}

void log_stop(int error)
{
    header->stop_errno = (uint32_t)error;
    __atomic_store_n(&header->stop_time, now, __ATOMIC_RELEASE);
    running = false;

    log_file_trim(&file);
    dump_trim();
}

void *log_begin(enum side_record_type type, size_t size, size_t blobs_size)
{
    if (!running)
        return NULL;

    size_t room = size + blobs_size + (size_t)MAX_BLOBS * SIDE_LOG_ALIGNMENT;
    if (room > UINT32_MAX) {
        log_stop(EOVERFLOW);
        return NULL;
    }

    open_record = log_file_reserve(&file, room);
    if (!open_record) {
        log_stop(errno);
        return NULL;
    }

    open_record->type = type;
    open_record->time = now;
    open_size = size;
    return open_record;
}

void *log_add_blob(struct side_blob *blob, size_t size)
{
    void *bytes = (char *)open_record + open_size;

    if (size)
        *blob = (struct side_blob){.offset = (uint32_t)open_size, .size = (uint32_t)size};
    open_size += log_file_align(size);
    return bytes;
}

void log_copy_blob(struct side_blob *blob, struct span bytes)
{
    if (bytes.size)
        memcpy(log_add_blob(blob, bytes.size), bytes.data, bytes.size);
}

void log_commit(void)
{
    __atomic_store_n(&open_record->size, (uint32_t)open_size, __ATOMIC_RELEASE);
    file.used += open_size;
}

void log_note(const char *format, ...)
{
    char text[NOTE_SIZE];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    struct side_note *note = log_begin(SIDE_NOTE, sizeof *note, strlen(text));
    if (!note)
        return;

    log_copy_blob(&note->text, span_of(text));
    log_commit();
}

void log_plant_marker(void)
{
    uint64_t times[CLOCK_MARKER_TRIES];
    size_t count = clock_plant_markers(times);

    if (count == 0 && !noted_marker_error) {
        noted_marker_error = true;
        log_note("A clock marker could not be planted (%m), so samples may not line up with code "
                 "unless they were recorded with -k mono.");
    }

    for (size_t i = 0; i < count; i++) {
        now = times[i];
        if (log_begin(SIDE_MARKER, sizeof(struct side_record), 0))
            log_commit();
    }

    marker_time = now;
}

bool log_lock(void)
{
    /* Tested before locking too: a forked child may have inherited the lock in its taken state. */
    if (!running)
        return false;

    pthread_mutex_lock(&lock);
    if (!running) {
        pthread_mutex_unlock(&lock);
        return false;
    }

    saved_errno = errno;
    now = clock_now();
    if (now - marker_time > CLOCK_MARKER_INTERVAL)
        log_plant_marker();
    return true;
}

void log_unlock(void)
{
    if (dump_error() && !noted_dump_error) {
        noted_dump_error = true;
        errno = dump_error();
        log_note("The jitdump could not be written (%m), so later machine code was not kept.");
    }

    errno = saved_errno;
    pthread_mutex_unlock(&lock);
}

static uint64_t draw_id(void)
{
    uint64_t id;

    if (getrandom(&id, sizeof id, GRND_NONBLOCK) == sizeof id)
        return id;

    /* The id has to be unique, not secret. Pids take 22 bits. */
    return clock_now() << 22 ^ (uint64_t)getpid() ^ (uintptr_t)&id;
}

static bool create_side_log(int folder, uint64_t id, uint64_t max_size)
{
    snprintf(name, sizeof name, SIDE_LOG_PREFIX LOG_ID_FORMAT SIDE_LOG_SUFFIX, id);
    if (!log_file_create(&file, folder, name, max_size))
        return false;

    prune_protect(file.fd);

    /* The header has its own mapping, so that log_stop() works even when the descriptor is gone. */
    if (log_file_reserve(&file, sizeof *header))
        header = log_file_map_start(&file, PROT_READ | PROT_WRITE, MAP_SHARED);
    if (!header) {
        log_file_discard(&file, folder, name);
        return false;
    }

    *header = (struct side_log_header){
        .version = SIDE_LOG_VERSION,
        .size = sizeof *header,
        .id = id,
        .time = now,
        .pid = (uint32_t)getpid(),
    };
    atomic_thread_fence(memory_order_release);
    memcpy(header->magic, SIDE_LOG_MAGIC, sizeof header->magic);

    file.used = sizeof *header;
    return true;
}

static bool create_logs(const struct settings *settings)
{
    char path[PATH_MAX];
    uint64_t id = draw_id();

    int folder = folder_open(settings->folder, path);
    clock_name_markers(id, path);
    if (folder < 0)
        return false;

    if (!settings->folder)
        prune_folder(folder, settings->max_total_size);

    now = clock_now();
    bool created = create_side_log(folder, id, settings->max_size);
    if (created)
        dump_open(folder, header, settings->max_size);
    if (created && settings->recording)
        spool_open(folder, id, settings->max_size);

    close(folder);
    return created;
}

static void log_engine(const struct log_engine *engine)
{
    struct span engine_name = span_of(engine->name);
    struct span version = span_of(engine->version);
    struct span path = span_of(dump_path());

    struct side_engine *record =
        log_begin(SIDE_ENGINE, sizeof *record, engine_name.size + version.size + path.size);
    if (!record)
        return;

    record->bytecode_header_size = engine->bytecode_header_size;
    record->logs_code_late = engine->logs_code_late;
    log_copy_blob(&record->name, engine_name);
    log_copy_blob(&record->version, version);
    log_copy_blob(&record->dump_path, path);
    log_commit();
}

/* The child of a fork has none of the mappings, and its descriptors close when it calls exec. */
static void disown_logs(void)
{
    running = false;
}

bool log_open(const struct settings *settings, const struct log_engine *engine)
{
    if (pthread_atfork(NULL, NULL, disown_logs) != 0)
        return false;

    if (!create_logs(settings)) {
        /* The program's output must not change. With a marker, a report can name the folder. */
        uint64_t times[CLOCK_MARKER_TRIES];
        clock_plant_markers(times);
        return false;
    }

    pthread_mutex_lock(&lock);
    running = true;

    log_engine(engine);
    log_plant_marker();
    if (settings->bad_size)
        log_note("%s was ignored, because it is not a size such as 500M.", settings->bad_size);

    pthread_mutex_unlock(&lock);
    return running;
}

__attribute__((destructor)) static void trim_logs(void)
{
    if (!running)
        return;

    /* A signal handler may call exit() on the thread that holds the lock. */
    struct timespec deadline;
    clock_gettime(CLOCK_MONOTONIC, &deadline);
    deadline.tv_sec += EXIT_WAIT_SECONDS;
    if (pthread_mutex_clocklock(&lock, CLOCK_MONOTONIC, &deadline) != 0)
        return;

    log_file_trim(&file);
    dump_trim();
    pthread_mutex_unlock(&lock);
}
