#include "array/npz.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/library.h"

#if !__has_include(<zip.h>)

bool npz_open(Npz *npz, ByteView file, const char *label, size_t limit, Error *error)
{
    (void)file, (void)limit;
    *npz = (Npz){0};
    return fail(error, "%s: this build reads no NPZ; install libzip-dev and build again", label);
}

bool npz_read(const Npz *npz, size_t member, Bytes *storage, NpyArray *array, Error *error)
{
    (void)npz, (void)member, (void)storage, (void)array, (void)error;
    return false;
}

bool npz_unpack(const Npz *npz, size_t member, size_t limit, Bytes *storage, Error *error)
{
    (void)npz, (void)member, (void)limit, (void)storage, (void)error;
    return false;
}

void npz_close(Npz *npz)
{
    (void)npz;
}

#else
#include <zip.h>

// clang-format off
#define ZIP_FUNCTIONS(ROW) \
    ROW(zip_discard) ROW(zip_error_fini) ROW(zip_error_strerror) ROW(zip_fclose) \
    ROW(zip_file_strerror) ROW(zip_fopen_index) ROW(zip_fread) ROW(zip_get_num_entries) \
    ROW(zip_open_from_source) ROW(zip_source_buffer_create) ROW(zip_source_file_create) ROW(zip_source_free) \
    ROW(zip_stat_index) ROW(zip_strerror)
// clang-format on
LIBRARY_DEFINE(libzip, ZIP_SONAME, ZIP_FUNCTIONS)

static bool fail_damaged(const Npz *npz, const char *cause, Error *error)
{
    return fail(error, "%s: damaged or truncated ZIP (%s); copy or export it again", npz->label,
                cause);
}

/* Without bytes, it opens the file that the label names. */
static bool open_archive(Npz *npz, ByteView file, Error *error)
{
    zip_error_t problem = {0};
    zip_source_t *source;
    if (file.data)
        source = libzip.zip_source_buffer_create(file.data, file.size, 0, &problem);
    else
        source = libzip.zip_source_file_create(npz->label, 0, 0, &problem);
    npz->archive = source ? libzip.zip_open_from_source(source, ZIP_RDONLY, &problem) : NULL;
    if (!npz->archive) {
        fail_damaged(npz, libzip.zip_error_strerror(&problem), error);
        libzip.zip_source_free(source);
    }
    libzip.zip_error_fini(&problem);
    return npz->archive != NULL;
}

static bool describe(const Npz *npz, size_t member, zip_stat_t *entry, Error *error)
{
    return libzip.zip_stat_index(npz->archive, member, 0, entry) == 0 ||
           fail_damaged(npz, libzip.zip_strerror(npz->archive), error);
}

/* Unpacks up to `most` bytes. libzip checks the CRC when a read meets the member's end. */
static bool unpack(const Npz *npz, size_t member, size_t most, Bytes *bytes, Error *error)
{
    zip_stat_t entry;
    if (!describe(npz, member, &entry, error) ||
        !bytes_allocate(bytes, MIN(entry.size, most), error))
        return false;
    zip_file_t *file = libzip.zip_fopen_index(npz->archive, member, 0);
    if (!file)
        return fail_damaged(npz, libzip.zip_strerror(npz->archive), error);
    bool ok = libzip.zip_fread(file, bytes->data, bytes->size) == (zip_int64_t)bytes->size &&
              (bytes->size < entry.size || libzip.zip_fread(file, &(char){0}, 1) == 0);
    if (!ok) {
        const char *cause = libzip.zip_file_strerror(file);
        fail_damaged(npz, strcmp(cause, "No error") ? cause : "a wrong length", error);
    }
    libzip.zip_fclose(file);
    return ok;
}

static bool read_names(Npz *npz, size_t limit, Error *error)
{
    size_t total = 0;
    for (size_t i = 0; i < npz->count; i++) {
        zip_stat_t entry;
        if (!describe(npz, i, &entry, error))
            return false;
        npz->members[i].name = view_text(view_of_text(entry.name));
        char *suffix = strrchr(npz->members[i].name.text, '.');
        if (!suffix || strcmp(suffix, ".npy") != 0)
            return fail(error, "%s: it is a ZIP archive, but no NPZ; unpack it first", npz->label);
        *suffix = '\0';
        if (entry.size > limit - total)
            return fail(error,
                        "%s: its arrays claim more than the limit of %zu MiB; save only those that "
                        "are needed, and each frame by itself",
                        npz->label, limit / MEBIBYTE);
        total += entry.size;
    }
    return true;
}

bool npz_open(Npz *npz, ByteView file, const char *label, size_t limit, Error *error)
{
    *npz = (Npz){.label = label};
    if (!library_load(&libzip.library, label, error) || !open_archive(npz, file, error))
        return false;
    size_t count = (size_t)libzip.zip_get_num_entries(npz->archive, 0);
    if (count > NPZ_MEMBERS_MAX)
        return fail(error, "%s: it holds more files than the limit of %d; unpack it first", label,
                    NPZ_MEMBERS_MAX);
    npz->members = calloc(count + 1, sizeof *npz->members);
    if (!npz->members)
        return fail_memory(error);
    npz->count = count;
    Bytes start = {0};
    bool ok = read_names(npz, limit, error);
    for (size_t i = 0; ok && i < count; i++)
        ok = unpack(npz, i, NPY_HEADER_MAX, &start, error) &&
             npy_parse_header(bytes_view(&start), label, &npz->members[i].header, error);
    bytes_free(&start);
    return ok;
}

bool npz_read(const Npz *npz, size_t member, Bytes *storage, NpyArray *array, Error *error)
{
    /* The header must account for the member's size, so that no surplus is ever inflated. */
    const NpyArray *header = &npz->members[member].header;
    zip_stat_t entry;
    if (!describe(npz, member, &entry, error))
        return false;
    if (header->holds_numbers &&
        (entry.size - header->data_offset) / header->type.size != header->count)
        return fail_damaged(npz, "an array's size contradicts its shape", error);
    return unpack(npz, member, header->holds_numbers ? SIZE_MAX : NPY_HEADER_MAX, storage, error) &&
           npy_parse(bytes_view(storage), npz->label, array, error);
}

bool npz_unpack(const Npz *npz, size_t member, size_t limit, Bytes *storage, Error *error)
{
    return unpack(npz, member, limit + 1, storage, error) &&
           (storage->size <= limit ||
            fail(error, "%s: '%s' is beyond the limit of %zu MiB; leave it out", npz->label,
                 npz->members[member].name.text, limit / MEBIBYTE));
}

void npz_close(Npz *npz)
{
    if (npz->archive)
        libzip.zip_discard(npz->archive);
    free(npz->members);
    *npz = (Npz){0};
}

#endif

bool npz_open_file(Npz *npz, const char *path, Error *error)
{
    return npz_open(npz, (ByteView){0}, path, SIZE_MAX, error);
}
