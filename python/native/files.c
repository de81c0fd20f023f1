/* Reading short files and hashing them in one call without the GIL, so that they go from the page
 * cache to the lanes by way of a buffer that stays in the CPU's cache. */
#include "hashing.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    const char *path;
    Py_ssize_t size; /* -1 if it was not read */
} file;

typedef struct {
    cellhash_engine *engine;
    const cellhash_algorithm *algorithm;
    Py_ssize_t digest_bytes, limit, group, count;
    Py_buffer room;
    file *files;
    cellhash_message *messages;
    char *digests; /* of the files that were read, end to end */
} job;

/* The size of a regular file that is shorter than `limit`, or else -1. Nothing else is opened,
 * because opening a pipe or a device has effects. A size from stat() is only a hint: files grow,
 * and those of /proc say 0. */
static Py_ssize_t read_short(const char *path, char *to, Py_ssize_t limit)
{
    struct stat about;
    if (stat(path, &about) < 0 || !S_ISREG(about.st_mode) || about.st_size >= limit)
        return -1;
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    if (descriptor < 0)
        return -1;
    Py_ssize_t size = 0, got = 1;
    while (got > 0 && size < limit) {
        got = read(descriptor, to + size, (size_t)(limit - size));
        size += got;
    }
    close(descriptor);
    return got == 0 ? size : -1;
}

static cellhash_status read_and_hash(const job *j)
{
    cellhash_status status = CELLHASH_OK;
    char *digests = j->digests;
    for (Py_ssize_t next = 0; status == CELLHASH_OK && next < j->count;) {
        Py_ssize_t held = 0, used = 0;
        while (next < j->count && held < j->group && j->room.len - used >= j->limit) {
            file *f = &j->files[next++];
            char *to = (char *)j->room.buf + used;
            f->size = read_short(f->path, to, j->limit);
            if (f->size >= 0) {
                j->messages[held++] = (cellhash_message){to, 8 * (uint64_t)f->size};
                used += (f->size + 127) / 128 * 128; /* a cache line of the Cell, and DMA's best */
            }
        }
        status = cellhash_hash_many(j->engine, j->algorithm, j->messages, (size_t)held, digests,
                                    (size_t)j->digest_bytes);
        digests += held * j->digest_bytes;
    }
    return status;
}

static PyObject *results(const job *j)
{
    PyObject *list = PyList_New(0);
    const char *digest = j->digests;
    for (Py_ssize_t i = 0; list && i < j->count; i++) {
        const Py_ssize_t size = j->files[i].size;
        PyObject *item =
            size < 0 ? Py_NewRef(Py_None) : Py_BuildValue("ny#", size, digest, j->digest_bytes);
        digest += size < 0 ? 0 : j->digest_bytes;
        if (!item || PyList_Append(list, item) < 0)
            Py_CLEAR(list);
        Py_XDECREF(item);
    }
    return list;
}

/* `encoded` comes to own the paths. */
static int prepare(job *j, PyObject *names, PyObject *encoded)
{
    if (j->group < 1 || j->limit < 1 || j->room.len < j->limit || j->digest_bytes < 0) {
        PyErr_SetString(PyExc_ValueError, "there must be room for at least one file");
        return -1;
    }
    j->count = PyTuple_Size(names);
    j->files = allocate(j->count, sizeof *j->files);
    j->messages = allocate(j->count, sizeof *j->messages);
    j->digests = allocate(j->count, (size_t)j->digest_bytes);
    if (!j->files || !j->messages || !j->digests)
        return -1;
    for (Py_ssize_t i = 0; i < j->count; i++) {
        PyObject *path;
        if (!PyUnicode_FSConverter(PyTuple_GetItem(names, i), &path))
            return -1;
        const int kept = PyList_Append(encoded, path);
        j->files[i].path = PyBytes_AsString(path);
        Py_DECREF(path);
        if (kept < 0)
            return -1;
    }
    return 0;
}

/* For each name, (size, digest), or None if it is not a short regular file or could not be read. */
static PyObject *hash_short_files(PyObject *module, PyObject *arguments)
{
    job j = {0};
    PyObject *names, *result = NULL;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "O&O&nO!w*nn", to_engine, &j.engine, to_algorithm,
                          &j.algorithm, &j.digest_bytes, &PyTuple_Type, &names, &j.room, &j.limit,
                          &j.group))
        return NULL;
    PyObject *encoded = PyList_New(0);
    if (encoded && prepare(&j, names, encoded) == 0) {
        unlocked gil;
        release_gil(&gil);
        const cellhash_status status = read_and_hash(&j);
        retake_gil(&gil);
        result = status == CELLHASH_OK ? results(&j) : raise_status(status);
    }
    Py_XDECREF(encoded);
    PyMem_Free(j.files);
    PyMem_Free(j.messages);
    PyMem_Free(j.digests);
    PyBuffer_Release(&j.room);
    return result;
}

static PyMethodDef functions[] = {
    {"hash_short_files", hash_short_files, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};

int native_add_files(PyObject *module) { return PyModule_AddFunctions(module, functions); }
