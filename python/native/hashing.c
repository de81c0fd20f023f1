/* libcellhash for Python. Algorithms are names, engines are capsules, and a stream is a bytearray
 * that holds a cellhash_stream. Every call that hashes releases the GIL. */
#include "native.h"

#include "cellhash.h"

static const char ENGINE[] = "cellhash.engine";

static PyObject *raise_status(cellhash_status status)
{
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

static int to_engine(PyObject *object, void *engine)
{
    return (*(cellhash_engine **)engine = PyCapsule_GetPointer(object, ENGINE)) != NULL;
}

static int to_algorithm(PyObject *object, void *algorithm)
{
    const char *name = PyUnicode_AsUTF8AndSize(object, NULL);
    const cellhash_status status = name ? cellhash_find(name, algorithm) : CELLHASH_OK;
    if (status != CELLHASH_OK)
        raise_status(status);
    return name && status == CELLHASH_OK;
}

/* ---- Borrowing the messages' memory */

typedef struct {
    PyObject *owners; /* a tuple, so that no other thread can drop a message */
    Py_ssize_t count;
    cellhash_message *messages;
    Py_buffer *views; /* of the messages that are not bytes */
    Py_ssize_t views_held;
} borrowed;

static void give_back(borrowed *b)
{
    for (Py_ssize_t i = 0; i < b->views_held; i++)
        PyBuffer_Release(&b->views[i]);
    PyMem_Free(b->views);
    PyMem_Free(b->messages);
    Py_XDECREF(b->owners);
}

static int borrow_one(borrowed *b, Py_ssize_t i)
{
    PyObject *item = PyTuple_GetItem(b->owners, i);
    char *data;
    Py_ssize_t size;
    if (PyBytes_CheckExact(item)) {
        PyBytes_AsStringAndSize(item, &data, &size);
    } else {
        if (!PyObject_CheckBuffer(item)) {
            PyErr_Format(PyExc_TypeError, "message %zd must be bytes-like, not %R%s", i,
                         (PyObject *)Py_TYPE(item),
                         PyUnicode_Check(item) ? "; encode it first" : "");
            return -1;
        }
        if (!b->views && !(b->views = PyMem_Calloc((size_t)(b->count - i), sizeof *b->views))) {
            PyErr_NoMemory();
            return -1;
        }
        if (PyObject_GetBuffer(item, &b->views[b->views_held], PyBUF_SIMPLE) < 0)
            return -1;
        data = b->views[b->views_held].buf;
        size = b->views[b->views_held++].len;
    }
    b->messages[i] = (cellhash_message){data, 8 * (uint64_t)size};
    return 0;
}

/* `bits` is None, or a tuple with each message's length. */
static int shorten(borrowed *b, PyObject *bits)
{
    if (bits == Py_None)
        return 0;
    if (PyTuple_Size(bits) != b->count) {
        PyErr_Format(PyExc_ValueError, "there are %zd messages but %zd lengths", b->count,
                     PyTuple_Size(bits));
        return -1;
    }
    for (Py_ssize_t i = 0; i < b->count; i++) {
        const long long wanted = PyLong_AsLongLong(PyTuple_GetItem(bits, i));
        if (wanted == -1 && PyErr_Occurred())
            return -1;
        if (wanted < 0 || (uint64_t)wanted > b->messages[i].bits) {
            PyErr_Format(PyExc_ValueError,
                         "message %zd has %llu bits, so its length cannot be %lld", i,
                         (unsigned long long)b->messages[i].bits, wanted);
            return -1;
        }
        b->messages[i].bits = (uint64_t)wanted;
    }
    return 0;
}

/* Whatever it returns, give_back must follow. */
static int borrow(borrowed *b, PyObject *iterable, PyObject *bits)
{
    *b = (borrowed){.owners = PySequence_Tuple(iterable)};
    if (!b->owners)
        return -1;
    b->count = PyTuple_Size(b->owners);
    if (!(b->messages = PyMem_Calloc((size_t)b->count, sizeof *b->messages))) {
        PyErr_NoMemory();
        return -1;
    }
    for (Py_ssize_t i = 0; i < b->count; i++)
        if (borrow_one(b, i) < 0)
            return -1;
    return shorten(b, bits);
}

/* ---- Digests */

static char *room_for_digests(Py_ssize_t count, Py_ssize_t size)
{
    char *digests = PyMem_Calloc((size_t)count, (size_t)size);
    if (!digests)
        PyErr_NoMemory();
    return digests;
}

/* Frees `digests`. */
static PyObject *list_of_digests(cellhash_status status, char *digests, Py_ssize_t count,
                                 Py_ssize_t size)
{
    PyObject *list = status == CELLHASH_OK ? PyList_New(count) : raise_status(status);
    for (Py_ssize_t i = 0; list && i < count; i++) {
        PyObject *digest = PyBytes_FromStringAndSize(digests + i * size, size);
        if (!digest || PyList_SetItem(list, i, digest) < 0)
            Py_CLEAR(list);
    }
    PyMem_Free(digests);
    return list;
}

static PyObject *hash_many(PyObject *module, PyObject *arguments)
{
    cellhash_engine *engine;
    const cellhash_algorithm *algorithm;
    PyObject *messages, *bits, *result = NULL;
    Py_ssize_t size;
    borrowed b;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "O&O&OOn", to_engine, &engine, to_algorithm, &algorithm,
                          &messages, &bits, &size))
        return NULL;
    char *digests = borrow(&b, messages, bits) == 0 ? room_for_digests(b.count, size) : NULL;
    if (digests) {
        PyThreadState *thread = PyEval_SaveThread();
        const cellhash_status status = cellhash_hash_many(engine, algorithm, b.messages,
                                                          (size_t)b.count, digests, (size_t)size);
        PyEval_RestoreThread(thread);
        result = list_of_digests(status, digests, b.count, size);
    }
    give_back(&b);
    return result;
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

