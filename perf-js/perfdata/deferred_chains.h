/*
 * User call chains that the kernel took on the way back to user space, after the samples that they
 * belong to. A cookie joins each chain to its samples.
 */
#pragma once

#include "perfdata/record.h"

struct deferred_chains;

struct deferred_chains *deferred_chains_new(void);
void deferred_chains_free(struct deferred_chains *chains);

/* Copies the chain of a record that was just read. False means that the record is corrupt. */
bool deferred_chains_add(struct deferred_chains *chains, const struct record *record);

/* Gives a sample its user chain. False means that no chain with that cookie has been added. */
bool deferred_chains_join(const struct deferred_chains *chains, uint64_t cookie,
                          struct sample_event *sample);

/* Says that the time of a record has come, so that its thread's earlier chain can be dropped. */
void deferred_chains_pass(struct deferred_chains *chains, uint32_t tid,
                          const struct record *record);
void deferred_chains_end_thread(struct deferred_chains *chains, uint32_t tid);
