/* A gzipped Profile message, as github.com/google/pprof defines it in proto/profile.proto. */
#include "base/hash.h"
#include "base/text.h"
#include "output/export_names.h"
#include "output/format.h"
#include "output/protobuf.h"
#include "profile/call_tree.h"
#include "profile/summary.h"

#define ZLIB_CONST
#include <zlib.h>

#define GZIP_WINDOW_BITS (MAX_WBITS + 16)
#define ZLIB_MEMORY_LEVEL 8
#define BLOCK_SIZE (1 << 16)
#define ONLY_MAPPING 1

/* Field numbers. */
enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE,
    PROFILE_MAPPING,
    PROFILE_LOCATION,
    PROFILE_FUNCTION,
    PROFILE_STRING,
    PROFILE_DURATION = 10,
    PROFILE_PERIOD_TYPE,
    PROFILE_PERIOD
};
enum {
    VALUE_TYPE = 1,
    VALUE_UNIT
};
enum {
    SAMPLE_LOCATIONS = 1,
    SAMPLE_VALUES,
    SAMPLE_LABEL
};
enum {
    LABEL_KEY = 1,
    LABEL_TEXT
};
enum {
    MAPPING_ID = 1,
    MAPPING_HAS_FUNCTIONS = 7,
    MAPPING_HAS_INLINE_FRAMES = 10
};
enum {
    LOCATION_ID = 1,
    LOCATION_MAPPING,
    LOCATION_LINE = 4
};
enum {
    LINE_FUNCTION = 1,
    LINE_NUMBER,
    LINE_COLUMN
};
enum {
    FUNCTION_ID = 1,
    FUNCTION_NAME,
    FUNCTION_FILE = 4,
    FUNCTION_START_LINE
};

/* What a node of the tree is as a location: a frame, with the frames that it is inlined into. */
struct node_location {
    uint32_t id;     /* 0 until it is needed */
    uint32_t caller; /* the node above those frames */
};

struct writer {
    const struct profile *profile;
    struct call_tree *tree;
    FILE *out;
    z_stream gzip;

    GString *pending; /* fields of the profile */
    GString *message;
    GString *inner;

    GPtrArray *names;
    GHashTable *strings;   /* interned text to its index */
    GHashTable *functions; /* function and url's index to the function's id */
    struct trie locations; /* of frames, innermost first; a node's number is its id */
    GHashTable *written_locations;
    GArray *node_locations;
    uint32_t *frame_functions; /* the id of each frame's function; 0 until it is needed */
    uint32_t tier_locations[TIER_COUNT];
};

static void compress_pending(struct writer *writer, int flush)
{
    uint8_t block[BLOCK_SIZE];

    writer->gzip.next_in = (const Bytef *)writer->pending->str;
    writer->gzip.avail_in = writer->pending->len;
    do {
        writer->gzip.next_out = block;
        writer->gzip.avail_out = sizeof block;
        deflate(&writer->gzip, flush);
        fwrite(block, 1, sizeof block - writer->gzip.avail_out, writer->out);
    } while (!writer->gzip.avail_out);

    g_string_truncate(writer->pending, 0);
}

/* Fields may come in any order, so each string, function and location is written on first use. */
static uint32_t string_index(struct writer *writer, const char *text)
{
    gpointer key = (gpointer)string_intern(text);
    gpointer index = NULL;

    if (g_hash_table_lookup_extended(writer->strings, key, NULL, &index))
        return GPOINTER_TO_UINT(index);

    protobuf_string(writer->pending, PROFILE_STRING, text);
    g_hash_table_insert(writer->strings, key, number_key(g_hash_table_size(writer->strings)));
    return g_hash_table_size(writer->strings) - 1;
}

static uint32_t function_id(struct writer *writer, const char *name, const char *url, int32_t line)
{
    g_autofree char *path = export_path(url);
    uint32_t name_index = string_index(writer, name);
    uint32_t file_index = string_index(writer, path);
    uint32_t id =
        GPOINTER_TO_UINT(g_hash_table_lookup(writer->functions, pair_key(name_index, file_index)));

    if (id)
        return id;

    g_autoptr(GString) function = g_string_new(NULL);

    id = g_hash_table_size(writer->functions) + 1;
    g_hash_table_insert(writer->functions, pair_key(name_index, file_index), number_key(id));
    protobuf_number(function, FUNCTION_ID, id);
    protobuf_number(function, FUNCTION_NAME, name_index);
    protobuf_number(function, FUNCTION_FILE, file_index);
    protobuf_number(function, FUNCTION_START_LINE, (uint64_t)line);
    protobuf_nest(writer->pending, PROFILE_FUNCTION, function);
    return id;
}

