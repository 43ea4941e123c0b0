/*
 * Does one call's requests on the device. When the call has gone, its queue, kernels and buffers
 * can serve the next, which then has nothing to allocate.
 */
#pragma once

#include "device/buffer.h"

typedef struct Session Session;

/* It borrows the context. NULL on failure. */
Session *session_open(DeviceContext *context);
/* It accepts NULL. */
void session_close(Session *session);

/* The descriptor of the file that pixels and records go through. The session owns it. */
int session_shared_file(const Session *session);
/* Returns when the device has finished. */
void session_answer(Session *session, const Request *request, Reply *reply);
/* The bytes that its buffers take. */
size_t session_size(const Session *session);
