#include "profile/log_summary.h"

#include "base/text.h"
#include "code/side_log.h"
#include "engines/engine.h"

static void count_code(struct log_summary *summary, struct code *code)
{
    const struct code_info *info = code_info(code);

    if (info->role != ROLE_FUNCTION && info->tier != TIER_REGEXP)
        return;

    summary->compilations[info->tier]++;
    summary->code_bytes[info->tier] += code->size;
}

static void count_collection(struct collection_sum *sum, uint64_t duration)
{
    sum->count++;
    sum->total_ns += duration;
    sum->longest_ns = MAX(sum->longest_ns, duration);
}

bool log_summary_read(const char *path, struct log_summary *summary, struct warnings *warnings,
                      GError **error)
{
    struct side_log *log = side_log_open(path, false, warnings, error);

    if (!log)
        return false;

    const struct side_log_header *header = side_log_header(log);
    struct feed *feed = side_log_feed(log);
    struct change change;

    *summary = (struct log_summary){.pid = header->pid};
    while (feed->next(feed, &change)) {
        summary->duration_ns = MAX(change.time, header->time) - header->time;

        if (change.type == CHANGE_ADD)
            count_code(summary, change.add.code);
        else if (change.type == CHANGE_ISOLATE)
            summary->isolates++;
        else if (change.type == CHANGE_COLLECTION)
            count_collection(change.collection.is_major ? &summary->major : &summary->minor,
                             change.time - change.collection.start_time);
    }

    const struct runtime *runtime = side_log_runtime(log);
    g_autofree char *engine = g_strdup_printf("%s %s", runtime->name, runtime->version);

    summary->engine = string_intern(engine);
    feed_free(feed);
    return true;
}