static void add_line(GString *location, uint32_t function, struct source_position position)
{
    g_autoptr(GString) line = g_string_new(NULL);

    protobuf_number(line, LINE_FUNCTION, function);
    protobuf_number(line, LINE_NUMBER, (uint64_t)position.line);
    protobuf_number(line, LINE_COLUMN, (uint64_t)position.column);
    protobuf_nest(location, LOCATION_LINE, line);
}

static void finish_location(struct writer *writer, GString *location, uint32_t id)
{
    protobuf_number(location, LOCATION_ID, id);
    protobuf_number(location, LOCATION_MAPPING, ONLY_MAPPING);
    protobuf_nest(writer->pending, PROFILE_LOCATION, location);
}

static void write_location(struct writer *writer, uint32_t node, struct node_location place)
{
    const struct trie_node *nodes = writer->tree->nodes.nodes;
    g_autoptr(GString) location = g_string_new(NULL);

    for (; node != place.caller; node = nodes[node].parent) {
        const struct frame *frame = profile_frame(writer->profile, nodes[node].item);
        uint32_t *function = &writer->frame_functions[nodes[node].item];

        if (!*function)
            *function =
                function_id(writer, g_ptr_array_index(writer->names, frame->function), frame->url,
                            profile_function(writer->profile, frame->function)->position.line);
        add_line(location, *function, frame->position);
    }
    finish_location(writer, location, place.id);
}

static struct node_location location_of(struct writer *writer, uint32_t node)
{
    const struct trie_node *nodes = writer->tree->nodes.nodes;
    struct node_location *place =
        &g_array_index(writer->node_locations, struct node_location, node);

    if (place->id)
        return *place;

    bool is_inlined = true;
    for (place->caller = node; is_inlined && place->caller != TRIE_ROOT;
         place->caller = nodes[place->caller].parent) {
        uint32_t frame = nodes[place->caller].item;

        place->id = trie_child(&writer->locations, place->id, frame);
        is_inlined = profile_frame(writer->profile, frame)->inlined_into != NO_FUNCTION;
    }

    if (g_hash_table_add(writer->written_locations, number_key(place->id)))
        write_location(writer, node, *place);
    return *place;
}

/* A sample without a frame to show gets one that is named after its tier. */
static uint32_t location_of_tier(struct writer *writer, enum tier tier)
{
    if (!writer->tier_locations[tier]) {
        g_autoptr(GString) location = g_string_new(NULL);
        g_autofree char *name = g_strdup_printf("(%s)", tier_name(tier));

        writer->tier_locations[tier] = trie_child(&writer->locations, TRIE_ROOT, NO_FRAME - tier);
        add_line(location, function_id(writer, name, "", 0), (struct source_position){0});
        finish_location(writer, location, writer->tier_locations[tier]);
    }
    return writer->tier_locations[tier];
}

static void add_label(struct writer *writer, GString *sample, const char *key, const char *text)
{
    protobuf_number(writer->inner, LABEL_KEY, string_index(writer, key));
    protobuf_number(writer->inner, LABEL_TEXT, string_index(writer, text));
    protobuf_nest(sample, SAMPLE_LABEL, writer->inner);
}

/* Samples of one thread with one stack and tier. */
struct sample_group {
    uint32_t node;
    enum tier tier;
    struct amount amount;
};

static GArray *group_samples(struct writer *writer, const struct thread *thread)
{
    g_autoptr(GHashTable) numbers = number_table_new(NULL);
    GArray *groups = g_array_new(FALSE, FALSE, sizeof(struct sample_group));

    for (guint i = 0; i < thread->samples->len; i++) {
        const struct sample *sample = thread_sample(thread, i);
        struct sample_group group = {
            .node = call_tree_node(writer->tree, sample->stack),
            .tier = verdict_of_stack(writer->profile, sample->stack).tier,
        };
        guint number =
            GPOINTER_TO_UINT(g_hash_table_lookup(numbers, pair_key(group.node, group.tier)));

        if (!number) {
            number = g_array_append_val(groups, group)->len;
            g_hash_table_insert(numbers, pair_key(group.node, group.tier), number_key(number));
        }
        amount_add(&g_array_index(groups, struct sample_group, number - 1).amount,
                   (struct amount){1, sample->weight});
    }

    g_array_set_size(writer->node_locations, writer->tree->nodes.count);
    return groups;
}

static void write_sample(struct writer *writer, const struct sample_group *group,
                         const GString *thread_labels)
{
    if (group->node == TRIE_ROOT)
        protobuf_varint(writer->inner, location_of_tier(writer, group->tier));

    for (uint32_t node = group->node; node != TRIE_ROOT;) {
        struct node_location place = location_of(writer, node);

        protobuf_varint(writer->inner, place.id);
        node = place.caller;
    }
    protobuf_nest(writer->message, SAMPLE_LOCATIONS, writer->inner);

    protobuf_varint(writer->inner, group->amount.samples);
    protobuf_varint(writer->inner, group->amount.weight);
    protobuf_nest(writer->message, SAMPLE_VALUES, writer->inner);

    add_label(writer, writer->message, "tier", tier_name(group->tier));
    g_string_append_len(writer->message, thread_labels->str, (gssize)thread_labels->len);
    protobuf_nest(writer->pending, PROFILE_SAMPLE, writer->message);
}

