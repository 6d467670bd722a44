#include "perfdata/event_copy.h"

#include <glib.h>
#include <stdalign.h>

static const char *text_of(const struct event *event)
{
    if (event->type == EVENT_MAPPING)
        return event->mapping.path;
    return event->type == EVENT_NAME ? event->name.text : "";
}

size_t event_copy_size(const struct event *event)
{
    const struct sample_event *sample = &event->sample;
    size_t size = event->type == EVENT_SAMPLE
                      ? sample->kernel_chain.size + sample->user_chain.size +
                            sample->registers.size + sample->stack.size + sample->raw.size
                      : strlen(text_of(event)) + 1;

    return sizeof(struct event_copy) + size + -size % alignof(struct event_copy);
}

static uint8_t *move_part(struct bytes *part, uint8_t *to)
{
    if (part->size)
        part->data = memcpy(to, part->data, part->size);
    return to + part->size;
}

void event_copy_fill(struct event_copy *copy, const struct event *event)
{
    struct sample_event *sample = &copy->event.sample;
    uint8_t *next = copy->content;

    copy->size = event_copy_size(event);
    copy->event = *event;

    if (event->type == EVENT_SAMPLE) {
        next = move_part(&sample->kernel_chain, next);
        next = move_part(&sample->user_chain, next);
        next = move_part(&sample->registers, next);
        next = move_part(&sample->stack, next);
        move_part(&sample->raw, next);
        return;
    }

    const char *text = memcpy(next, text_of(event), strlen(text_of(event)) + 1);

    if (event->type == EVENT_MAPPING)
        copy->event.mapping.path = text;
    else if (event->type == EVENT_NAME)
        copy->event.name.text = text;
}

struct event_copy *event_copy_new(const struct event *event)
{
    struct event_copy *copy = g_malloc(event_copy_size(event));

    event_copy_fill(copy, event);
    return copy;
}
