/* libcellhash for Python. Algorithms are names, engines are capsules, and a stream is a bytearray
 * that holds a cellhash_stream. Every call that hashes releases the GIL. */
#include "hashing.h"

#include <string.h>

static const char ENGINE[] = "cellhash.engine";

PyObject *raise_status(cellhash_status status)
{
    if (status == CELLHASH_INTERRUPTED) /* the signal's handler has raised already */
        return NULL;
    if (status == CELLHASH_NO_MEMORY)
        return PyErr_NoMemory();
    PyObject *errors = PyImport_ImportModule("cellhash.errors");
    const int usage = status == CELLHASH_BAD_ARGUMENT || status == CELLHASH_UNKNOWN_ALGORITHM;
    PyObject *type =
        errors ? PyObject_GetAttrString(errors, usage ? "UsageError" : "CellhashError") : NULL;
    if (type)
        PyErr_Format(type, "%s", cellhash_error());
    Py_XDECREF(type);
    Py_XDECREF(errors);
    return NULL;
}

int to_engine(PyObject *object, void *engine)
{
    return (*(cellhash_engine **)engine = PyCapsule_GetPointer(object, ENGINE)) != NULL;
}

int to_algorithm(PyObject *object, void *algorithm)
{
    const char *name = PyUnicode_AsUTF8AndSize(object, NULL);
    const cellhash_status status = name ? cellhash_find(name, algorithm) : CELLHASH_OK;
    if (status != CELLHASH_OK)
        raise_status(status);
    return name && status == CELLHASH_OK;
}

void *allocate(Py_ssize_t count, size_t size)
{
    void *memory = PyMem_Calloc((size_t)count, size);
    if (!memory)
        PyErr_NoMemory();
    return memory;
}

int store_digests(PyObject *list, Py_ssize_t first, const char *digests, Py_ssize_t count,
                  Py_ssize_t size)
{
    for (Py_ssize_t i = 0; i < count; i++) {
        PyObject *digest = PyBytes_FromStringAndSize(digests + i * size, size);
        if (!digest || PyList_SetItem(list, first + i, digest) < 0)
            return -1;
    }
    return 0;
}

/* ---- Streams */

static PyObject *new_stream(PyObject *module, PyObject *name)
{
    const cellhash_algorithm *algorithm;
    cellhash_stream stream;
    (void)module;
    if (!to_algorithm(name, &algorithm))
        return NULL;
    cellhash_init(&stream, algorithm);
    return PyByteArray_FromStringAndSize((const char *)&stream, sizeof stream);
}

static PyObject *wipe_streams(PyObject *module, PyObject *list)
{
    (void)module;
    for (Py_ssize_t i = 0; i < PyList_Size(list); i++) {
        PyObject *stream = PyList_GetItem(list, i);
        if (PyByteArray_Check(stream))
            cellhash_wipe(PyByteArray_AsString(stream), (size_t)PyByteArray_Size(stream));
    }
    return PyErr_Occurred() ? NULL : Py_NewRef(Py_None);
}

/* Borrowing a stream's bytearray as a message keeps it in place. The result is to be freed. */
static cellhash_stream **borrow_streams(borrowed *b, PyObject *iterable)
{
    if (borrow_all(b, iterable, Py_None, Py_None) < 0)
        return NULL;
    cellhash_stream **streams = allocate(b->count, sizeof(cellhash_stream *));
    for (Py_ssize_t i = 0; streams && i < b->count; i++)
        if (b->messages[i].bits == 8 * sizeof(cellhash_stream))
            streams[i] = (cellhash_stream *)b->messages[i].data;
    return streams;
}

static PyObject *update_many(PyObject *module, PyObject *arguments)
{
    cellhash_engine *engine;
    PyObject *owners, *pieces, *bits, *result = NULL;
    borrowed held, b = {0};
    (void)module;
    if (!PyArg_ParseTuple(arguments, "O&OOO", to_engine, &engine, &owners, &pieces, &bits))
        return NULL;
    cellhash_stream **streams = borrow_streams(&held, owners);
    const int ready = streams && borrow_all(&b, pieces, Py_None, bits) == 0;
    if (ready && b.count != held.count) {
        PyErr_Format(PyExc_ValueError, "there are %zd streams but %zd pieces", held.count, b.count);
    } else if (ready) {
        unlocked gil;
        release_gil(&gil);
        const cellhash_status status =
            cellhash_update_many(engine, streams, b.messages, (size_t)b.count);
        retake_gil(&gil);
        result = status == CELLHASH_OK ? Py_NewRef(Py_None) : raise_status(status);
    }
    PyMem_Free(streams);
    give_back(&b);
    give_back(&held);
    return result;
}

