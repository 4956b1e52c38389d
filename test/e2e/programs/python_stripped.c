/* An extension whose static functions have no names. One of them reaches the next through the interpreter. */
#include "cpu_time.h"

extern long _Py_NoneStruct;
void *PyCFunction_NewEx(void *method, void *self, void *module);
void *PyObject_CallNoArgs(void *function);
void Py_IncRef(void *object);

static void *spin(void *self)
{
    FOR_CPU_SECONDS (0.15)
        for (volatile int i = 0; i < 1000000; i++)
            continue;
    Py_IncRef(self);
    return self;
}

static void relay(void)
{
    enum { METH_NOARGS = 4 };
    static struct {
        const char *name;
        void *(*function)(void *);
        int flags;
        const char *documentation;
    } method = {"spin", spin, METH_NOARGS, ""};
    PyObject_CallNoArgs(PyCFunction_NewEx(&method, &_Py_NoneStruct, 0));
}

void (*hidden)(void) = relay;

void named(void)
{
    spin(&_Py_NoneStruct);
}
