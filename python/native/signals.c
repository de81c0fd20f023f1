/* Releasing the GIL for a call of the library, which Ctrl-C can then stop. Python runs signal
 * handlers only in its main thread, so no other has a poll. */
#include "hashing.h"

#include <pthread.h>

static unsigned long main_thread;

static int run_signal_handlers(void *context)
{
    unlocked *u = context;
    PyEval_RestoreThread(u->thread);
    const int raised = PyErr_CheckSignals() < 0;
    u->thread = PyEval_SaveThread();
    return raised;
}

void release_gil(unlocked *u)
{
    const int polled = PyThread_get_thread_ident() == main_thread;
    u->outer = cellhash_set_poll((cellhash_poll){polled ? run_signal_handlers : NULL, u});
    u->thread = PyEval_SaveThread();
}

void retake_gil(unlocked *u)
{
    cellhash_set_poll(u->outer);
    PyEval_RestoreThread(u->thread);
}

static void become_main_thread(void) { main_thread = (unsigned long)pthread_self(); }

int native_watch_signals(void)
{
    PyObject *threading = PyImport_ImportModule("threading");
    PyObject *thread = threading ? PyObject_CallMethod(threading, "main_thread", NULL) : NULL;
    PyObject *ident = thread ? PyObject_GetAttrString(thread, "ident") : NULL;
    if (ident)
        main_thread = PyLong_AsUnsignedLong(ident);
    Py_XDECREF(ident);
    Py_XDECREF(thread);
    Py_XDECREF(threading);
    if (!PyErr_Occurred() && pthread_atfork(NULL, NULL, become_main_thread) != 0)
        PyErr_NoMemory();
    return PyErr_Occurred() ? -1 : 0;
}
