/* Makes an honest chain from the kernel's walk of the frame pointers, or from a bare address. */
#pragma once

#include "perfdata/event.h"
#include "unwind/walk.h"

void kernel_chain_repair(struct walk *walk, const struct sample_event *sample);
