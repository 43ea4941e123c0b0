/*
 * The floor: decodes each frame's files and writes as many bytes as its cloud has, with nothing
 * in between. Usage: bench-floor THREADS < lines of DEPTH COLOR OUTPUT BYTES
 */
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "image/decode.h"

enum { THREADS_MAX = 256 };

static bool load(DecoderScratch *scratch, Bytes *file, const char *path, Image *image, Error *error)
{
    return file_read(path, IMAGE_FILE_SIZE_MAX, file, error) &&
           image_decode(scratch, bytes_view(file), path, image, error);
}

static void *work(void *unused)
{
    DecoderScratch scratch = {0};
    Image depth = {0}, color = {0};
    Bytes encoded = {0}, cloud = {0};
    Error error = {.message = "cannot write a cloud"};
    for (char line[8192]; fgets(line, sizeof line, stdin);) {
        char *rest = line, *fields[3];
        for (int i = 0; i < 3; i++)
            fields[i] = strsep(&rest, "\t");
        size_t size = strtoul(rest, NULL, 10);
        if (size > cloud.capacity && bytes_reserve(&cloud, size, &error))
            memset(cloud.data, 1, cloud.capacity);
        int file = open(fields[2], O_WRONLY | O_CREAT | O_TRUNC, 0666);
        if (!load(&scratch, &encoded, fields[0], &depth, &error) ||
            !load(&scratch, &encoded, fields[1], &color, &error) ||
            !file_write_all(file, cloud.data, size) || close(file) != 0) {
            fprintf(stderr, "%s\n", error.message);
            exit(EXIT_FAILURE);
        }
    }
    return unused;
}

int main(int argc, char **argv)
{
    pthread_t threads[THREADS_MAX];
    long count = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
    if (count < 1 || count > THREADS_MAX)
        return EXIT_FAILURE;
    for (long i = 0; i < count; i++)
        if (pthread_create(&threads[i], NULL, work, NULL) != 0)
            return EXIT_FAILURE;
    for (long i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    return EXIT_SUCCESS;
}
