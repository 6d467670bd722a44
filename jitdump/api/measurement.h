/* The counts of a measurement by number, in the order of the events' bits. */
#pragma once

#include "api/perfjs.h"

uint64_t *measurement_count(struct perfjs_measurement *measurement, unsigned index);
