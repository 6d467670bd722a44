/*
 * One thread in the format of Chrome's DevTools.
 *
 * Viewers take a sample to last until the next, or else multiply hit counts by the mean interval.
 * Both come out right only if idle time is filled with (idle) samples at the sampling rate.
 */
#include "base/hash.h"
#include "base/json.h"
#include "output/format.h"
#include "profile/call_tree.h"
#include "profile/verdict.h"

#define DEFAULT_INTERVAL_NS 1000000

/* A longer gap is filled more thinly, so that a damaged timestamp cannot fill the disk. */
#define MAX_IDLE_SAMPLES 20000000

/* Items of the tree that are no function of the profile. Viewers know them by name. */
enum special_item {
    ITEM_ROOT = INT32_MAX - 4,
    ITEM_PROGRAM,
    ITEM_COLLECTOR,
    ITEM_IDLE,
};

/* Evenly spaced samples of one node, so that idle time takes no memory however long it is. */
struct ticks {
    uint64_t start_ns;
    uint64_t step_ns;
    uint32_t count;
    uint32_t node;
};

struct line_ticks {
    int32_t line;
    uint32_t count;
};

struct writer {
    const struct profile *profile;
    struct call_tree *tree;
    bool native;
    uint64_t interval_ns;
    uint64_t idle_interval_ns;
    GArray *ticks;           /* of struct ticks */
    GHashTable *lines;       /* node to GArray of struct line_ticks */
    GHashTable *script_ids;  /* url to its number */
    GHashTable *call_frames; /* item to its JSON */
    struct json json;
};

static uint32_t special_node(struct writer *writer, enum special_item item)
{
    return trie_child(&writer->tree->nodes, TRIE_ROOT, item);
}

static void add_tick(struct writer *writer, uint64_t time, uint32_t node)
{
    g_array_append_vals(writer->ticks, &(struct ticks){time, 0, 1, node}, 1);
}

static void count_line(struct writer *writer, uint32_t node, int32_t line)
{
    GArray *lines = g_hash_table_lookup(writer->lines, number_key(node));

    if (!lines) {
        lines = g_array_new(FALSE, FALSE, sizeof(struct line_ticks));
        g_hash_table_insert(writer->lines, number_key(node), lines);
    }

    guint i = 0;
    while (i < lines->len && g_array_index(lines, struct line_ticks, i).line != line)
        i++;
    if (i == lines->len)
        g_array_append_vals(lines, &(struct line_ticks){line, 0}, 1);
    g_array_index(lines, struct line_ticks, i).count++;
}

static uint32_t node_of_sample(struct writer *writer, const struct sample *sample)
{
    struct verdict verdict = verdict_of_stack(writer->profile, sample->stack);

    if (verdict.state == STATE_GC && !writer->native)
        return special_node(writer, ITEM_COLLECTOR);

    uint32_t node = call_tree_node(writer->tree, sample->stack);
    if (node == TRIE_ROOT)
        return special_node(writer, ITEM_PROGRAM);

    if (verdict.charged_frame != NO_FRAME &&
        node == call_tree_node(writer->tree, verdict.charged_stack)) {
        const struct frame *frame = profile_frame(writer->profile, verdict.charged_frame);

        if (frame->position.line &&
            frame->url == profile_function(writer->profile, frame->function)->url)
            count_line(writer, node, frame->position.line);
    }
    return node;
}

/* Fills the time from `start` with idle samples, as evenly as the interval allows. */
static void fill_idle(struct writer *writer, uint64_t start, uint64_t duration)
{
    uint64_t count = MAX((duration + writer->idle_interval_ns / 2) / writer->idle_interval_ns, 1);
    struct ticks ticks = {start, duration / count, count, special_node(writer, ITEM_IDLE)};

    g_array_append_val(writer->ticks, ticks);
}

/* A sample stands for the CPU time since the one before. Short idle times are saved up. */
static void collect_ticks(struct writer *writer, const struct thread *thread)
{
    uint64_t interval = writer->interval_ns;
    uint64_t first = thread_sample(thread, 0)->time;
    uint64_t last = MAX(thread_sample(thread, thread->samples->len - 1)->time, first);
    uint64_t previous = first - MIN(first, interval);
    uint64_t now = previous;
    uint64_t saved_idle = 0;

    writer->idle_interval_ns = MAX(interval, (last - first) / MAX_IDLE_SAMPLES);

    for (guint i = 0; i < thread->samples->len; i++) {
        const struct sample *sample = thread_sample(thread, i);

        /* Where the recording has no timestamps, the samples follow each other. */
        uint64_t elapsed = last ? CLAMP(sample->time, previous, last) - previous : interval;
        uint64_t idle = i ? MIN(sample->idle_us * NANOSECONDS_PER_MICROSECOND, elapsed) : 0;

        /* Idle time is stored in 32 bits. */
        if (i && sample->idle_us == UINT32_MAX)
            idle = elapsed - MIN(elapsed, interval);

        saved_idle += idle;
        if (saved_idle >= interval) {
            fill_idle(writer, now, saved_idle);
            now += saved_idle;
            saved_idle = 0;
        }

        add_tick(writer, now, node_of_sample(writer, sample));
        now += elapsed - idle;
        previous += elapsed;
    }

    /* Viewers disagree on how long the last sample lasts. */
    add_tick(writer, now, special_node(writer, ITEM_IDLE));
}

