/* OpenCL's devices, and the times that only a `gpu` engine has. */
#include "hashing.h"

/* A driver's texts need not be UTF-8. */
static PyObject *text(const char *bytes) { return PyUnicode_FromFormat("%s", bytes); }

static PyObject *describe(const cellhash_device *d)
{
    return Py_BuildValue("INNNsIIK", d->number, text(d->name), text(d->platform), text(d->driver),
                         d->kind, d->compute_units, d->clock_mhz,
                         (unsigned long long)d->memory_bytes);
}

static PyObject *list_devices(PyObject *module, PyObject *unused)
{
    const cellhash_device *devices;
    size_t count;
    (void)module, (void)unused;
    const cellhash_status status = cellhash_list_devices(&devices, &count);
    PyObject *list = status == CELLHASH_OK ? PyList_New((Py_ssize_t)count) : raise_status(status);
    for (size_t i = 0; list && i < count; i++) {
        PyObject *row = describe(&devices[i]);
        if (!row || PyList_SetItem(list, (Py_ssize_t)i, row) < 0)
            Py_CLEAR(list);
    }
    return list;
}

static PyObject *gpu_usage(PyObject *module, PyObject *capsule)
{
    cellhash_engine *engine;
    cellhash_gpu_usage usage;
    (void)module;
    if (!to_engine(capsule, &engine))
        return NULL;
    const cellhash_status status = cellhash_get_gpu_usage(engine, &usage);
    return status == CELLHASH_OK
               ? Py_BuildValue("Nd", describe(&usage.device), usage.kernel_seconds)
               : raise_status(status);
}

static PyObject *time_gpu_compression(PyObject *module, PyObject *arguments)
{
    cellhash_engine *engine;
    const cellhash_algorithm *algorithm;
    int threads, blocks;
    double seconds;
    unlocked gil;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "O&O&ii", to_engine, &engine, to_algorithm, &algorithm,
                          &threads, &blocks))
        return NULL;
    release_gil(&gil);
    const cellhash_status status = cellhash_time_gpu_compression(
        engine, algorithm, (uint32_t)threads, (uint32_t)blocks, &seconds);
    retake_gil(&gil);
    return status == CELLHASH_OK ? PyFloat_FromDouble(seconds) : raise_status(status);
}

static PyMethodDef functions[] = {
    {"list_devices", list_devices, METH_NOARGS, NULL},
    {"gpu_usage", gpu_usage, METH_O, NULL},
    {"time_gpu_compression", time_gpu_compression, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};

int native_add_gpu(PyObject *module) { return PyModule_AddFunctions(module, functions); }
