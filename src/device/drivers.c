#include "device/drivers.h"

#include <dirent.h>
#include <fcntl.h>
#include <glob.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/child.h"
#include "base/disk_cache.h"
#include "base/hash.h"
#include "text/words.h"

#define SCRATCH_PREFIX "rgbd2ply-pocl-"

/*
 * Another machine that shares the cache may hold a lock that we cannot see, so its folders are
 * removed only when old. A week is chosen as longer than any likely run.
 */
enum { FOREIGN_SCRATCH_SECONDS = 7 * 24 * 3600 };

/* A run locks its scratch folder, and the kernel drops that lock however the run ends. */
static int lock_folder(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (descriptor < 0 || flock(descriptor, LOCK_EX | LOCK_NB) == 0)
        return descriptor;
    close(descriptor);
    return -1;
}

static void remove_stale_scratch(DIR *listing, const char *folder, const char *own_prefix)
{
    for (const struct dirent *item; (item = readdir(listing));) {
        Error ignored;
        Path path;
        struct stat status;
        if (!starts_with(item->d_name, SCRATCH_PREFIX) ||
            !path_join(&path, folder, item->d_name, &ignored) || lstat(path.text, &status) != 0)
            continue;
        bool is_own = starts_with(item->d_name, own_prefix);
        bool is_old = time(NULL) - status.st_mtime > FOREIGN_SCRATCH_SECONDS;
        int lock = is_own || is_old ? lock_folder(path.text) : -1;
        if (lock >= 0) {
            path_remove_tree(path.text);
            close(lock);
        }
    }
}

static bool make_scratch_in(const char *folder, bool is_cache, TempFiles *temp_files,
                            TempFile *scratch)
{
    char host[HOST_NAME_MAX + 1] = "", prefix[sizeof SCRATCH_PREFIX + 17];
    gethostname(host, sizeof host - 1); /* without a name, all machines count as one */
    snprintf(prefix, sizeof prefix, SCRATCH_PREFIX "%08x-", (unsigned)hash_text(0, host));

    /* Lock the cache until the new folder is locked, so that no other run removes it as stale. */
    DIR *listing = is_cache ? opendir(folder) : NULL;
    if (listing && flock(dirfd(listing), LOCK_EX) == 0)
        remove_stale_scratch(listing, folder, prefix);
    Error ignored;
    bool made = path_format(&scratch->path, &ignored, "%s/%sXXXXXX", folder, prefix) &&
                temp_make_folder(temp_files, scratch) == 0;
    if (made)
        lock_folder(scratch->path.text); /* held until the process ends */
    if (listing)
        closedir(listing);
    return made;
}

int drivers_count_registered(void)
{
    const char *folder = getenv("OCL_ICD_VENDORS");
    Path pattern;
    glob_t files;
    if (!path_join(&pattern, folder && *folder ? folder : "/etc/OpenCL/vendors", "*.icd",
                   &(Error){0}) ||
        glob(pattern.text, GLOB_NOSORT, NULL, &files) != 0)
        return 0;
    int count = (int)files.gl_pathc;
    globfree(&files);
    return count;
}

static void add_system_path(void)
{
    const char *path = getenv("PATH");
    char *longer;
    if (asprintf(&longer, "%s%s" SYSTEM_PATH, path ? path : "", path && *path ? ":" : "") < 0)
        return;
    setenv("PATH", longer, 1);
    free(longer);
}

void drivers_prepare(TempFiles *temp_files, TempFile *scratch)
{
    /* Otherwise PoCL recompiles each kernel on its first launch, even from a cached binary. */
    setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", 0);
    /* NVIDIA's driver sets up 8 channels to the GPU by default, which takes a quarter of a call. */
    setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", 0);
    /* PoCL runs ld to link a kernel, and aborts if it is not on PATH. */
    add_system_path();

    /*
     * PoCL crashes on a damaged file in its own cache, and offers no device if it cannot write
     * there. So it gets a fresh folder for each run, and only our checksummed cache persists.
     */
    Path cache;
    if (!getenv("POCL_CACHE_DIR") &&
        ((disk_cache_folder(&cache) && make_scratch_in(cache.text, true, temp_files, scratch)) ||
         make_scratch_in(path_temporary_folder("/tmp"), false, temp_files, scratch) ||
         make_scratch_in("/tmp", false, temp_files, scratch)))
        setenv("POCL_CACHE_DIR", scratch->path.text, 1);
}

void drivers_restore_scratch(void)
{
    const char *folder = getenv("POCL_CACHE_DIR");
    if (folder && starts_with(path_name(folder), SCRATCH_PREFIX) && !path_is_folder(folder) &&
        path_make_folders(folder, 0700, &(Error){0}))
        lock_folder(folder);
}

/* True for an environment variable that the OpenCL loader, a driver or its cache reads. */
static bool is_driver_setting(const char *variable)
{
    static const char *const starts[] = {"LD_",           "OCL",
                                         "OPENCL",        "CL_",
                                         "POCL_",         "HWLOC_",
                                         "TBB_",          "CUDA_",
                                         "NVIDIA_",       "__NV",
                                         "__GL",          "AMD_",
                                         "ROC",           "HSA_",
                                         "HIP_",          "GPU_",
                                         "NEO",           "IGC_",
                                         "INTEL_",        "ZE_",
                                         "MESA_",         "RUSTICL_",
                                         "CLOVER",        "GALLIUM_",
                                         "LP_",           "DRI_",
                                         "CLVK_",         "VK_",
                                         "HOME=",         "XDG_CACHE_HOME=",
                                         "SLURM_JOB_ID=", "RGBD2PLY_KERNEL_STYLE="};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (starts_with(variable, starts[i]))
            return true;
    return false;
}

uint64_t drivers_settings_hash(void)
{
    uint64_t hash = 0;
    for (char **variable = environ; *variable; variable++)
        hash += is_driver_setting(*variable) ? hash_text(0, *variable) : 0; /* in any order */
    const char *vendors = getenv("OCL_ICD_VENDORS");
    path_hash_version(vendors && *vendors ? vendors : "/etc/OpenCL/vendors", &hash);
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) ? hash
                                                      : hash_bytes(hash, &cores, sizeof cores);
}

void drivers_forget_relative_folders(void)
{
    static const char *const names[] = {"POCL_CACHE_DIR", "HOME", "TMPDIR"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *folder = getenv(names[i]);
        if (folder && *folder != '/')
            unsetenv(names[i]);
    }
}
