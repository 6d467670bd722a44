/*
 * Interns stacks in a trie on another thread, while the caller goes on to the next samples. Until
 * the queue is finished the trie is the queue's alone, and a stack is known by a ticket.
 */
#pragma once

#include "profile/trie.h"

#define TICKET_OF_ROOT 0U

struct stack_queue;

struct stack_queue *stack_queue_new(struct trie *trie);
void stack_queue_free(struct stack_queue *queue);

/* The ticket of the stack `base`, less its `dropped` innermost frames, with `frames` on top. */
uint32_t stack_queue_add(struct stack_queue *queue, uint32_t base, uint32_t dropped,
                         const uint32_t *frames, uint32_t count);

/* Waits for the work, and gives the stack of each ticket. The queue owns them. */
const uint32_t *stack_queue_finish(struct stack_queue *queue);
