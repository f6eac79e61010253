"""Mutual information from libmmdcore.so, as any language with a C interface would call it."""

import ctypes
from pathlib import Path

import numpy as np

import mmdcore


class Columns(ctypes.Structure):
    _fields_ = (
        ("values", ctypes.c_void_p),
        ("count", ctypes.c_ssize_t),
        ("kinds", ctypes.c_void_p),
        ("bandwidths", ctypes.c_void_p),
    )


library = ctypes.CDLL(str(Path(mmdcore.get_library_dir(), "libmmdcore.so")))
library.mmd_status_message.restype = ctypes.c_char_p

a = np.random.default_rng(0).normal(size=(100, 3))
b = a**2
information = np.empty((3, 3))
status = library.mmd_mutual_information(
    ctypes.c_ssize_t(len(a)),
    ctypes.byref(Columns(a.ctypes.data, 3)),
    ctypes.byref(Columns(b.ctypes.data, 3)),
    information.ctypes,
)
if status:
    raise RuntimeError(library.mmd_status_message(status).decode())
print(information.round(3))
