#include "base/packet.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>

typedef union {
    struct cmsghdr header;
    char space[CMSG_SPACE(sizeof(int))];
} Attachment;

bool packet_send(int socket, void *data, size_t size, int descriptor)
{
    Attachment attachment = {.space = {0}};
    attachment.header = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(sizeof descriptor), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(&attachment.header), &descriptor, sizeof descriptor);
    struct msghdr message = {.msg_iov = &(struct iovec){data, size},
                             .msg_iovlen = 1,
                             .msg_control = &attachment,
                             .msg_controllen = descriptor >= 0 ? sizeof attachment : 0};
    return sendmsg(socket, &message, MSG_DONTWAIT | MSG_NOSIGNAL) == (ssize_t)size;
}

ssize_t packet_receive(int socket, void *data, size_t capacity, int *descriptor)
{
    Attachment attachment = {.space = {0}};
    struct msghdr message = {.msg_iov = &(struct iovec){data, capacity},
                             .msg_iovlen = 1,
                             .msg_control = &attachment,
                             .msg_controllen = descriptor ? sizeof attachment : 0};
    ssize_t size;
    do
        size = recvmsg(socket, &message, MSG_CMSG_CLOEXEC);
    while (size < 0 && errno == EINTR);
    if (descriptor)
        *descriptor = -1;
    if (descriptor && size > 0 && attachment.header.cmsg_type == SCM_RIGHTS)
        memcpy(descriptor, CMSG_DATA(&attachment.header), sizeof *descriptor);
    return size;
}
