"""Runs a NumPy oracle, and reads .npz files, in a process that the judge starts and questions.

A message is its length in 16 characters, JSON, and the bytes of the arrays that this lists. The other end is
grader/judge/values/numpy_process.cpp, which checks all shapes and does all comparing.
"""

import faulthandler
import functools
import inspect
import json
import os
import random
import runpy
import sys
import traceback
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

DESCRIPTOR = 3
# By the names of task.toml, where NumPy's differ. It has no bfloat16, which is the upper half of a float32.
DTYPES = {"int": "int32", "unsigned": "uint32", "half": "float16", "float": "float32", "double": "float64"}
TYPE_NAMES = {dtype: name for name, dtype in DTYPES.items()} | {"bool": "uint8"}

Question = Mapping[str, Any]
Values = dict[str, Any]


class Misuse(Exception):
    """The oracle is not written as the task needs it. The second argument is the line."""


def decoded(data: bytes, type_name: str, shape: list[int]) -> Any:
    if type_name == "bfloat16":
        return (np.frombuffer(data, "uint16").astype("uint32") << 16).view("float32").reshape(shape)
    return np.frombuffer(data, DTYPES.get(type_name, type_name)).reshape(shape).copy()


def encoded(name: str, value: Any) -> tuple[dict[str, Any], bytes]:
    if hasattr(value, "detach"):  # PyTorch's.
        value = value.detach().cpu()
        value = (value.float() if "bfloat16" in str(value.dtype) else value).numpy()
    if isinstance(value, str):
        value = value.encode(errors="surrogateescape")
    array = np.frombuffer(value, "uint8") if isinstance(value, bytes | bytearray) else np.asarray(value)
    if array.dtype.kind not in "biuf":
        raise Misuse(f"{name} must be an array of real numbers, not {type(value).__name__} ({array.dtype})")
    array = array.astype("float64" if array.itemsize > 8 else array.dtype.name, copy=False)
    ignored = np.ma.getmaskarray(value).tobytes() if np.ma.is_masked(value) else b""
    type_name = TYPE_NAMES.get(array.dtype.name, array.dtype.name)
    entry = {
        "name": name,
        "type": type_name,
        "shape": array.shape,
        "bytes": array.nbytes,
        "ignored": len(ignored),
    }
    return entry, array.tobytes() + ignored


@functools.cache
def functions_of(file: str, task_function: str) -> dict[str, Callable[..., Any]]:
    """An existing solution may keep the name of the task's function."""
    os.chdir(Path(file).parent)
    sys.path.insert(0, str(Path(file).parent))
    sys.argv = [file]
    defined = runpy.run_path(file, run_name=Path(file).stem)
    defined.setdefault("oracle", defined.get(task_function))
    found = {name: defined[name] for name in ("inputs", "oracle", "compare") if callable(defined.get(name))}
    if not found.keys() - {"inputs"}:
        raise Misuse("there is no function named oracle" + f" or {task_function}" * bool(task_function))
    return found


def first_line(function: Any) -> int:
    return int(getattr(getattr(function, "__code__", None), "co_firstlineno", 1))


def call(function: Callable[..., Any], offered: Values) -> Any:
    """Passes what it has parameters for, as tensors where it is annotated so."""
    chosen: Values = {}
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind is parameter.VAR_KEYWORD:
            chosen = offered | chosen
        elif name in offered:
            chosen[name] = offered[name]
            if "Tensor" in str(parameter.annotation) and "torch" in sys.modules:
                chosen[name] = sys.modules["torch"].as_tensor(offered[name])
        elif parameter.default is parameter.empty and parameter.kind is not parameter.VAR_POSITIONAL:
            known = ", ".join(offered) or "nothing"
            message = f"{function.__name__}() has a parameter {name}, but can be given only: {known}"
            raise Misuse(message, first_line(function))
    return function(**chosen)


def offered_values(question: Question, arrays: Values) -> Values:
    offered = dict(question["scalars"])
    if not question["program"]:
        is_bool = {name for name, type_name in question["types"].items() if type_name == "bool"}
        return offered | {n: a != 0 if n.removeprefix("actual_") in is_bool else a for n, a in arrays.items()}
    if question["do"] == "inputs":
        return offered
    offered["args"] = question["args"]
    for group, stream in [("files", "stdin")] + [("written", "stdout")] * (question["do"] == "compare"):
        texts = {n.partition("/")[2]: a.tobytes() for n, a in arrays.items() if n.startswith(f"{group}/")}
        offered |= {stream: texts.pop(stream, b"").decode(errors="replace"), group: texts}
    return offered


def as_texts(question: Question, results: Values) -> Values:
    """A program's files. Numbers are written out, unless task.toml gives the file a type."""
    results = dict(results.pop("files", {})) | results
    for name, value in results.items():
        if name == "args":
            results[name] = "".join(f"{word}\0" for word in value)
        elif name in question["types"] or isinstance(value, str | bytes | bytearray):
            continue
        elif type_name := question["file_types"].get(name):
            results[name] = np.asarray(value).astype(DTYPES.get(type_name, type_name)).tobytes()
        else:
            table = np.atleast_2d(value)
            rows = table.reshape(len(table), -1).tolist()
            results[name] = "".join(" ".join(str(number + 0) for number in row) + "\n" for row in rows)
    return results


