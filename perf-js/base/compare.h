/* For the comparison functions of sorts. */
#pragma once

/* -1, 0 or 1, without the overflow of a subtraction. */
#define COMPARE(left, right) (((left) > (right)) - ((left) < (right)))
