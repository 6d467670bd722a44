#include "cmd/destination.h"

#include "cmd/command.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#define OUTPUT_BUFFER_SIZE (1 << 16)

bool check_output_spares_input(const char *output, const char *input, GError **error)
{
    struct stat output_status;
    struct stat input_status;

    if (output && stat(output, &output_status) == 0 && stat(input, &input_status) == 0 &&
        output_status.st_dev == input_status.st_dev && output_status.st_ino == input_status.st_ino)
        return fail(error, "-o %s would overwrite the recording: choose another name", output);
    return true;
}

static bool write_file(const char *path, const struct format *format, const struct profile *profile,
                       struct output_options options, GError **error)
{
    static char buffer[OUTPUT_BUFFER_SIZE];
    bool is_stdout = !path || strcmp(path, "-") == 0;
    const char *name = is_stdout ? "standard output" : path;
    FILE *out = is_stdout ? stdout : fopen(path, "we");

    if (!out)
        return fail(error, "cannot write %s: %s", name, g_strerror(errno));

    if (format->is_binary && is_stdout && isatty(fileno(out)))
        return fail(error, "%s is a binary format: name a file with -o", format->name);

    setvbuf(out, buffer, _IOFBF, sizeof buffer);
    options.width = output_width(out);
    format->write(profile, &options, out);

    bool failed = ferror(out);
    failed |= (is_stdout ? fflush(out) : fclose(out)) != 0;
    return !failed || fail(error, "cannot write %s: %s", name, g_strerror(errno));
}

static bool write_each_thread(const char *folder, const GPtrArray *threads,
                              const struct format *format, const struct profile *profile,
                              struct output_options options, GError **error)
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    if (g_mkdir_with_parents(folder, 0777) != 0)
        return fail(error, "cannot create %s: %s", folder, g_strerror(errno));

    for (guint i = 0; i < threads->len; i++) {
        options.thread = g_ptr_array_index(threads, i);

        /* Ids are reused in a long recording. */
        g_autofree char *ids = g_strdup_printf("%u-%u", options.thread->pid, options.thread->tid);
        g_autofree char *name = g_hash_table_add(names, g_strdup(ids))
                                    ? g_strconcat(ids, format->extension, NULL)
                                    : g_strdup_printf("%s-%u%s", ids, i, format->extension);
        g_autofree char *path = g_build_filename(folder, name, NULL);

        if (!write_file(path, format, profile, options, error))
            return false;
    }

    say("wrote %u file%s to %s", threads->len, threads->len == 1 ? "" : "s", folder);
    return true;
}

static void say_what_was_left_out(const struct profile *profile, const GPtrArray *threads)
{
    const struct thread *written = g_ptr_array_index(threads, 0);
    guint other_threads = 0;
    guint other_samples = 0;

    for (guint i = 0; i < profile->threads->len; i++) {
        const struct thread *thread = g_ptr_array_index(profile->threads, i);

        other_threads += thread != written && thread->samples->len;
        other_samples += thread != written ? thread->samples->len : 0;
    }

    if (other_threads)
        say("wrote thread %u (%u samples) and left out %u other thread%s (%u samples), %u of them "
            "with JavaScript. --tid chooses a thread, and -o FOLDER/ writes each JavaScript thread",
            written->tid, written->samples->len, other_threads, other_threads == 1 ? "" : "s",
            other_samples, thread_runs_javascript(profile, written) ? threads->len - 1 : 0);
}

bool write_profile_to(const char *path, const struct format *format, const struct profile *profile,
                      struct output_options options, GError **error)
{
    if (!format->holds_one_thread)
        return write_file(path, format, profile, options, error);

    g_autoptr(GPtrArray) threads = profile_javascript_threads(profile);
    if (!threads->len)
        return fail(error, "there are no samples to write as a %s", format->name);
    if (path && (g_str_has_suffix(path, "/") || g_file_test(path, G_FILE_TEST_IS_DIR)))
        return write_each_thread(path, threads, format, profile, options, error);

    options.thread = g_ptr_array_index(threads, 0);
    if (!write_file(path, format, profile, options, error))
        return false;

    say_what_was_left_out(profile, threads);
    return true;
}
