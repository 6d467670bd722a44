/* Each sample by itself, as text or as JSON Lines. docs/script.md lists the fields. */
#pragma once

#include "profile/profile.h"

#include <stdio.h>

void write_script_text(const struct profile *profile, FILE *out);
void write_script_json(const struct profile *profile, FILE *out);
