#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"

enum { READ_STEP = 1 << 16 };

const char *file_label(const char *path)
{
    return path_is_stdio(path) ? "standard input" : path;
}

bool file_fail_dangling(const char *path, Error *error)
{
    return fail(error, "%s: this link leads nowhere; fetch or mount what it names, or remove it",
                path);
}

bool file_open(const char *path, int *descriptor, Error *error)
{
    *descriptor = path_is_stdio(path) ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                      : open(path, O_RDONLY | O_CLOEXEC);
    int cause = errno;
    if (*descriptor >= 0)
        return true;
    if (cause == ENOENT && path_is_listed(path))
        return file_fail_dangling(path, error);
    return fail(error, "%s: cannot open it: %s; check the %s", file_label(path), strerror(cause),
                cause == EACCES ? "permissions" : "path");
}

/* After a failed read or write: true if it should be retried. On EAGAIN, waits until it can be. */
static bool wait_to_retry(int descriptor, short event)
{
    if (errno == EAGAIN && poll(&(struct pollfd){descriptor, event, 0}, 1, -1) >= 0)
        return true;
    return errno == EINTR;
}

static bool too_large(const char *label, size_t limit, Error *error)
{
    return fail(error, "%s: too large: the limit for such a file is %zu MiB; check the path", label,
                limit / MEBIBYTE);
}

static bool read_to_end(int descriptor, const char *label, size_t limit, Bytes *bytes, Error *error)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return fail(error, "%s: cannot read it: %s; check the file", label, strerror(errno));
    if (S_ISDIR(status.st_mode))
        return fail(error, "%s: is a folder; name a file", label);
    if (S_ISCHR(status.st_mode))
        return fail(error, "%s: is empty, a terminal or a device; name or pipe in a file", label);
    if ((size_t)status.st_size > limit)
        return too_large(label, limit, error);
    if (!bytes_reserve(bytes, (size_t)status.st_size + READ_STEP, error))
        return false;

    for (bytes->size = 0; bytes->size <= limit;) {
        if (!bytes_reserve(bytes, bytes->size + READ_STEP, error))
            return false;
        ssize_t got =
            file_read_some(descriptor, bytes->data + bytes->size, bytes->capacity - bytes->size);
        if (got == 0) {
            bytes->data[bytes->size] = '\0';
            return true;
        }
        if (got < 0)
            return fail(error, "%s: cannot read it: %s; check the disk", label, strerror(errno));
        bytes->size += (size_t)got;
    }
    return too_large(label, limit, error);
}

bool file_read(const char *path, size_t limit, Bytes *bytes, Error *error)
{
    int descriptor;
    if (!file_open(path, &descriptor, error))
        return false;
    bool ok = read_to_end(descriptor, file_label(path), limit, bytes, error);
    close(descriptor);
    return ok;
}

ssize_t file_read_some(int descriptor, void *data, size_t size)
{
    ssize_t got;
    do
        got = read(descriptor, data, size);
    while (got < 0 && wait_to_retry(descriptor, POLLIN));
    return got;
}

size_t file_peek(const char *path, char *start, size_t capacity)
{
    int descriptor = path_is_file(path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    ssize_t got = descriptor < 0 ? 0 : file_read_some(descriptor, start, capacity - 1);
    if (descriptor >= 0)
        close(descriptor);
    size_t size = got > 0 ? (size_t)got : 0;
    start[size] = '\0';
    return size;
}

bool file_write_all(int descriptor, const void *data, size_t size)
{
    for (const uint8_t *next = data; size > 0;) {
        ssize_t put = write(descriptor, next, size);
        if (put < 0 && !wait_to_retry(descriptor, POLLOUT))
            return false;
        if (put > 0) {
            next += put;
            size -= (size_t)put;
        }
    }
    return true;
}

bool file_write_at(int descriptor, const void *data, size_t size, off_t offset)
{
    ssize_t put = 0;
    for (size_t done = 0; done < size && put >= 0; done += (size_t)put)
        put = pwrite(descriptor, (const uint8_t *)data + done, size - done, offset + (off_t)done);
    return put >= 0;
}