/* Borrowing a stream's bytearray as a message keeps it in place. The result is to be freed. */
static cellhash_stream **borrow_streams(borrowed *b, PyObject *iterable)
{
    if (borrow(b, iterable, Py_None) < 0)
        return NULL;
    cellhash_stream **streams = PyMem_Calloc((size_t)b->count, sizeof(cellhash_stream *));
    if (!streams)
        PyErr_NoMemory();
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
    const int ready = streams && borrow(&b, pieces, bits) == 0;
    if (ready && b.count != held.count) {
        PyErr_Format(PyExc_ValueError, "there are %zd streams but %zd pieces", held.count, b.count);
    } else if (ready) {
        PyThreadState *thread = PyEval_SaveThread();
        const cellhash_status status =
            cellhash_update_many(engine, streams, b.messages, (size_t)b.count);
        PyEval_RestoreThread(thread);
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
    (void)module;
    if (!PyArg_ParseTuple(arguments, "O&On", to_engine, &engine, &owners, &size))
        return NULL;
    cellhash_stream **streams = borrow_streams(&held, owners);
    char *digests = streams ? room_for_digests(held.count, size) : NULL;
    if (digests) {
        PyThreadState *thread = PyEval_SaveThread();
        const cellhash_status status =
            cellhash_final_many(engine, streams, (size_t)held.count, digests, (size_t)size);
        PyEval_RestoreThread(thread);
        result = list_of_digests(status, digests, held.count, size);
    }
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
    cellhash_engine *engine;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "ii", &backend, &workers))
        return NULL;
    const cellhash_status status =
        cellhash_open(&engine, (cellhash_backend)backend, (unsigned)workers);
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
    PyThreadState *thread = PyEval_SaveThread();
    cellhash_get_usage(engine, &u);
    PyEval_RestoreThread(thread);
    return Py_BuildValue("iINKds", (int)u.backend, u.workers, PyBool_FromLong(u.simulated),
                         (unsigned long long)u.spe_cycles, u.spe_seconds, u.target);
}

static PyMethodDef functions[] = {
    {"algorithms", algorithms, METH_NOARGS, NULL},
    {"canonical_name", canonical_name, METH_O, NULL},
    {"open_engine", open_engine, METH_VARARGS, NULL},
    {"usage", usage, METH_O, NULL},
    {"hash_many", hash_many, METH_VARARGS, NULL},
    {"new_stream", new_stream, METH_O, NULL},
    {"update_many", update_many, METH_VARARGS, NULL},
    {"final_many", final_many, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};

int native_add_hashing(PyObject *module) { return PyModule_AddFunctions(module, functions); }
