#include "record/sampler.h"

#include <signal.h>

GThread *sampler_start_thread(const char *name, GThreadFunc run, gpointer data, GError **error)
{
    sigset_t all;
    sigset_t before;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    GThread *thread = g_thread_try_new(name, run, data, error);
    pthread_sigmask(SIG_SETMASK, &before, NULL);

    if (!thread)
        g_prefix_error(error, "cannot start the sampler's thread: ");
    return thread;
}
