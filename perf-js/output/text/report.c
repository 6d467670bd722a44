/* The report for people. */
#include "output/text/section.h"

typedef void section_writer(const struct report *report);

static void write_sections(section_writer *const *sections, const struct profile *profile,
                           const struct output_options *options, FILE *out)
{
    struct summary *summary = summary_new(profile, ORDER_BY_WEIGHT);
    struct report report = {profile, summary, options, out};

    for (; *sections; sections++)
        (*sections)(&report);
    summary_free(summary);
}

void write_text(const struct profile *profile, const struct output_options *options, FILE *out)
{
    static section_writer *const sections[] = {
        section_heading,
        section_quality,
        section_tiers,
        section_states,
        section_functions,
        section_bytecodes,
        section_native,
        section_runtime_calls,
        section_off_cpu,
        section_threads,
        section_deopts,
        section_findings,
        NULL,
    };
    static section_writer *const tree_sections[] = {section_heading, section_quality, section_trees,
                                                    NULL};

    write_sections(options->tree ? tree_sections : sections, profile, options, out);
}

void write_brief_text(const struct profile *profile, const struct output_options *options,
                      FILE *out)
{
    static section_writer *const sections[] = {
        section_heading, section_quality,  section_tiers, section_functions,
        section_off_cpu, section_findings, NULL,
    };

    write_sections(sections, profile, options, out);
}
