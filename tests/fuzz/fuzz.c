/* libFuzzer's entry points, and the functions that the linker puts in place of libc's (--wrap). */
#include "fuzz.h"

#include <fcntl.h>
#include <glob.h>
#include <sanitizer/allocator_interface.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Larger files are the valid ones that go with an input, and copying them would only cost time. */
#define LARGEST_COPIED_FILE (256 << 10)

#define MAX_EXTREMES 3    /* in one mutation */
#define EXTREMES_ONE_IN 3 /* mutations */

static const char *files_folder;
static const char *seed_folder;
static char *input_path;
static int input_fd;
static FILE *sink;
static bool is_running;

void fuzz_add_seed(struct bytes seed)
{
    g_autofree char *name = g_compute_checksum_for_data(G_CHECKSUM_SHA1, seed.data, seed.size);
    g_autofree char *path = g_build_filename(seed_folder, name, NULL);

    g_assert_true(g_file_set_contents_full(path, (const char *)seed.data, (gssize)seed.size,
                                           G_FILE_SET_CONTENTS_NONE, 0600, NULL));
}

void fuzz_visit_files(const char *pattern, fuzz_file_visitor visit)
{
    g_autofree char *whole_pattern = g_build_filename(files_folder, pattern, NULL);
    glob_t found;

    if (glob(whole_pattern, 0, NULL, &found) != 0)
        g_error("no file matches %s", whole_pattern);

    for (size_t i = 0; i < found.gl_pathc; i++) {
        g_autofree char *content = NULL;
        size_t size = 0;

        g_assert_true(g_file_get_contents(found.gl_pathv[i], &content, &size, NULL));
        visit(found.gl_pathv[i], (struct bytes){(const uint8_t *)content, size});
    }
    globfree(&found);
}

const char *fuzz_file(struct bytes content)
{
    g_assert_true(pwrite(input_fd, content.data, content.size, 0) == (ssize_t)content.size);
    g_assert_true(ftruncate(input_fd, (off_t)content.size) == 0);
    return input_path;
}

FILE *fuzz_sink(void)
{
    return sink;
}

static char *confine(const char *path)
{
    if (!is_running || strcmp(path, input_path) == 0)
        return g_strdup(path);

    g_autofree char *name = g_path_get_basename(path);
    return g_build_filename(files_folder, name, NULL);
}

/* Sizes, counts and times are aligned words, and go wrong at the ends of their ranges. */
static void plant_extremes(uint8_t *data, size_t size, GRand *random)
{
    for (int left = g_rand_int_range(random, 1, MAX_EXTREMES + 1); left > 0; left--) {
        size_t width = g_rand_boolean(random) ? sizeof(uint32_t) : sizeof(uint64_t);
        uint64_t sign_bit = UINT64_C(1) << (width * CHAR_BIT - 1);
        uint64_t value = (g_rand_boolean(random) ? sign_bit : 0) + g_rand_int_range(random, -2, 2);

        memcpy(data + g_rand_int(random) % (size / width) * width, &value, width);
    }
}

/* NOLINTBEGIN(*-reserved-identifier, cert-dcl*, *-identifier-naming): the names are not ours. */
int __real_open(const char *path, int flags, mode_t mode);
FILE *__real_fopen(const char *path, const char *mode);
int __real_stat(const char *path, struct stat *status);
gboolean __real_g_file_get_contents(const char *path, char **content, gsize *size, GError **error);
int __real_access(const char *path, int mode);
void *__real_mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset);
int __real_munmap(void *address, size_t size);

int __wrap_open(const char *path, int flags, mode_t mode)
{
    g_autofree char *confined = confine(path);

    return __real_open(confined, flags, mode);
}

FILE *__wrap_fopen(const char *path, const char *mode)
{
    g_autofree char *confined = confine(path);

    return __real_fopen(confined, mode);
}

int __wrap_stat(const char *path, struct stat *status)
{
    g_autofree char *confined = confine(path);

    return __real_stat(confined, status);
}

gboolean __wrap_g_file_get_contents(const char *path, char **content, gsize *size, GError **error)
{
    g_autofree char *confined = confine(path);

    return __real_g_file_get_contents(confined, content, size, error);
}

int __wrap_access(const char *path, int mode)
{
    g_autofree char *confined = confine(path);

    return __real_access(confined, mode);
}

/* ASan sees a read past the end of a heap block, and not one past the end of a mapped file. */
void *__wrap_mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
    if (!is_running || protection != PROT_READ || fd < 0 || size > LARGEST_COPIED_FILE)
        return __real_mmap(address, size, protection, flags, fd, offset);

    void *copy = g_malloc0(size);

    g_assert_true(pread(fd, copy, size, offset) >= 0);
    return copy;
}

int __wrap_munmap(void *address, size_t size)
{
    if (!__sanitizer_get_ownership(address))
        return __real_munmap(address, size);

    g_free(address);
    return 0;
}

int LLVMFuzzerInitialize(const int *argc G_GNUC_UNUSED, char ***argv G_GNUC_UNUSED)
{
    files_folder = g_getenv("PERFJS_FUZZ_FILES");
    seed_folder = g_getenv("PERFJS_FUZZ_SEEDS");
    if (!files_folder)
        g_error("PERFJS_FUZZ_FILES must name the folder of recordings that scripts/fuzz made");

    input_fd = memfd_create("input", MFD_CLOEXEC);
    input_path = g_strdup_printf("/proc/self/fd/%d", input_fd);
    sink = fopen("/dev/null", "we");
    g_assert_true(input_fd >= 0 && sink);

    /* GLib only prints when its functions are misused. */
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);

    if (seed_folder)
        fuzz_seed();
    return 0;
}

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    if (seed % EXTREMES_ONE_IN || size < sizeof(uint64_t))
        return LLVMFuzzerMutate(data, size, max_size);

    g_autoptr(GRand) random = g_rand_new_with_seed(seed);

    plant_extremes(data, size, random);
    return size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    is_running = true;
    fuzz_run((struct bytes){data, size});
    is_running = false;
    return 0;
}
/* NOLINTEND(*-reserved-identifier, cert-dcl*, *-identifier-naming) */
