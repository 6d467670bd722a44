/* The whole summary as JSON. docs/reports.md lists the fields. */
#include "output/format.h"
#include "output/json_parts.h"
#include "profile/call_sites.h"
#include "profile/deopts.h"
#include "profile/findings.h"

#define JSON_REPORT_VERSION 1

static int64_t microseconds(uint64_t ns)
{
    return (int64_t)((ns + NANOSECONDS_PER_MICROSECOND / 2) / NANOSECONDS_PER_MICROSECOND);
}

static void write_tiers(struct json *json, const struct amount *tiers)
{
    json_open_object(json, "tiers");
    for (enum tier tier = 0; tier < TIER_COUNT; tier++) {
        if (tiers[tier].samples)
            json_integer(json, tier_name(tier), (int64_t)tiers[tier].samples);
    }
    json_close_object(json);
}

static void write_overview(struct json *json, const struct profile *profile,
                           const struct summary *summary)
{
    json_integer(json, "version", JSON_REPORT_VERSION);
    json_open_array(json, "events");
    for (guint i = 0; i < profile->events->len; i++) {
        const struct event_count *event = &g_array_index(profile->events, struct event_count, i);

        json_open_object(json, NULL);
        json_string(json, "name", event->name);
        json_integer(json, "samples", (int64_t)event->samples);
        json_close_object(json);
    }
    json_close_array(json);

    json_string(json, "event", profile->event);
    json_integer(json, "samples", (int64_t)summary->all.samples);
    json_integer(json, "weight", (int64_t)summary->all.weight);
    json_integer_if(json, "intervalUs", microseconds(profile->interval_ns),
                    profile->interval_ns > 0);
    json_string(json, "sampler", profile->is_from_timers ? "timer" : "kernel");
    json_string(json, "engine", profile->engine);
    write_tiers(json, summary->tiers);

    json_open_object(json, "states");
    for (enum vm_state state = 0; state < STATE_COUNT; state++)
        json_integer(json, vm_state_name(state), (int64_t)summary->states[state].samples);
    json_close_object(json);
}

static void write_quality(struct json *json, const struct profile *profile,
                          const struct summary *summary)
{
    json_open_object(json, "quality");
    json_integer(json, "lost", (int64_t)profile->lost);
    json_integer(json, "throttled", (int64_t)profile->throttled);
    json_integer(json, "unresolved", (int64_t)summary->unresolved);
    json_integer(json, "truncated", (int64_t)summary->truncated);
    json_integer(json, "callerLost", (int64_t)summary->caller_lost);
    json_close_object(json);
    write_json_warnings(json, profile);
}

static void write_amounts(struct json *json, const struct function_row *row)
{
    json_integer(json, "self", (int64_t)row->self.samples);
    json_integer(json, "total", (int64_t)row->total.samples);
    json_integer(json, "selfWeight", (int64_t)row->self.weight);
    json_integer(json, "totalWeight", (int64_t)row->total.weight);
}

static void write_functions(struct json *json, const GArray *rows)
{
    json_open_array(json, "functions");
    for (guint i = 0; i < rows->len; i++) {
        const struct function_row *row = &g_array_index(rows, struct function_row, i);

        json_open_object(json, NULL);
        json_string(json, "name", function_name(row->function));
        write_json_position(json, row->function->url, row->function->position);
        write_amounts(json, row);
        write_tiers(json, row->tiers);
        json_close_object(json);
    }
    json_close_array(json);
}

static void write_bytecodes(struct json *json, const struct profile *profile, const GArray *rows)
{
    json_open_array(json, "bytecodes");
    for (guint i = 0; i < rows->len; i++) {
        const struct bytecode_row *row = &g_array_index(rows, struct bytecode_row, i);
        const struct frame *frame = row->frame;

        json_open_object(json, NULL);
        json_string(json, "function", function_name(row->function));
        write_json_position(json, frame->url, frame->position);
        json_string(json, "tier", tier_name(frame->tier));
        write_json_bytecode(json, frame);
        json_string(json, "remark", frame->offset == NO_BYTECODE ? frame->opcode : NULL);
        json_string(json, "inlinedInto", frame_inlined_into(profile, frame));
        json_integer(json, "samples", (int64_t)row->self.samples);
        json_integer(json, "weight", (int64_t)row->self.weight);
        json_close_object(json);
    }
    json_close_array(json);
}

static void write_native(struct json *json, const GArray *rows)
{
    json_open_array(json, "native");
    for (guint i = 0; i < rows->len; i++) {
        const struct function_row *row = &g_array_index(rows, struct function_row, i);

        json_open_object(json, NULL);
        json_string(json, "name", row->function->name);
        json_string(json, "module", *row->function->url ? row->function->url : NULL);
        json_string(json, "tier", tier_name(function_row_tier(row)));
        write_amounts(json, row);
        json_close_object(json);
    }
    json_close_array(json);
}

static void write_spread(struct json *json, const char *key, const struct spread *spread)
{
    if (!spread->count) {
        json_null(json, key);
        return;
    }

    json_open_object(json, key);
    json_integer(json, "count", (int64_t)spread->count);
    json_integer(json, "min", (int64_t)spread->min);
    json_integer(json, "max", (int64_t)spread->max);
    json_number(json, "average", (double)spread->sum / (double)spread->count);
    json_integer(json, "sum", (int64_t)spread->sum);
    json_close_object(json);
}

