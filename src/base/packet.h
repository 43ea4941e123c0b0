/* Whole messages on a SOCK_SEQPACKET socket, each perhaps with a descriptor. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* It never waits, and raises no signal. `descriptor` is -1 for none. */
bool packet_send(int socket, void *data, size_t size, int descriptor);
/*
 * The packet's size; 0 if the peer has gone, -1 on failure. Unless `descriptor` is NULL, it gets
 * the packet's descriptor, which the caller then owns, or -1.
 */
ssize_t packet_receive(int socket, void *data, size_t capacity, int *descriptor);
