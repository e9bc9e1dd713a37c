"""Read what a function does from its bytecode, which exists even where its source does not."""

import bisect
import dis
import itertools
from collections.abc import Iterator
from types import CodeType
from typing import NamedTuple

# The compiler adds these according to the layout of the lines and to what else is in the file.
PADDING = {"NOP", "EXTENDED_ARG", "PUSH_NULL"}
SAME_AS = {"LOAD_METHOD": "LOAD_ATTR"}

LOADS = {"LOAD_GLOBAL", "LOAD_NAME", "LOAD_DEREF"}
CHANGING_METHODS = {"add", "append", "extend", "setdefault", "update"}
LISTING_METHODS = {"items", "keys", "values"}


def instructions_of(code: CodeType) -> list[dis.Instruction]:
    """List the instructions that do something."""
    return [step for step in dis.get_instructions(code) if step.opname not in PADDING]


def listing(code: CodeType) -> list[object]:
    """List the code's steps without file names, line numbers, comments or docstrings."""
    instructions = instructions_of(code)
    offsets = [step.offset for step in instructions]
    steps: list[object] = [code.co_argcount, code.co_kwonlyargcount]
    for step in instructions:
        argument = step.argval
        if step.opcode in dis.hasjrel:
            argument = bisect.bisect_left(offsets, step.argval)
        elif step.opcode in dis.hasconst and step.arg is not None:
            argument = code.co_consts[step.arg]
        if isinstance(argument, CodeType):
            argument = listing(argument)
        steps.append((SAME_AS.get(step.opname, step.opname), argument))
    for handler in dis.Bytecode(code).exception_entries:  # type: ignore[attr-defined]
        bounds = handler.start, handler.end, handler.target
        steps.append([bisect.bisect_left(offsets, offset) for offset in bounds])
    return steps


def with_inner_code(code: CodeType) -> Iterator[CodeType]:
    """Yield the code, and that of the functions and comprehensions inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from with_inner_code(constant)


class Uses(NamedTuple):
    """The names of the variables outside a function, by what the function does with them."""

    read: set[str]
    assigned: set[str]  # through `global` or `nonlocal`
    changed: set[str]  # in place, as in `seen[word] = ...` or `seen.add(word)`
    looped_over: set[str]
    imported: set[str]  # modules
    attributes: set[str]  # of anything
    assigned_attributes: set[str]


def start_of(step: dis.Instruction) -> tuple[int | None, int | None] | None:
    """Return the line and column at which an instruction's source starts."""
    return step.positions and (step.positions.lineno, step.positions.col_offset)


def uses_of(code: CodeType) -> Uses:
    """Find out what the code does with names from outside."""
    uses = Uses(*(set() for _ in Uses._fields))
    uses.read.update(code.co_freevars)
    for inner in with_inner_code(code):
        uses.attributes.update(inner.co_names)
        instructions = instructions_of(inner)
        # The store in `seen[word] = ...` starts in the source where the load of `seen` does.
        stores = {start_of(s) for s in instructions if s.opname in ("STORE_SUBSCR", "STORE_ATTR")}
        for step, following in itertools.pairwise(instructions):
            if step.opname in ("STORE_GLOBAL", "STORE_DEREF"):
                uses.assigned.add(step.argval)
            elif step.opname == "STORE_ATTR":
                uses.assigned_attributes.add(step.argval)
            elif step.opname == "IMPORT_NAME":
                uses.imported.add(step.argval)
            elif step.opname in LOADS:
                method = following.argval if following.opcode in dis.hasname else None
                if step.opname != "LOAD_DEREF":
                    uses.read.add(step.argval)
                if start_of(step) in stores or method in CHANGING_METHODS:
                    uses.changed.add(step.argval)
                if following.opname == "GET_ITER" or method in LISTING_METHODS:
                    uses.looped_over.add(step.argval)
    return uses