def named_answers(question: Question, result: Any) -> Values:
    """From a dict, a tuple in the order of the outputs, or the only output's value."""
    answer_names: dict[str, str] = dict(question["outputs"]) or {"stdout": "stdout"}
    if isinstance(result, Mapping):
        return {
            answer_names.get(name, str(name)): value for name, value in result.items() if value is not None
        }
    values = result if isinstance(result, tuple) else (result,)
    if len(values) != len(answer_names):
        raise Misuse(f"the oracle returns {len(values)} values, for the outputs {', '.join(answer_names)}")
    return {
        name: value for name, value in zip(answer_names.values(), values, strict=True) if value is not None
    }


def answers_of(oracle: Callable[..., Any], question: Question, offered: Values) -> Values:
    """Like the student's function, it may fill in the outputs that it has parameters for."""
    filled = [name for name in question["shapes"] if name in inspect.signature(oracle).parameters]
    for name in filled:
        dtype = question["types"][name].replace("bfloat16", "float")
        offered.setdefault(name, np.zeros(question["shapes"][name], DTYPES.get(dtype, dtype)))
    result = call(oracle, offered)
    return named_answers(question, {name: offered[name] for name in filled} if result is None else result)


def complaint_of(compare: Callable[..., Any], offered: Values) -> str | None:
    try:
        result = call(compare, offered)
    except AssertionError as error:
        return " ".join(str(error).split()) or "the result fails the task's own check"
    if isinstance(result, str) or result is None:
        return result or None
    return None if result else "the result fails the task's own check"


def answer(question: Question, arrays: Values) -> tuple[Values, Values]:
    """The keys of the reply, and its arrays."""
    if question["do"] == "read":
        with np.load(question["file"]) as archive:
            return {}, dict(archive)
    functions = functions_of(question["file"], question["function"])
    if question["do"] == "describe":
        parameters = {name: [*inspect.signature(f).parameters] for name, f in functions.items()}
        return {"parameters": parameters, "line": first_line(functions.get("oracle"))}, {}
    offered = offered_values(question, arrays)
    if question["do"] == "compare":
        return {"complaint": complaint_of(functions["compare"], offered)}, {}
    if question["do"] == "inputs":
        # Existing code draws from the global generators.
        seed = question["seed"] % 2**32
        random.seed(seed)
        np.random.seed(seed)
        if "torch" in sys.modules:
            sys.modules["torch"].manual_seed(seed)
        results = call(
            functions["inputs"], {"seed": seed, "rng": np.random.default_rng(question["seed"])} | offered
        )
        if not isinstance(results, Mapping):
            raise Misuse("inputs() must return a dict of the inputs, by their names")
    else:
        results = answers_of(functions["oracle"], question, offered) if "oracle" in functions else {}
    return {}, as_texts(question, dict(results)) if question["program"] else dict(results)


def described(error: BaseException, question: Question) -> str:
    """With the innermost line that is the course's."""
    file, line, text = question["file"], None, f"{type(error).__name__}: {error}"
    for frame in traceback.extract_tb(error.__traceback__):
        if (
            Path(frame.filename).is_relative_to(Path(question["course"], "reference"))
            or frame.filename == question["file"]
        ):
            file, line = frame.filename, frame.lineno
    if isinstance(error, SyntaxError):
        file, line, text = error.filename or file, error.lineno, f"SyntaxError: {error.msg}"
    elif isinstance(error, Misuse):
        text, line = error.args[0], (*error.args, None)[1]
    elif isinstance(error, ModuleNotFoundError):
        text += ". List its package under python_packages in assignment.toml"
    return f"{os.path.relpath(file, question['course'])}{f':{line}' if line else ''}: {text}"


def serve(questions: BinaryIO, replies: BinaryIO) -> None:
    while length := questions.read(16):
        question = json.loads(questions.read(int(length)))
        arrays = {
            a["name"]: decoded(questions.read(a["bytes"]), a["type"], a["shape"]) for a in question["arrays"]
        }
        try:
            reply, results = answer(question, arrays)
            parts = [encoded(str(name), value) for name, value in results.items()]
        except BaseException as error:  # An oracle may even call sys.exit().
            reply, parts = {"error": described(error, question)}, []
        text = json.dumps(reply | {"arrays": [entry for entry, _ in parts]}).encode()
        replies.writelines([b"%16d" % len(text), text, *(data for _, data in parts)])
        replies.flush()


if __name__ == "__main__":
    faulthandler.enable()
    with open(DESCRIPTOR, "rb") as questions, open(DESCRIPTOR, "wb", closefd=False) as replies:
        serve(questions, replies)
