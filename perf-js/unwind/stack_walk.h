/* Finds a chain from a sample's registers and its copy of the stack. */
#pragma once

#include "unwind/walk.h"

/* Does nothing and gives false if the sample lacks the registers or the stack. */
bool stack_walk(struct walk *walk);