static void write_threads(struct json *json, const struct profile *profile,
                          const GPtrArray *threads)
{
    json_open_array(json, "threads");
    for (guint i = 0; i < threads->len; i++) {
        const struct thread *thread = g_ptr_array_index(threads, i);

        json_open_object(json, NULL);
        json_integer(json, "pid", (int32_t)thread->pid);
        json_integer(json, "tid", (int32_t)thread->tid);
        json_string(json, "name", thread->name);
        json_integer_if(json, "contextIndex", thread->context_index, thread->context_index >= 0);
        json_integer(json, "samples", thread->samples->len);
        json_integer(json, "missedSamples", (int64_t)thread->missed_samples);
        write_spread(json, "sampleBias", &thread->sample_bias);
        write_spread(json, "sampleDuration", &thread->sample_duration);
        json_integer_if(json, "runningUs", microseconds(thread->running_ns), profile->has_switches);
        json_integer_if(json, "waitingUs", microseconds(thread->waiting_ns), profile->has_switches);
        json_integer_if(json, "blockedUs", microseconds(thread->blocked_ns), profile->has_switches);
        json_integer_if(json, "idleUs", microseconds(thread_idle_ns(profile, thread)),
                        profile->has_blocks);
        json_close_object(json);
    }
    json_close_array(json);
}

static void open_call_site(struct json *json, const struct call_site_row *row)
{
    json_open_object(json, NULL);
    json_string(json, "function", function_name(row->function));
    write_json_position(json, row->url, row->position);
    json_string(json, "callee", row->callee ? function_name(row->callee) : NULL);
    json_string(json, "calleeUrl", row->callee ? row->callee->url : NULL);
}

static void write_runtime_calls(struct json *json, const struct profile *profile)
{
    g_autoptr(GArray) rows = call_sites_of_runtime_samples(profile, ORDER_BY_SAMPLES);

    json_open_array(json, "runtimeCalls");
    for (guint i = 0; i < rows->len; i++) {
        const struct call_site_row *row = &g_array_index(rows, struct call_site_row, i);

        open_call_site(json, row);
        json_integer(json, "samples", (int64_t)row->amount.samples);
        json_integer(json, "weight", (int64_t)row->amount.weight);
        json_close_object(json);
    }
    json_close_array(json);
}

static void write_off_cpu(struct json *json, const struct profile *profile)
{
    if (!profile->has_blocks) {
        json_null(json, "offCpu");
        return;
    }

    g_autoptr(GArray) rows = call_sites_of_blocks(profile);

    json_open_array(json, "offCpu");
    for (guint i = 0; i < rows->len; i++) {
        const struct call_site_row *row = &g_array_index(rows, struct call_site_row, i);

        open_call_site(json, row);
        json_string(json, "reason", row->reason);
        json_integer(json, "count", (int64_t)row->amount.samples);
        json_integer(json, "us", microseconds(row->amount.weight));
        json_close_object(json);
    }
    json_close_array(json);
}

static void write_deopts(struct json *json, const struct profile *profile)
{
    if (!profile->has_deopts) {
        json_null(json, "deopts");
        return;
    }

    g_autoptr(GArray) rows = deopt_rows(profile);

    json_open_array(json, "deopts");
    for (guint i = 0; i < rows->len; i++) {
        const struct deopt_row *row = &g_array_index(rows, struct deopt_row, i);
        const struct frame *frame = profile_frame(profile, row->first->frame);

        json_open_object(json, NULL);
        json_string(json, "function", function_name(profile_function(profile, frame->function)));
        write_json_position(json, frame->url, frame->position);
        json_string(json, "tier", tier_name(frame->tier));
        json_string(json, "kind", row->first->deopt_kind);
        json_string(json, "reason", row->first->reason);
        json_string(json, "inlinedInto", frame_inlined_into(profile, frame));
        json_integer(json, "count", (int64_t)row->count);
        json_close_object(json);
    }
    json_close_array(json);
}

static void write_findings(struct json *json, const struct profile *profile,
                           const struct summary *summary)
{
    g_autoptr(GArray) findings = findings_of(profile, summary);

    json_open_array(json, "findings");
    for (guint i = 0; i < findings->len; i++) {
        const struct finding *finding = &g_array_index(findings, struct finding, i);

        json_open_object(json, NULL);
        json_string(json, "kind", finding->kind);
        json_string(json, "function", function_name(finding->function));
        write_json_position(json, finding->url, finding->position);
        json_integer(json, "samples", (int64_t)finding->cost.samples);
        json_integer(json, "weight", (int64_t)finding->cost.weight);
        json_string(json, "explanation", finding->explanation);
        json_close_object(json);
    }
    json_close_array(json);
}

void write_json(const struct profile *profile, const struct output_options *options G_GNUC_UNUSED,
                FILE *out)
{
    struct summary *summary = summary_new(profile, ORDER_BY_SAMPLES);
    struct json json = {.out = out, .break_depth = 2};

    json_open_object(&json, NULL);
    write_overview(&json, profile, summary);
    write_quality(&json, profile, summary);
    write_functions(&json, summary->functions);
    write_bytecodes(&json, profile, summary->bytecodes);
    write_native(&json, summary->native);
    write_runtime_calls(&json, profile);
    write_threads(&json, profile, summary->threads);
    write_off_cpu(&json, profile);
    write_deopts(&json, profile);
    write_findings(&json, profile, summary);
    json_close_object(&json);

    summary_free(summary);
}
