"""The `%%gpuld` cell magic."""

import ctypes
import shlex
from typing import Any

from ._compile import LANGUAGES, build
from ._library import Library, load
from ._modules import load_device_code

_USAGE = f"%%gpuld {'|'.join(LANGUAGES)}|nvrtc NAME [--with OTHER]... [--global] [flags]"


class CellMagic:
    def __init__(self, variables: dict[str, Any]) -> None:
        self._variables = variables
        self._made: dict[str, Library] = {}

    def _library_named(self, name: str) -> Library:
        library = self._variables.get(name)
        if not isinstance(library, Library):
            raise ValueError(f"--with takes a variable that holds a gpuld.Library, and {name!r} is none")
        return library

    def _close(self, name: str) -> None:
        if name in self._made:
            self._made.pop(name).close()

    def gpuld(self, line: str, cell: str) -> None:
        """%%gpuld LANGUAGE NAME [--with OTHER]... [--global] [flags]

        Compile the cell as c, c++, fortran or cuda, or with nvrtc as device code alone, and load it as the variable
        NAME. The library that was made under that name before is closed.

        --with OTHER   use the functions, variables and Fortran modules of the library in the variable OTHER
        --global       load it with RTLD_GLOBAL
        """
        words = shlex.split(line)
        if len(words) < 2 or words[0] not in {*LANGUAGES, "nvrtc"} or not words[1].isidentifier():
            raise ValueError(f"the first line must be: {_USAGE}")
        (language, name), rest = words[:2], iter(words[2:])
        flags, libraries, mode = [], [], ctypes.RTLD_LOCAL
        for word in rest:
            if word == "--with":
                libraries.append(self._library_named(next(rest, "")))
            elif word == "--global":
                mode = ctypes.RTLD_GLOBAL
            else:
                flags.append(word)
        source = "\n" + cell  # so that lines are numbered as in the cell
        # The old library goes only once the source has compiled, but before the new one could be bound to it.
        if language == "nvrtc":
            load_device_code(source, flags, name=f"{name}.cu").close()
            self._close(name)
            library = load_device_code(source, flags, libraries=libraries, mode=mode, name=f"{name}.cu")
        else:
            path = build(source, language, flags, libraries, name)
            self._close(name)
            library = load(path, mode)
        self._variables[name] = self._made[name] = library


def load_ipython_extension(shell: Any) -> None:
    """What `%load_ext gpuld` calls."""
    shell.register_magic_function(CellMagic(shell.user_ns).gpuld, "cell", "gpuld")
