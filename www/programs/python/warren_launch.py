"""Readies the interpreter once, and then runs a program as `python script.py` would."""

import atexit
import gc
import importlib
import logging
import os
import random
import sys
import time
import traceback
import types
from typing import Any, NoReturn

import warren_host as host
import warren_sockets
import warren_system

# Every process starts from the memory in which these have been imported, and so does not wait for them.
COMMON_MODULES = (
    *("pika", "pika.exchange_type", "argparse", "base64", "dataclasses", "datetime", "decimal"),
    *("encodings.idna", "hashlib", "json", "logging.handlers", "pathlib", "pprint", "queue"),
    *("secrets", "sqlite3", "_strptime", "uuid"),
)
# Why a module is missing, where that is not simply that it is.
REFUSED_MODULES = {"multiprocessing": "processes"}


def prepare() -> None:
    warren_sockets.install()
    warren_system.install()
    for name in COMMON_MODULES:
        importlib.import_module(name)
    warren_system.adapt_pika()
    gc.collect()
    gc.freeze()


def is_shown(frame: traceback.FrameSummary) -> bool:
    return not frame.filename.startswith(os.path.dirname(__file__))


def line_of(error: BaseException) -> int | None:
    if isinstance(error, SyntaxError) and error.filename == host.script:
        return error.lineno
    own = [
        line
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_code.co_filename == host.script
    ]
    return own[-1] if own else None


def report(error: BaseException) -> dict[str, Any]:
    """Prints a traceback, unless the cause is a limit of the sandbox."""
    line = line_of(error)
    if isinstance(error, MemoryError):
        host.stop("memory", at=line)
    if isinstance(error, ModuleNotFoundError) and error.name and "." not in error.name:
        host.stop("unsupported", REFUSED_MODULES.get(error.name, f"package {error.name}"), line)
    summary = traceback.TracebackException.from_exception(error)
    link: traceback.TracebackException | None = summary
    while link:
        link.stack[:] = filter(is_shown, link.stack)
        link = link.__cause__ or link.__context__
    if sys.excepthook is sys.__excepthook__:
        sys.stderr.write("".join(summary.format()))
    else:
        sys.excepthook(type(error), error, error.__traceback__)
    # A syntax error's own text comes after the indented lines that quote the source.
    message = next(text for text in summary.format_exception_only() if not text.startswith(" "))
    return {"message": message.strip()[:2000], "line": line}


def code_of(leaving: SystemExit) -> int:
    if leaving.code is None or isinstance(leaving.code, int):
        return leaving.code or 0
    print(leaving.code, file=sys.stderr)
    return 1


def run() -> NoReturn:
    start = host.start()
    host.script = start["script"]
    sys.argv = [os.path.basename(host.script), *start["args"]]
    random.seed()
    vars(logging).update(_startTime=time.time_ns())
    main = sys.modules["__main__"] = types.ModuleType("__main__")
    vars(main).update(__file__=host.script, __builtins__=sys.modules["builtins"])
    code, error = 0, None
    try:
        exec(compile(start["source"], host.script, "exec", dont_inherit=True), vars(main))  # noqa: S102
    except SystemExit as leaving:
        code = code_of(leaving)
    except BaseException as uncaught:  # noqa: BLE001
        code, error = 1, report(uncaught)
    atexit._run_exitfuncs()
    # Files that were left open are flushed as they are freed.
    for name in reversed(list(vars(main))):
        vars(main)[name] = None
    gc.collect()
    host.end(code, error)
