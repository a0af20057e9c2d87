"""Machine code for this processor, made and loaded by LLVM."""

import ctypes
from collections.abc import Callable
from functools import cache

from llvmlite import binding as llvm

ENTRY = "agogic_kernel"
# Numba's convention: room for the result and for an exception, then the arguments. It returns 0 unless it raised.
_PROTOTYPE = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_char_p)
_UNREAD = (ctypes.c_void_p * 1)()
_engines: list[llvm.ExecutionEngine] = []  # The code lives as long as these do.


@cache
def processor() -> tuple[str, str, str]:
    """The platform, the processor's name, and its features."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm.get_process_triple(), llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()


def object_code(assembly: str, entry_name: str) -> bytes:
    """From LLVM's assembly, in which the function of this name is the one to call."""
    module = llvm.parse_assembly(assembly)
    module.get_function(entry_name).name = ENTRY
    return _target().emit_object(module)


def loaded(code: bytes) -> Callable[[bytes], int]:
    _engines.append(engine := llvm.create_mcjit_compiler(llvm.parse_assembly(""), _target()))
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    entry = _PROTOTYPE(engine.get_function_address(ENTRY))
    return lambda arguments: entry(_UNREAD, _UNREAD, arguments)


def _target() -> llvm.TargetMachine:
    """A new one each time, since an engine takes it over."""
    triple, name, features = processor()
    return llvm.Target.from_triple(triple).create_target_machine(name, features, opt=3, jit=True)
