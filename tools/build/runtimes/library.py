"""Runs in Pyodide. Joins the standard library and pika into one zip of bytecode, so that no visitor compiles them."""

import importlib.util
import marshal
import zipfile

ARCHIVE = "/lib/python314.zip"
UNUSED = (
    "_pyodide/",
    "pyodide/",
    "_pyrepl/",
    "ctypes/",
    "multiprocessing/",
    "wsgiref/",
    "xmlrpc/",
    "pydoc",
    "__phello__",
)
# The flags of a .pyc that is not checked against its source, and that source's hash.
UNCHECKED = b"\1\0\0\0" + bytes(8)


def add(library: zipfile.ZipFile, name: str, content: bytes) -> None:
    # A ZipInfo has a fixed date, so the zip is the same at every build.
    library.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, 9)


def add_modules(library: zipfile.ZipFile, path: str, *, whole: bool) -> None:
    """A whole module keeps its asserts and docstrings, and its source for tracebacks to quote."""
    with zipfile.ZipFile(path) as archive:
        for name in sorted(archive.namelist()):
            if not name.endswith(".py") or name.startswith(UNUSED):
                continue
            source = archive.read(name)
            code = compile(source, f"{ARCHIVE}/{name}", "exec", dont_inherit=True, optimize=0 if whole else 2)
            add(library, f"{name}c", importlib.util.MAGIC_NUMBER + UNCHECKED + marshal.dumps(code))
            if whole:
                add(library, name, source)


with zipfile.ZipFile("/library.zip", "w") as joined:
    add_modules(joined, ARCHIVE, whole=False)
    add_modules(joined, "/pika.whl", whole=True)

with zipfile.ZipFile("/pika.whl") as wheel, open("/pika-licence.txt", "wb") as licence:
    licence.write(wheel.read(next(name for name in wheel.namelist() if name.endswith("/LICENSE"))))
