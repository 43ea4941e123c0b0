#include "base/temp_files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

typedef enum { MAKE_FILE, MAKE_LINK, MAKE_FOLDER } Making;

enum { RANDOM_LETTERS = 6, ATTEMPTS = 100 };

/* mkstemp would do, but that it ignores the umask and cannot make a link. */
static int make_once(char *path, Making making, const char *existing)
{
    uint8_t random[RANDOM_LETTERS];
    if (getrandom(random, sizeof random, 0) != (ssize_t)sizeof random)
        return -1;
    char *letters = path + strlen(path) - RANDOM_LETTERS;
    for (int i = 0; i < RANDOM_LETTERS; i++)
        letters[i] = (char)('a' + random[i] % 26);

    if (making == MAKE_FILE)
        return open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (making == MAKE_LINK)
        return linkat(AT_FDCWD, existing, AT_FDCWD, path, AT_SYMLINK_FOLLOW);
    return mkdir(path, 0700);
}

static void write_journal(const Litter *litter, char sign, const LitterItem *item)
{
    if (litter->journal && file_write_all(litter->journal, &sign, 1))
        file_write_all(litter->journal, item->path.text, strlen(item->path.text) + 1);
}

static void add_item(Litter *litter, LitterItem *item)
{
    item->next = litter->first;
    litter->first = item;
    write_journal(litter, '+', item);
}

static void remove_item(const LitterItem *item)
{
    struct stat status;
    if (item->is_shared)
        rmdir(item->path.text);
    else if (!item->modified ||
             (lstat(item->path.text, &status) == 0 && status.st_mtime == item->modified))
        path_remove_tree(item->path.text);
}

static int make(Litter *litter, LitterItem *item, Making making, const char *existing)
{
    int result, attempts = 0;
    pthread_mutex_lock(&litter->lock);
    do
        result = make_once(item->path.text, making, existing);
    while (result < 0 && errno == EEXIST && ++attempts < ATTEMPTS);
    if (result >= 0)
        add_item(litter, item);
    pthread_mutex_unlock(&litter->lock);
    return result;
}

int litter_make_file(Litter *litter, LitterItem *item)
{
    return make(litter, item, MAKE_FILE, NULL);
}

int litter_make_link(Litter *litter, LitterItem *item, const char *existing)
{
    return make(litter, item, MAKE_LINK, existing);
}

int litter_make_folder(Litter *litter, LitterItem *item)
{
    return make(litter, item, MAKE_FOLDER, NULL);
}

void litter_track(Litter *litter, LitterItem *item)
{
    pthread_mutex_lock(&litter->lock);
    add_item(litter, item);
    pthread_mutex_unlock(&litter->lock);
}

bool litter_spare_if_changed(Litter *litter, LitterItem *item)
{
    /* Dated back to an even second, which every file system holds and no later write can give. */
    struct timespec past = {.tv_sec = (time(NULL) - 4) & ~1};
    pthread_mutex_lock(&litter->lock);
    bool ok = utimensat(AT_FDCWD, item->path.text, (struct timespec[]){past, past}, 0) == 0;
    item->modified = ok ? past.tv_sec : 0;
    write_journal(litter, '-', item); /* its reader could not tell the user's work from ours */
    pthread_mutex_unlock(&litter->lock);
    return ok;
}

void litter_discard(Litter *litter, LitterItem *item)
{
    pthread_mutex_lock(&litter->lock);
    for (LitterItem **link = &litter->first; *link; link = &(*link)->next) {
        if (*link == item) {
            remove_item(item);
            write_journal(litter, '-', item);
            *link = item->next;
            break;
        }
    }
    pthread_mutex_unlock(&litter->lock);
}

void litter_sweep(Litter *litter)
{
    pthread_mutex_lock(&litter->lock);
    for (const LitterItem *item = litter->first; item; item = item->next)
        remove_item(item);
}
