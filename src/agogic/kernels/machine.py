"""Machine code for this processor, made and loaded by LLVM."""

import ctypes
from collections.abc import Callable
from itertools import chain

from llvmlite import binding as llvm

# Numba's convention: room for the result and for an exception, then the arguments. It returns 0 unless it raised.
_PROTOTYPE = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_char_p)
_UNREAD = (ctypes.c_void_p * 1)()


def _processor() -> tuple[str, str, str]:
    """The platform, the processor's name, and its features."""
    try:
        features = llvm.get_host_cpu_features().flatten()
    except RuntimeError:  # On some platforms LLVM knows only what the name implies.
        features = ""
    return llvm.get_process_triple(), llvm.get_host_cpu_name(), features


def _target() -> llvm.TargetMachine:
    """A new one each time, since the engine takes its own over."""
    triple, name, features = PROCESSOR
    return llvm.Target.from_triple(triple).create_target_machine(name, features, opt=3, jit=True)


llvm.initialize_native_target()
llvm.initialize_native_asmprinter()
PROCESSOR = _processor()
_engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _target())  # It holds all the code that is loaded.


def object_code(assembly: str, entry_name: str, symbol: str) -> bytes:
    """From LLVM's assembly, of which only the function `entry_name` is made public, as `symbol`."""
    module = llvm.parse_assembly(assembly)
    for value in chain(module.functions, module.global_variables):
        if not value.is_declaration and value.name != entry_name:
            value.linkage = llvm.Linkage.internal
    module.get_function(entry_name).name = symbol
    return _target().emit_object(module)


def loaded(code: bytes, symbol: str) -> Callable[[bytes], int]:
    _engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    _engine.finalize_object()
    entry = _PROTOTYPE(_engine.get_function_address(symbol))
    return lambda arguments: entry(_UNREAD, _UNREAD, arguments)
