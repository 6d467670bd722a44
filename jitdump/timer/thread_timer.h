/* Samples a thread by a timer on its own CPU time, which sends it a real-time signal. */
#pragma once

#include "timer/ring_writer.h"

/*
 * Sends the calling thread's samples to `writer`, in place of any earlier one, until the thread
 * ends or calls thread_timer_stop(). The writer must last as long. A failure is noted in the ring.
 */
void thread_timer_start(const struct ring_writer *writer);

/* Where the calling thread's samples go now, or NULL. */
const struct ring_writer *thread_timer_writer(void);

/* Safe in a signal handler. */
void thread_timer_stop(void);

/* Whether the timers' handler is installed for this signal. Safe in a signal handler. */
bool thread_timer_has_signal(int number);

/*
 * Stops every thread's timer for good, drops their pending signals and gives the signal its default
 * action back. Safe in a signal handler, and keeps errno.
 */
void thread_timer_give_up_signal(void);
