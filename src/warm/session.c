#include "warm/session.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"

typedef struct {
    DeviceBuffer buffer;
    Bytes uploaded; /* a CPU device reads it in place */
} Held;

struct Session {
    DeviceQueue queue;
    Profile profile;
    int shared_file;
    Held *held; /* by number, from 1 */
    size_t count;
};

Session *session_open(DeviceContext *context)
{
    Error ignored; /* the call goes on cold, and meets the cause itself if it lasts */
    Session *session = calloc(1, sizeof *session);
    if (!session)
        return NULL;
    session->shared_file = memfd_create("rgbd2ply", MFD_CLOEXEC);
    if (session->shared_file >= 0 &&
        queue_open(&session->queue, context, &session->profile, &ignored))
        return session;
    session_close(session);
    return NULL;
}

void session_close(Session *session)
{
    if (!session)
        return;
    for (size_t i = 0; i < session->count; i++) {
        FREE_BUFFERS(&session->held[i].buffer);
        bytes_free(&session->held[i].uploaded);
    }
    queue_close(&session->queue);
    if (session->shared_file >= 0)
        close(session->shared_file);
    free(session->held);
    free(session);
}

int session_shared_file(const Session *session)
{
    return session->shared_file;
}

size_t session_size(const Session *session)
{
    size_t size = 0;
    for (const Held *held = session->held; held < session->held + session->count; held++)
        size += held->buffer.size + held->buffer.pinned.size + held->uploaded.capacity;
    return size;
}

static bool hold_up_to(Session *session, BufferNumber number, Error *error)
{
    for (; session->count < number; session->count++) {
        Held *held = array_grow(session->held, session->count, sizeof *held, error);
        if (!held)
            return false;
        session->held = held;
        held[session->count] = (Held){0};
    }
    return true;
}

/* NULL for a number that no request has named as its `buffer`, such as 0. */
static DeviceBuffer *buffer_of(Session *session, BufferNumber number)
{
    return number > 0 && number <= session->count ? &session->held[number - 1].buffer : NULL;
}

static bool upload(Session *session, const Request *request, Error *error)
{
    Held *held = &session->held[request->buffer - 1];
    buffer_end_upload(&held->buffer);
    if (!bytes_allocate(&held->uploaded, request->size, error))
        return false;
    if (!file_read_at(session->shared_file, held->uploaded.data, request->size,
                      region_start(request->buffer)))
        return fail_memory(error);
    buffer_upload(&session->queue, &held->buffer, held->uploaded.data, request->size);
    return true;
}

static bool download(Session *session, const Request *request, Error *error)
{
    DeviceBuffer *buffer = buffer_of(session, request->buffer);
    const void *data = buffer_download(&session->queue, buffer, request->size);
    bool ok =
        !data ||
        file_write_at(session->shared_file, data, request->size, region_start(request->buffer)) ||
        fail_memory(error);
    buffer_end_download(&session->queue, buffer);
    return ok;
}

static void launch(Session *session, const Request *request)
{
    KernelArg arguments[KERNEL_ARGS_MAX] = {0};
    const uint8_t *value = request->kernel.values;
    for (int i = 0; request->kernel.arguments[i].size; i++) {
        size_t size = request->kernel.arguments[i].size;
        DeviceBuffer *buffer = buffer_of(session, request->kernel.arguments[i].buffer);
        arguments[i] = buffer ? BUFFER(buffer) : (KernelArg){size, value};
        value += size;
    }
    ProgramSpec program = request_program(request);
    queue_launch(&session->queue, &program, request->kernel.name, request->kernel.grid, arguments);
}

/* False if the host failed. The device's failures stay in the queue. */
static bool perform(Session *session, const Request *request, Reply *reply)
{
    DeviceQueue *queue = &session->queue;
    if (!hold_up_to(session, request->buffer, &reply->failure))
        return false;
    DeviceBuffer *buffer = buffer_of(session, request->buffer);
    ProgramSpec program = request_program(request);
    switch (request->kind) {
    case REQUEST_UPLOAD:
        return upload(session, request, &reply->failure);
    case REQUEST_DOWNLOAD:
        return download(session, request, &reply->failure);
    case REQUEST_RESERVE:
        buffer_reserve(queue, buffer, request->size);
        break;
    case REQUEST_IMAGE:
        buffer_image(queue, buffer, request->image.type, request->image.sides,
                     buffer_of(session, request->image.pixels));
        break;
    case REQUEST_CAN_LAUNCH:
        reply->can_launch = queue_can_launch(queue, &program, request->kernel.name, request->size);
        break;
    case REQUEST_LAUNCH:
        launch(session, request);
        break;
    }
    return true;
}

/* Finishing every request means that a call that stalls holds nothing that others wait for. */
void session_answer(Session *session, const Request *request, Reply *reply)
{
    Profile *profile = &session->profile;
    *reply = (Reply){.device_seconds = -1, .loading_seconds = -1};
    bool ok = perform(session, request, reply);
    reply->failed = !queue_finish(&session->queue, &reply->failure) || !ok;
    for (const ProfileStage *stage = profile->stages; stage < profile->stages + profile->count;
         stage++)
        *(stage->on_device ? &reply->device_seconds : &reply->loading_seconds) = stage->seconds;
    profile->count = 0;
}