static void write_thread(struct writer *writer, const struct thread *thread)
{
    g_autoptr(GArray) groups = group_samples(writer, thread);
    g_autoptr(GString) labels = g_string_new(NULL);
    g_autofree char *pid = g_strdup_printf("%d", (int32_t)thread->pid);
    g_autofree char *tid = g_strdup_printf("%d", (int32_t)thread->tid);
    g_autofree char *name = text_printable(thread->name);

    add_label(writer, labels, "pid", pid);
    add_label(writer, labels, "tid", tid);
    add_label(writer, labels, "thread", *name ? name : tid);

    for (guint i = 0; i < groups->len; i++) {
        write_sample(writer, &g_array_index(groups, struct sample_group, i), labels);
        if (writer->pending->len >= BLOCK_SIZE)
            compress_pending(writer, Z_NO_FLUSH);
    }
}

static void write_value_type(struct writer *writer, unsigned field, const char *type,
                             const char *unit)
{
    protobuf_number(writer->message, VALUE_TYPE, string_index(writer, type));
    protobuf_number(writer->message, VALUE_UNIT, string_index(writer, unit));
    protobuf_nest(writer->pending, field, writer->message);
}

static uint64_t duration_of(const struct profile *profile)
{
    uint64_t first = UINT64_MAX;
    uint64_t last = 0;

    for (guint i = 0; i < profile->threads->len; i++) {
        const struct thread *thread = g_ptr_array_index(profile->threads, i);

        if (thread->samples->len) {
            first = MIN(first, thread_sample(thread, 0)->time);
            last = MAX(last, thread_sample(thread, thread->samples->len - 1)->time);
        }
    }
    return last - MIN(first, last);
}

static void write_heading(struct writer *writer)
{
    const struct profile *profile = writer->profile;
    const char *type = profile->weight_is_time ? "cpu" : profile->event;
    const char *unit = profile->weight_is_time ? "nanoseconds" : "count";

    string_index(writer, ""); /* which must be the first */
    write_value_type(writer, PROFILE_SAMPLE_TYPE, "samples", "count");
    write_value_type(writer, PROFILE_SAMPLE_TYPE, type, unit);
    write_value_type(writer, PROFILE_PERIOD_TYPE, type, unit);
    protobuf_number(writer->pending, PROFILE_PERIOD,
                    profile->weight_is_time ? profile->interval_ns : 1);
    protobuf_number(writer->pending, PROFILE_DURATION, duration_of(profile));

    /* This says that the names are complete, so that no tool looks for binaries. */
    protobuf_number(writer->message, MAPPING_ID, ONLY_MAPPING);
    for (unsigned field = MAPPING_HAS_FUNCTIONS; field <= MAPPING_HAS_INLINE_FRAMES; field++)
        protobuf_number(writer->message, field, true);
    protobuf_nest(writer->pending, PROFILE_MAPPING, writer->message);
}

void write_pprof(const struct profile *profile, const struct output_options *options, FILE *out)
{
    g_autoptr(GString) pending = g_string_new(NULL);
    g_autoptr(GString) message = g_string_new(NULL);
    g_autoptr(GString) inner = g_string_new(NULL);
    g_autoptr(GPtrArray) names = export_names(profile);
    g_autoptr(GHashTable) strings = number_table_new(NULL);
    g_autoptr(GHashTable) functions = number_table_new(NULL);
    g_autoptr(GHashTable) written_locations = number_table_new(NULL);
    g_autoptr(GArray) node_locations = g_array_new(FALSE, TRUE, sizeof(struct node_location));
    g_autofree uint32_t *frame_functions = g_new0(uint32_t, profile->frames->len);
    struct writer writer = {
        .profile = profile,
        .tree = call_tree_new_of_frames(profile,
                                        options->native ? TREE_ALL_FRAMES : TREE_CHARGED_FRAMES),
        .out = out,
        .pending = pending,
        .message = message,
        .inner = inner,
        .names = names,
        .strings = strings,
        .functions = functions,
        .written_locations = written_locations,
        .node_locations = node_locations,
        .frame_functions = frame_functions,
    };

    trie_init(&writer.locations);
    if (deflateInit2(&writer.gzip, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW_BITS, ZLIB_MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        g_error("out of memory");

    write_heading(&writer);
    for (guint i = 0; i < profile->threads->len; i++)
        write_thread(&writer, g_ptr_array_index(profile->threads, i));
    compress_pending(&writer, Z_FINISH);

    deflateEnd(&writer.gzip);
    trie_clear(&writer.locations);
    call_tree_free(writer.tree);
}
