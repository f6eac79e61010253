# The module's functions are for Cython to cimport. See capi.pxd.
__pyx_capi__: dict[str, object]
