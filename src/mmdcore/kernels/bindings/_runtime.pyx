"""The core's version, instruction set and statuses."""

from support cimport (
    MMD_NO_MEMORY,
    MMD_OK,
    mmd_instruction_set,
    mmd_status,
    mmd_status_message,
    mmd_version,
)

from mmdcore.errors import InputError


def version():
    return mmd_version().decode()


def instruction_set():
    """The vector instructions in use: "baseline", "avx2" or "avx512"."""
    return mmd_instruction_set().decode()


def raise_for_status(mmd_status status):
    if status != MMD_OK:
        error = MemoryError if status == MMD_NO_MEMORY else InputError
        raise error(mmd_status_message(status).decode())