static void write_script(struct json *json, const struct writer *writer,
                         const struct function *function)
{
    const char *url = function->kind == FUNCTION_JS ? function->url : "";
    gpointer key = *url ? (gpointer)url : number_key(function->script_key);
    guint id = GPOINTER_TO_UINT(g_hash_table_lookup(writer->script_ids, key));

    if (!id && function->kind == FUNCTION_JS) {
        id = g_hash_table_size(writer->script_ids) + 1;
        g_hash_table_insert(writer->script_ids, key, number_key(id));
    }

    g_autofree char *id_text = g_strdup_printf("%u", function->kind == FUNCTION_JS ? id : 0);
    g_autofree char *file_url = url[0] == '/' ? g_filename_to_uri(url, NULL, NULL) : NULL;

    json_string(json, "scriptId", id_text);
    json_string(json, "url", file_url ? file_url : url);
}

static void write_call_frame(struct json *json, const void *context, uint32_t item)
{
    static const char *const special_names[] = {"(root)", "(program)", "(garbage collector)",
                                                "(idle)"};
    struct function special = {.kind = FUNCTION_LABEL};
    const struct function *function = &special;
    const struct writer *writer = context;

    if (item >= ITEM_ROOT)
        special.name = special_names[item - ITEM_ROOT];
    else
        function = profile_function(writer->profile, item);

    json_open_object(json, NULL);
    json_string(json, "functionName", function->name);
    write_script(json, writer, function);
    json_integer(json, "lineNumber", function->position.line - 1);
    json_integer(json, "columnNumber", function->position.column - 1);
    json_close_object(json);
}

static const char *call_frame_text(const struct writer *writer, uint32_t item)
{
    char *text = g_hash_table_lookup(writer->call_frames, number_key(item));

    if (!text) {
        text = json_to_text(write_call_frame, writer, item);
        g_hash_table_insert(writer->call_frames, number_key(item), text);
    }
    return text;
}

static void write_line_ticks(struct json *json, const GArray *lines)
{
    json_open_array(json, "positionTicks");
    for (guint i = 0; i < lines->len; i++) {
        json_open_object(json, NULL);
        json_integer(json, "line", g_array_index(lines, struct line_ticks, i).line);
        json_integer(json, "ticks", g_array_index(lines, struct line_ticks, i).count);
        json_close_object(json);
    }
    json_close_array(json);
}

/* Ids count from 1, and a parent comes before its children: Firefox's importer needs both. */
static void write_nodes(struct writer *writer)
{
    const struct trie *trie = &writer->tree->nodes;
    struct json *json = &writer->json;
    g_autofree uint32_t *hits = g_new0(uint32_t, trie->count);
    g_autofree struct trie_links *links = trie_link(trie);

    for (guint i = 0; i < writer->ticks->len; i++) {
        const struct ticks *ticks = &g_array_index(writer->ticks, struct ticks, i);

        hits[ticks->node] += ticks->count;
    }

    json_open_array(json, "nodes");
    for (uint32_t node = 0; node < trie->count; node++) {
        const GArray *lines =
            hits[node] ? g_hash_table_lookup(writer->lines, number_key(node)) : NULL;
        uint32_t item = node == TRIE_ROOT ? ITEM_ROOT : trie->nodes[node].item;

        json_open_object(json, NULL);
        json_integer(json, "id", node + 1);
        json_verbatim(json, "callFrame", call_frame_text(writer, item));
        json_integer(json, "hitCount", hits[node]);

        json_open_array(json, "children");
        for (uint32_t child = links[node].first_child; child; child = links[child].next_sibling)
            json_integer(json, NULL, child + 1);
        json_close_array(json);

        if (lines)
            write_line_ticks(json, lines);
        json_close_object(json);
    }
    json_close_array(json);
}

static int64_t tick_time_us(const struct ticks *ticks, uint32_t index)
{
    return (int64_t)((ticks->start_ns + index * ticks->step_ns) / NANOSECONDS_PER_MICROSECOND);
}

static void write_ticks(struct writer *writer)
{
    const struct ticks *first = (const struct ticks *)writer->ticks->data;
    const struct ticks *end = first + writer->ticks->len;
    struct json *json = &writer->json;
    int64_t previous = tick_time_us(first, 0);

    json_integer(json, "startTime", previous);
    json_integer(json, "endTime", tick_time_us(end - 1, 0));

    json_open_array(json, "samples");
    for (const struct ticks *ticks = first; ticks < end; ticks++) {
        for (uint32_t i = 0; i < ticks->count; i++)
            json_integer(json, NULL, ticks->node + 1);
    }
    json_close_array(json);

    json_open_array(json, "timeDeltas");
    for (const struct ticks *ticks = first; ticks < end; ticks++) {
        for (uint32_t i = 0; i < ticks->count; i++) {
            int64_t time = MAX(tick_time_us(ticks, i), previous);

            json_integer(json, NULL, time - previous);
            previous = time;
        }
    }
    json_close_array(json);
}

void write_cpuprofile(const struct profile *profile, const struct output_options *options,
                      FILE *out)
{
    struct writer writer = {
        .profile = profile,
        .tree = call_tree_new(profile, options->native ? TREE_ALL_FRAMES : TREE_JS_FRAMES),
        .native = options->native,
        .interval_ns = CLAMP(profile->interval_ns ? profile->interval_ns : DEFAULT_INTERVAL_NS,
                             NANOSECONDS_PER_MICROSECOND, UINT32_MAX),
        .ticks = g_array_new(FALSE, FALSE, sizeof(struct ticks)),
        .lines = number_table_new((GDestroyNotify)g_array_unref),
        .script_ids = number_table_new(NULL),
        .call_frames = number_table_new(g_free),
        .json = {.out = out},
    };

    collect_ticks(&writer, options->thread);

    json_open_object(&writer.json, NULL);
    write_nodes(&writer);
    write_ticks(&writer);
    json_close_object(&writer.json);

    g_hash_table_unref(writer.call_frames);
    g_hash_table_unref(writer.script_ids);
    g_hash_table_unref(writer.lines);
    g_array_unref(writer.ticks);
    call_tree_free(writer.tree);
}
