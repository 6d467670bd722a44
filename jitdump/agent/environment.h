/* Lets an engine's module see and answer the program's calls to getenv(). */
#pragma once

/* Returns what getenv() should. `value` is the environment's, or NULL. It may change errno. */
typedef char *environment_hook(const char *name, char *value);

/* A process has one engine, and so one hook. Set it from a constructor. */
void environment_set_hook(environment_hook *hook);
