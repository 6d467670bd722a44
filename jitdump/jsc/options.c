/*
 * jsc asks getenv() for each option that it knows, so answering is enough.
 *
 * Bun walks the array of variables instead, and has its address and length before the engine
 * starts. So it is given a longer array whose last entries are empty, which its own copy of the
 * environment leaves out. They hold the options only while the engine starts.
 */
#include "jsc/options.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include "jsc/host.h"

#define ENGINE_PREFIX "JSC_"
#define BUN_PREFIX "BUN_JSC_"
#define MAX_OPTIONS 8

static struct {
    const char *name;
    const char *value;
} options[MAX_OPTIONS];
static size_t option_count;

static char empty_entry[] = "";
static char **original_environment;
static char **padded_environment;
static size_t original_count;

static char *const *shell_arguments; /* NULL in Bun, which takes no options there */

/* Returns the "name=value" of an entry in the environment that is meant for the engine, or NULL. */
static const char *setting_in(const char *entry)
{
    if (span_starts_with(span_of(entry), ENGINE_PREFIX))
        return entry + strlen(ENGINE_PREFIX);
    if (jsc_host() == JSC_HOST_BUN && span_starts_with(span_of(entry), BUN_PREFIX))
        return entry + strlen(BUN_PREFIX);
    return NULL;
}

bool jsc_option_is_users(const char *name)
{
    for (size_t i = 0; i < option_count; i++) {
        if (strcmp(options[i].name, name) == 0)
            return false;
    }

    for (char **entry = environ; entry && *entry; entry++) {
        const char *setting = setting_in(*entry);

        /* The engine ignores the case of an option's name. */
        if (setting && strncasecmp(setting, name, strlen(name)) == 0 &&
            setting[strlen(name)] == '=')
            return true;
    }

    return false;
}

/* Whether a setting such as "name=1" turns on an option that has `word` in its name. */
static bool turns_on(const char *setting, const char *word)
{
    const char *equals = strchr(setting, '=');
    const char *found = strcasestr(setting, word);

    return found && equals && found < equals && strcmp(equals, "=0") != 0 &&
           strcasecmp(equals, "=false") != 0 && strcasecmp(equals, "=no") != 0;
}

bool jsc_option_like_is_on(const char *word)
{
    for (char **entry = environ; entry && *entry; entry++) {
        if (setting_in(*entry) && turns_on(setting_in(*entry), word))
            return true;
    }

    /* What follows "--" is the script's. */
    for (char *const *argument = shell_arguments;
         argument && *argument && strcmp(*argument, "--") != 0; argument++) {
        const char *setting =
            strcmp(*argument, "-d") == 0 ? "--" JSC_LISTING_OPTION "=1" : *argument;

        if (span_starts_with(span_of(setting), "--") && turns_on(setting, word))
            return true;
    }

    return false;
}

static bool add_to_bun(const char *name, const char *value)
{
    char *entry = NULL;

    if (!padded_environment || padded_environment[original_count + option_count] != empty_entry ||
        asprintf(&entry, BUN_PREFIX "%s=%s", name, value) < 0)
        return false;

    /* The engine may keep a pointer to the value, so the entry is never freed. */
    padded_environment[original_count + option_count] = entry;
    return true;
}

bool jsc_option_set(const char *name, const char *value)
{
    if (option_count == MAX_OPTIONS || jsc_option_is_users(name) || !jsc_find_string(name))
        return false;
    if (jsc_host() == JSC_HOST_BUN && !add_to_bun(name, value))
        return false;

    options[option_count].name = name;
    options[option_count++].value = value;
    return true;
}

void jsc_options_prepare(char *const *arguments)
{
    if (jsc_host() == JSC_HOST_SHELL && *arguments)
        shell_arguments = arguments + 1;

    if (jsc_host() != JSC_HOST_BUN || !environ)
        return;

    while (environ[original_count])
        original_count++;

    padded_environment = calloc(original_count + MAX_OPTIONS + 1, sizeof *environ);
    if (!padded_environment)
        return;

    for (size_t i = 0; i < original_count + MAX_OPTIONS; i++)
        padded_environment[i] = i < original_count ? environ[i] : empty_entry;

    original_environment = environ;
    environ = padded_environment;
}

char *jsc_options_answer(const char *variable)
{
    if (jsc_host() != JSC_HOST_SHELL || !span_starts_with(span_of(variable), ENGINE_PREFIX))
        return NULL;

    for (size_t i = 0; i < option_count; i++) {
        if (strcmp(options[i].name, variable + strlen(ENGINE_PREFIX)) == 0)
            return (char *)options[i].value;
    }

    return NULL;
}

void jsc_options_withdraw(void)
{
    if (!padded_environment)
        return;

    for (size_t i = 0; i < option_count; i++)
        padded_environment[original_count + i] = empty_entry;

    /* Unless a variable has been changed since, the padding can go too. */
    if (environ == padded_environment &&
        memcmp(environ, original_environment, original_count * sizeof *environ) == 0)
        environ = original_environment;
    padded_environment = NULL;
}
