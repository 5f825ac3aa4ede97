#include "support/file.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FIRST_CAPACITY = 64 << 10 };

static int read_to_end(int descriptor, size_t capacity, size_t limit, struct buffer *buffer)
{
    for (;; capacity = capacity > limit / 2 ? limit + 1 : 2 * capacity) {
        char *grown = realloc(buffer->bytes, capacity);
        if (!grown)
            out_of_memory();
        buffer->bytes = grown;
        while (buffer->length < capacity) {
            ssize_t count = read(descriptor, grown + buffer->length, capacity - buffer->length);
            if (count > 0) {
                buffer->length += (size_t)count;
            } else if (count == 0) {
                grown[buffer->length] = '\0';
                return 0;
            } else if (errno != EINTR) {
                return errno;
            }
        }
        if (buffer->length > limit)
            return EFBIG;
    }
}

int read_descriptor(int descriptor, size_t limit, struct buffer *buffer)
{
    *buffer = (struct buffer){0};
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return errno;
    size_t size = S_ISREG(status.st_mode) ? (size_t)status.st_size : 0;
    if (size > limit)
        return EFBIG;
    int error = read_to_end(descriptor, size ? size + 1 : FIRST_CAPACITY, limit, buffer);
    if (error) {
        free(buffer->bytes);
        *buffer = (struct buffer){0};
    }
    return error;
}

int read_file(const char *path, size_t limit, struct buffer *buffer)
{
    *buffer = (struct buffer){0};
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return errno;
    int error = read_descriptor(descriptor, limit, buffer);
    close(descriptor);
    return error;
}

const char *describe_read_error(struct arena *arena, int error, size_t limit)
{
    if (error == EFBIG)
        return arena_printf(arena, "it is over the limit of %zu MiB", limit >> 20);
    return arena_printf(arena, "cannot read it: %s", strerror(error));
}

FILE *buffer_stream_open(struct buffer *buffer)
{
    FILE *stream = open_memstream(&buffer->bytes, &buffer->length);
    if (!stream)
        out_of_memory();
    return stream;
}

void buffer_stream_close(FILE *stream)
{
    if (ferror(stream) || fclose(stream) != 0)
        out_of_memory();
}

static int write_all(int descriptor, struct span content)
{
    for (size_t done = 0; done < content.length;) {
        ssize_t count = write(descriptor, content.start + done, content.length - done);
        if (count < 0 && errno != EINTR)
            return errno;
        done += count > 0 ? (size_t)count : 0;
    }
    return 0;
}

static int write_file(const char *path, int flags, struct span content)
{
    int descriptor = open(path, O_WRONLY | O_CLOEXEC | flags, 0666);
    if (descriptor < 0)
        return errno;
    int error = write_all(descriptor, content);
    if (!error && (flags & O_CREAT) && fsync(descriptor) != 0)
        error = errno;
    return close(descriptor) != 0 && !error ? errno : error;
}

int write_file_atomically(const char *path, struct span content)
{
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode))
        return write_file(path, 0, content); /* a pipe or a device must not be replaced */

    struct arena arena = {0};
    const char *target = path_absolute(&arena, path);
    const char *temporary = arena_printf(&arena, "%s.%ld.tmp", target, (long)gettid());
    unlink(temporary);
    int error = write_file(temporary, O_CREAT | O_EXCL, content);
    if (!error && exists && chmod(temporary, old.st_mode & ACCESSPERMS) != 0)
        error = errno;
    if (!error && rename(temporary, target) != 0)
        error = errno;
    if (error)
        unlink(temporary);
    arena_free(&arena);
    return error;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    remove(path);
    return 0;
}

void remove_folder(const char *path)
{
    enum { MOST_OPEN_FOLDERS = 32 };
    nftw(path, remove_entry, MOST_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

bool is_regular_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

const char *path_join(struct arena *arena, const char *folder, const char *path)
{
    if (*path == '/' || strcmp(folder, ".") == 0)
        return arena_strdup(arena, path);
    return arena_printf(arena, "%s%s%s", folder, ends_with(folder, "/") ? "" : "/", path);
}

const char *path_folder(struct arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');
    if (!slash)
        return ".";
    return slash == path ? "/" : arena_strndup(arena, path, (size_t)(slash - path));
}

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_absolute(struct arena *arena, const char *path)
{
    char resolved[PATH_MAX];
    if (realpath(path, resolved))
        return arena_strdup(arena, resolved);
    return path_join(arena, getcwd(resolved, sizeof resolved) ? resolved : "/", path);
}

const char *path_uri(struct arena *arena, const char *path)
{
    char *uri = arena_alloc(arena, strlen(path) + sizeof "file://", strlen("%XX"));
    char *out = stpcpy(uri, *path == '/' ? "file://" : "");
    for (; *path; path++) {
        unsigned char byte = (unsigned char)*path;
        out += isalnum(byte) || strchr("/-._~", byte) ? sprintf(out, "%c", byte) : sprintf(out, "%%%02X", byte);
    }
    return uri;
}

const char *path_under(const char *folder, const char *path)
{
    if (!starts_with(path, folder))
        return NULL;
    const char *rest = path + strlen(folder);
    if (*rest == '/')
        return rest + 1;
    return ends_with(folder, "/") ? rest : NULL;
}

const char *path_from(struct arena *arena, const char *folder, const char *path)
{
    const char *up = "";
    for (; !path_under(folder, path); folder = path_folder(arena, folder))
        up = arena_printf(arena, "../%s", up);
    return arena_printf(arena, "%s%s", up, path_under(folder, path));
}
