/*
 * Replaces sigaction() and signal(), so that the timers' signal looks unused to the program, and
 * is handed over without a stray tick if the program wants it.
 */
#pragma once

#include <signal.h>

/* The sigaction() that the agent has replaced. Safe in a signal handler. */
int signal_guard_real_sigaction(int number, const struct sigaction *action, struct sigaction *old);
