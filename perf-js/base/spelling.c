#include "base/spelling.h"

#include <glib.h>
#include <stdint.h>

#define MOST_TYPOS 2
#define LETTERS_PER_TYPO 3
#define LONGEST_TYPED_NAME 100

/* Levenshtein's distance, except that two swapped letters are one typo. */
static size_t count_typos(const char *typed, const char *name)
{
    size_t length = strlen(typed);
    size_t rows[3][LONGEST_TYPED_NAME + 1] = {0};
    size_t *costs = rows[0];
    size_t *last = rows[1];
    size_t *before_last = rows[2];

    if (length > LONGEST_TYPED_NAME)
        return SIZE_MAX;

    for (size_t i = 0; i <= length; i++)
        costs[i] = i;

    for (size_t j = 0; name[j]; j++) {
        size_t *spare = before_last;

        before_last = last;
        last = costs;
        costs = spare;
        costs[0] = j + 1;

        for (size_t i = 1; i <= length; i++) {
            costs[i] = MIN(last[i - 1] + (typed[i - 1] != name[j]), MIN(last[i], costs[i - 1]) + 1);
            if (i > 1 && j > 0 && typed[i - 1] == name[j - 1] && typed[i - 2] == name[j])
                costs[i] = MIN(costs[i], before_last[i - 2] + 1);
        }
    }
    return costs[length];
}

bool spelling_resembles(const char *typed, const char *name)
{
    return strstr(name, typed) ||
           count_typos(typed, name) <= MIN(MOST_TYPOS, strlen(typed) / LETTERS_PER_TYPO);
}

const char *spelling_closest(const char *typed, const char *const *names)
{
    const char *closest = NULL;

    /* A single letter is a part of too many names. */
    if (strlen(typed) < 2)
        return NULL;

    for (; *names; names++) {
        if ((spelling_resembles(typed, *names) || g_str_has_prefix(typed, *names)) &&
            (!closest || count_typos(typed, *names) < count_typos(typed, closest)))
            closest = *names;
    }
    return closest;
}
