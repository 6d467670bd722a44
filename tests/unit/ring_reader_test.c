/* The order in which a sample ring is read, and writers that stop or die halfway. */
#include "record/clock.h"
#include "record/ring_reader.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <sys/wait.h>

#include <cmocka.h>

#define INTERVAL 1000000
#define LONGER_THAN_PATIENCE_US 30000

struct fixture {
    struct ring_reader *reader;
    struct sample_ring *ring;
    GString *labels; /* of the messages visited */
    uint64_t time;
};

static int set_up(void **state)
{
    struct fixture *fixture = g_new0(struct fixture, 1);

    fixture->reader = ring_reader_new(INTERVAL, NULL);
    fixture->ring = ring_reader_ring(fixture->reader);
    fixture->labels = g_string_new("");
    *state = fixture;
    return 0;
}

static int tear_down(void **state)
{
    struct fixture *fixture = *state;

    ring_reader_free(fixture->reader);
    g_string_free(fixture->labels, true);
    g_free(fixture);
    return 0;
}

static void visit(void *context, const struct ring_message *message, uint64_t time)
{
    struct fixture *fixture = context;

    assert_true(time >= fixture->time);
    assert_true(time <= clock_now());
    fixture->time = time;
    g_string_append_c(fixture->labels, message->thread_name[0]);
}

static const char *drain(struct fixture *fixture)
{
    ring_reader_drain(fixture->reader, visit, fixture);
    return fixture->labels->str;
}

static void begin(struct fixture *fixture, unsigned slot, char label)
{
    fixture->ring->states[slot] = (uint32_t)getpid();
    fixture->ring->slots[slot].thread_name[0] = label;
    g_usleep(1);
    fixture->ring->slots[slot].time = clock_now();
}

static void post(struct fixture *fixture, unsigned slot, char label)
{
    begin(fixture, slot, label);
    fixture->ring->states[slot] |= SLOT_READY;
}

static void visits_in_time_order_and_frees_slots(void **state)
{
    struct fixture *fixture = *state;

    post(fixture, SAMPLE_RING_SLOTS - 1, 'a');
    post(fixture, 0, 'b');
    post(fixture, 1, 'c');

    assert_string_equal(drain(fixture), "abc");
    for (unsigned i = 0; i < SAMPLE_RING_SLOTS; i++)
        assert_int_equal(fixture->ring->states[i], SLOT_FREE);
}

static void reclaims_the_slot_of_a_dead_writer(void **state)
{
    struct fixture *fixture = *state;
    pid_t child = fork();

    if (child == 0)
        _exit(0);
    assert_int_equal(waitpid(child, NULL, 0), child);

    drain(fixture);
    fixture->ring->states[0] = (uint32_t)child;
    post(fixture, 1, 'a');

    assert_string_equal(drain(fixture), "a");
    assert_int_equal(fixture->ring->states[0], SLOT_FREE);
}

static void passes_a_stopped_writer_and_takes_its_message_later(void **state)
{
    struct fixture *fixture = *state;

    drain(fixture);
    begin(fixture, 0, 'a');
    post(fixture, 1, 'b');
    g_usleep(LONGER_THAN_PATIENCE_US);
    assert_string_equal(drain(fixture), "b");

    fixture->ring->states[0] |= SLOT_READY;
    assert_string_equal(drain(fixture), "ba");
}

static void does_not_wait_for_a_time_in_the_future(void **state)
{
    struct fixture *fixture = *state;

    post(fixture, 0, 'a');
    fixture->ring->slots[0].time = UINT64_MAX;

    assert_string_equal(drain(fixture), "a");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(visits_in_time_order_and_frees_slots, set_up, tear_down),
        cmocka_unit_test_setup_teardown(reclaims_the_slot_of_a_dead_writer, set_up, tear_down),
        cmocka_unit_test_setup_teardown(passes_a_stopped_writer_and_takes_its_message_later, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(does_not_wait_for_a_time_in_the_future, set_up, tear_down),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
