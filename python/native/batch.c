/* The calls that give one result for each message: a slice at a time, into a list or into the
 * caller's buffer. */
#include "hashing.h"

#include <string.h>

/* In the order of Operation in engine.py. */
enum { HASH, HMAC, MGF1, CHAIN };

typedef struct {
    cellhash_engine *engine;
    int operation;
    union {
        const cellhash_algorithm *algorithm;
        cellhash_hmac_key key; /* a copy, so another thread may wipe the original */
        cellhash_chain chain;
    } with;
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

static cellhash_status operate(const batch *job, size_t count, char *results)
{
    const cellhash_message *messages = job->input.messages;
    const size_t size = (size_t)job->digest_bytes;
    switch (job->operation) {
    case HMAC:
        return cellhash_hmac_many(job->engine, &job->with.key, messages, count, results, size);
    case MGF1:
        return cellhash_mgf1_many(job->engine, job->with.algorithm, messages, count, results, size);
    case CHAIN:
        return cellhash_chain_many(job->engine, &job->with.chain, messages, count, results);
    default:
        return cellhash_hash_many(job->engine, job->with.algorithm, messages, count, results, size);
    }
}

/* Returns the number of messages in the slice. */
static Py_ssize_t hash_slice(batch *job, Py_ssize_t first, char *digests)
{
    const Py_ssize_t count = take_slice(&job->input, first);
    if (count < 0 || (first && PyErr_CheckSignals() < 0))
        return -1;
    for (Py_ssize_t i = 0; job->operation == MGF1 && i < count; i++)
        if (job->input.messages[i].bits % 8) { /* the library would count from the slice's start */
            PyErr_Format(PyExc_ValueError, "seed %zd is not whole bytes", first + i);
            return -1;
        }
    unlocked gil;
    release_gil(&gil);
    const cellhash_status status = operate(job, (size_t)count, digests);
    retake_gil(&gil);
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

static int take_subject(batch *job, PyObject *subject)
{
    if (job->operation == HMAC)
        return to_hmac_key(subject, &job->with.key);
    if (job->operation != CHAIN)
        return to_algorithm(subject, &job->with.algorithm);
    if (!to_chain(subject, &job->with.chain))
        return 0;
    job->with.chain.digest_bytes = (size_t)job->digest_bytes;
    return 1;
}

static PyObject *run_batch(PyObject *module, PyObject *arguments)
{
    batch job;
    PyObject *subject, *messages, *bits, *offsets, *out, *result = NULL;
    Py_ssize_t slice;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "O&iOOOnOOn", to_engine, &job.engine, &job.operation, &subject,
                          &messages, &bits, &job.digest_bytes, &offsets, &out, &slice) ||
        !take_subject(&job, subject))
        return NULL;
    if (borrow(&job.input, messages, offsets, bits, slice) == 0)
        result = out == Py_None ? hash_to_list(&job) : hash_into(&job, out);
    give_back(&job.input);
    if (job.operation == HMAC)
        cellhash_wipe(&job.with.key, sizeof job.with.key);
    return result;
}

static PyMethodDef functions[] = {
    {"run_batch", run_batch, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};

int native_add_batch(PyObject *module) { return PyModule_AddFunctions(module, functions); }
