#include "base/library.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

static bool look_up(Library *library)
{
    void *handle = dlopen(library->soname, RTLD_LAZY);
    uint8_t *addresses = (uint8_t *)(library + 1);
    for (size_t i = 0; handle && library->symbols[i]; i++) {
        void *address = dlsym(handle, library->symbols[i]);
        if (!address)
            return false;
        memcpy(addresses + i * sizeof address, &address, sizeof address);
    }
    return handle != NULL;
}

bool library_load(Library *library, const char *label, Error *error)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&mutex);
    bool ok = library->is_loaded || look_up(library);
    library->is_loaded = ok;
    pthread_mutex_unlock(&mutex);
    return ok ||
           fail(error, "%s: cannot load %s: %s; install it, or convert the file to PNG or NPY",
                label, library->name, dlerror());
}
