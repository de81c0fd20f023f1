/* hash_many: a batch, a slice at a time, into a list or into the caller's buffer. */
#include "hashing.h"

#include <string.h>

typedef struct {
    cellhash_engine *engine;
    const cellhash_algorithm *algorithm;
    Py_ssize_t digest_bytes;
    borrowed input;
} batch;

int borrow_output(Py_buffer *view, PyObject *out, borrowed *b, Py_ssize_t size)
{
    if (!PyObject_CheckBuffer(out)) {
        PyErr_Format(PyExc_TypeError, "out must be a writable buffer, not %R",
                     (PyObject *)Py_TYPE(out));
        return -1;
    }
    if (PyObject_GetBuffer(out, view, PyBUF_RECORDS_RO) < 0)
        return -1;
    if (view->readonly)
        PyErr_SetString(PyExc_TypeError, "out is read-only");
    else if (view->format && strcmp(view->format, "O") == 0)
        PyErr_SetString(PyExc_TypeError, "out holds Python objects, not bytes");
    else if (!PyBuffer_IsContiguous(view, 'C'))
        PyErr_SetString(PyExc_ValueError, "out must be C-contiguous");
    else if (size && view->len / size < b->count)
        PyErr_Format(PyExc_ValueError, "out has %zd bytes, too few for %zd digests of %zd bytes",
                     view->len, b->count, size);
    else if (check_apart(b, view->buf, b->count * size) == 0)
        return 0;
    PyBuffer_Release(view);
    return -1;
}

/* Returns the number of messages in the slice. */
static Py_ssize_t hash_slice(batch *job, Py_ssize_t first, char *digests)
{
    const Py_ssize_t count = take_slice(&job->input, first);
    if (count < 0 || (first && PyErr_CheckSignals() < 0))
        return -1;
    PyThreadState *thread = PyEval_SaveThread();
    const cellhash_status status =
        cellhash_hash_many(job->engine, job->algorithm, job->input.messages, (size_t)count, digests,
                           (size_t)job->digest_bytes);
    PyEval_RestoreThread(thread);
    if (status == CELLHASH_OK)
        return count;
    raise_status(status);
    return -1;
}

static PyObject *hash_into(batch *job, PyObject *out)
{
    Py_buffer view;
    Py_ssize_t count = 0;
    if (borrow_output(&view, out, &job->input, job->digest_bytes) < 0)
        return NULL;
    for (Py_ssize_t first = 0; count >= 0 && first < job->input.count; first += count)
        count = hash_slice(job, first, (char *)view.buf + first * job->digest_bytes);
    PyBuffer_Release(&view);
    return count < 0 ? NULL : Py_NewRef(out);
}

static PyObject *hash_to_list(batch *job)
{
    char *digests = allocate(job->input.capacity, (size_t)job->digest_bytes);
    PyObject *list = digests ? PyList_New(job->input.count) : NULL;
    if (list) /* other threads must not find it, through the collector, while it has holes */
        PyObject_GC_UnTrack(list);
    for (Py_ssize_t first = 0, count; list && first < job->input.count; first += count) {
        count = hash_slice(job, first, digests);
        if (count < 0 || store_digests(list, first, digests, count, job->digest_bytes) < 0)
            Py_CLEAR(list);
    }
    if (list)
        PyObject_GC_Track(list);
    PyMem_Free(digests);
    return list;
}

static PyObject *hash_many(PyObject *module, PyObject *arguments)
{
    batch job;
    PyObject *messages, *bits, *offsets, *out, *result = NULL;
    Py_ssize_t slice;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "O&O&OOnOOn", to_engine, &job.engine, to_algorithm,
                          &job.algorithm, &messages, &bits, &job.digest_bytes, &offsets, &out,
                          &slice))
        return NULL;
    if (borrow(&job.input, messages, offsets, bits, slice) == 0)
        result = out == Py_None ? hash_to_list(&job) : hash_into(&job, out);
    give_back(&job.input);
    return result;
}

static PyMethodDef functions[] = {
    {"hash_many", hash_many, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};

int native_add_batch(PyObject *module) { return PyModule_AddFunctions(module, functions); }