static PyObject *final_many(PyObject *module, PyObject *arguments)
{
    cellhash_engine *engine;
    PyObject *owners, *result = NULL;
    Py_ssize_t size;
    borrowed held;
    int squeezing;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "O&Onp", to_engine, &engine, &owners, &size, &squeezing))
        return NULL;
    cellhash_stream **streams = borrow_streams(&held, owners);
    char *digests = streams ? allocate(held.count, (size_t)size) : NULL;
    if (digests) {
        unlocked gil;
        release_gil(&gil);
        const cellhash_status status = (squeezing ? cellhash_squeeze_many : cellhash_final_many)(
            engine, streams, (size_t)held.count, digests, (size_t)size);
        retake_gil(&gil);
        result = status == CELLHASH_OK ? PyList_New(held.count) : raise_status(status);
        if (result && store_digests(result, 0, digests, held.count, size) < 0)
            Py_CLEAR(result);
    }
    PyMem_Free(digests);
    PyMem_Free(streams);
    give_back(&held);
    return result;
}

/* ---- Algorithms and engines */

static PyObject *algorithms(PyObject *module, PyObject *unused)
{
    PyObject *list = PyList_New(0);
    const cellhash_algorithm *a;
    (void)module, (void)unused;
    for (size_t i = 0; list && (a = cellhash_algorithm_at(i)) != NULL; i++) {
        PyObject *row =
            Py_BuildValue("snnNs", cellhash_name(a), (Py_ssize_t)cellhash_digest_bytes(a),
                          (Py_ssize_t)cellhash_block_bytes(a),
                          PyBool_FromLong(cellhash_is_extendable(a)), cellhash_core_name(a));
        if (!row || PyList_Append(list, row) < 0)
            Py_CLEAR(list);
        Py_XDECREF(row);
    }
    return list;
}

static PyObject *canonical_name(PyObject *module, PyObject *name)
{
    const cellhash_algorithm *algorithm;
    (void)module;
    return to_algorithm(name, &algorithm) ? PyUnicode_FromString(cellhash_name(algorithm)) : NULL;
}

static void close_engine(PyObject *capsule)
{
    cellhash_close(PyCapsule_GetPointer(capsule, ENGINE));
}

static PyObject *open_engine(PyObject *module, PyObject *arguments)
{
    int backend, workers;
    const char *device = NULL;
    cellhash_engine *engine;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "ii|y", &backend, &workers, &device))
        return NULL;
    const cellhash_status status =
        backend == CELLHASH_GPU
            ? cellhash_open_gpu(&engine, device, (unsigned)workers)
            : cellhash_open(&engine, (cellhash_backend)backend, (unsigned)workers);
    if (status != CELLHASH_OK)
        return raise_status(status);
    PyObject *capsule = PyCapsule_New(engine, ENGINE, close_engine);
    if (!capsule)
        cellhash_close(engine);
    return capsule;
}

static PyObject *usage(PyObject *module, PyObject *capsule)
{
    cellhash_engine *engine;
    cellhash_usage u;
    (void)module;
    if (!to_engine(capsule, &engine))
        return NULL;
    unlocked gil;
    release_gil(&gil);
    cellhash_get_usage(engine, &u);
    retake_gil(&gil);
    return Py_BuildValue("iINKds", (int)u.backend, u.workers, PyBool_FromLong(u.simulated),
                         (unsigned long long)u.spe_cycles, u.spe_seconds, u.target);
}

static PyMethodDef functions[] = {
    {"algorithms", algorithms, METH_NOARGS, NULL},
    {"canonical_name", canonical_name, METH_O, NULL},
    {"open_engine", open_engine, METH_VARARGS, NULL},
    {"usage", usage, METH_O, NULL},
    {"new_stream", new_stream, METH_O, NULL},
    {"wipe_streams", wipe_streams, METH_O, NULL},
    {"update_many", update_many, METH_VARARGS, NULL},
    {"final_many", final_many, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};

int native_add_hashing(PyObject *module) { return PyModule_AddFunctions(module, functions); }
