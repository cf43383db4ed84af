"""How C and Fortran spell what the generator writes."""

import re
from abc import ABC, abstractmethod
from typing import ClassVar

from .model import CELLS, LONG, RECORD, Lines, Procedure, Range, Type, Variable, grouped


def indented(lines: Lines) -> Lines:
    return [f"  {line}" for line in lines]


def length_of(variable: Variable) -> str:
    return f"{variable.length} * one" if variable.is_automatic else str(variable.length)


class Language(ABC):
    suffix: str
    driver: str
    compiler: str  # and its flags, for the reference
    sentinel: str
    forms: ClassVar[dict[str, str]]

    def say(self, form: str, *parts: object) -> str:
        return self.forms[form].format(*parts)

    def directive(self, *words: str) -> str:
        return " ".join([self.sentinel, *filter(None, words)])

    def when(self, condition: str, body: Lines) -> Lines:
        return [self.say("if", condition), *indented(body), self.say("end if")]

    @abstractmethod
    def number(self, value: int) -> str: ...

    @abstractmethod
    def convert(self, value: str, to: Type) -> str:
        """From an integer."""

    @abstractmethod
    def loop(self, loop: Range, body: Lines, declares_index: bool) -> Lines: ...

    @abstractmethod
    def block(self, variables: list[Variable], body: Lines) -> Lines: ...

    @abstractmethod
    def construct(self, name: str, clauses: str, body: Lines) -> Lines: ...

    @abstractmethod
    def argument(self, variable: Variable, passing: str) -> str: ...

    @abstractmethod
    def files(self, procedures: list[Procedure]) -> dict[str, Lines]:
        """In the order in which to compile them. A procedure comes after those that it calls."""


class C(Language):
    suffix, driver, compiler, sentinel = "c", "gpuld-cc", "gcc", "#pragma acc"
    forms: ClassVar = {
        "element": "{}[{}]",
        "member": "{}.{}",
        "section": "{}[0:{}]",
        "assign": "{} = {};",
        "call": "{};",
        "if": "if ({}) {{",
        "end if": "}}",
        "cycle": "continue;",
        "mod": "({}) % {}",
        "long mod": "({}) % {}",
        "abs": "labs({})",
        "choose": "({} ? {} : {})",
        "not": "!({})",
        "bit": "(1L << {})",
        "all but": "~{}",
        "read integer": "(long){}",
        "read real": "(long){}",
        "read logical": "(long){}",
        "read complex": "(long)(creal({0}) + 3 * cimag({0}))",
        "imaginary": "I",
        "update +": "{0} += {1};",
        "update *": "{0} *= {1};",
        "update &": "{0} &= {1};",
        "update |": "{0} |= {1};",
        "update ^": "{0} ^= {1};",
        "update max": "{0} = {0} > {1} ? {0} : {1};",
        "update min": "{0} = {1} < {0} ? {1} : {0};",
        "update &&": "{0} = {0} && {1};",
        "update ||": "{0} = {0} || {1};",
    }

    def number(self, value: int) -> str:
        return grouped(str(value))

    def convert(self, value: str, to: Type) -> str:
        if to.kind == "logical":
            return f"({value} > 0)"
        return value if to == LONG else f"({to.c}){grouped(value)}"

    def loop(self, loop: Range, body: Lines, declares_index: bool) -> Lines:
        index, sign = loop.index.name, "+" if "<" in loop.comparison else "-"
        start = f"{loop.index.type.c} {index}" if declares_index else index
        step = f"{index}{sign * 2}" if loop.stride == "1" else f"{index} {sign}= {loop.stride}"
        return [
            f"for ({start} = {loop.first}; {index} {loop.comparison} {loop.limit}; {step}) {{",
            *indented(body),
            "}",
        ]

    def block(self, variables: list[Variable], body: Lines) -> Lines:
        bounds = [f"[{length_of(variable)}]" if variable.length else "" for variable in variables]
        return [f"{each.type.c} {each.name}{bound};" for each, bound in zip(variables, bounds, strict=True)] + body

    def construct(self, name: str, clauses: str, body: Lines) -> Lines:
        return [self.directive(name, clauses), "{", *indented(body), "}"]

    def argument(self, variable: Variable, passing: str) -> str:
        return variable.name if variable.length or passing == "value" else f"&{variable.name}"

    def _heading(self, procedure: Procedure) -> Lines:
        stars = {"value": "{} {}", "in": "const {} *restrict {}", "inout": "{} *restrict {}"}
        parameters = ", ".join(stars[how].format(each.type.c, each.name) for each, how in procedure.parameters)
        directive = [self.directive("routine", procedure.level)] if procedure.level else []
        return [*directive, f"{'long' if procedure.result else 'void'} {procedure.name}({parameters or 'void'})"]

    def _definition(self, procedure: Procedure) -> Lines:
        body = self.block(procedure.locals, procedure.body + [f"return {procedure.result};"] * bool(procedure.result))
        for variable, passing in procedure.parameters:
            if passing != "value" and not variable.length:
                body = [re.sub(rf"\b{variable.name}\b", f"(*{variable.name})", line) for line in body]
        *directive, heading = self._heading(procedure)
        return ["", *directive, f"{heading} {{", *indented(body), "}"]

    def files(self, procedures: list[Procedure]) -> dict[str, Lines]:
        start = ["#include <complex.h>", "#include <stdlib.h>"]
        start.append(f"{RECORD.c} {{ signed char tag; double weight; int cells[{CELLS}]; }};")
        apart, main = list(start), list(start)
        for procedure in procedures:
            (apart if procedure.is_apart else main).extend(self._definition(procedure))
            if procedure.is_apart:
                *directive, heading = self._heading(procedure)
                main += ["", *directive, f"{heading};"]
        return {"apart.c": apart, "main.c": main}


class Fortran(Language):
    suffix, driver, compiler, sentinel = "f90", "gpuld-fortran", "gfortran -ffree-line-length-none", "!$acc"
    forms: ClassVar = {
        "element": "{}({})",
        "member": "{}%{}",
        "section": "{0}",
        "assign": "{} = {}",
        "call": "call {}",
        "if": "if ({}) then",
        "end if": "end if",
        "cycle": "cycle",
        "mod": "mod({}, {})",
        "long mod": "mod({}, {}_8)",
        "abs": "abs({})",
        "choose": "merge({1}, {2}, {0})",
        "not": "(.not. {})",
        "bit": "ishft(1_8, {})",
        "all but": "not({})",
        "read integer": "int({}, 8)",
        "read real": "int({}, 8)",
        "read logical": "merge(1_8, 0_8, {})",
        "read complex": "int(real({0}) + 3 * aimag({0}), 8)",
        "imaginary": "(0, 1)",
        "update +": "{0} = {0} + {1}",
        "update *": "{0} = {0} * {1}",
        "update iand": "{0} = iand({0}, {1})",
        "update ior": "{0} = ior({0}, {1})",
        "update ieor": "{0} = ieor({0}, {1})",
        "update max": "{0} = max({0}, {1})",
        "update min": "{0} = min({1}, {0})",
        "update .and.": "{0} = {0} .and. {1}",
        "update .or.": "{0} = {0} .or. {1}",
        "update .eqv.": "{0} = {0} .eqv. {1}",
        "update .neqv.": "{0} = {0} .neqv. {1}",
    }

    def number(self, value: int) -> str:
        return grouped(f"{value}_8" if abs(value) >> 31 else str(value))

    def convert(self, value: str, to: Type) -> str:
        forms = {"integer": "int({}, {})", "real": "real({}, {})", "complex": "cmplx({}, kind={})"}
        return forms.get(to.kind, "logical({} > 0, {})").format(value, to.size)

    def loop(self, loop: Range, body: Lines, declares_index: bool) -> Lines:
        step = f", -{loop.stride}" if ">" in loop.comparison else "" if loop.stride == "1" else f", {loop.stride}"
        return [f"do {loop.index.name} = {loop.first}, {loop.limit}{step}", *indented(body), "end do"]

    def _declaration(self, variable: Variable, attribute: str = "") -> str:
        bounds = f"(0:{length_of(variable)} - 1)" if variable.length else ""
        return f"{variable.type.fortran}{attribute} :: {variable.name}{bounds}"

    def block(self, variables: list[Variable], body: Lines) -> Lines:
        return ["block", *indented([*map(self._declaration, variables), *body]), "end block"] if variables else body

    def construct(self, name: str, clauses: str, body: Lines) -> Lines:
        return [self.directive(name, clauses), *indented(body), self.directive("end", name)]

    def argument(self, variable: Variable, passing: str) -> str:
        return variable.name

    def _definition(self, procedure: Procedure) -> Lines:
        attributes = {"value": ", value", "in": ", intent(in)", "inout": ""}
        kind = "function" if procedure.result else "subroutine"
        heading = f"{kind} {procedure.name}({', '.join(variable.name for variable, _ in procedure.parameters)})"
        body = [self.directive("routine", procedure.level)] if procedure.level else []
        body += [self._declaration(variable, attributes[passing]) for variable, passing in procedure.parameters]
        body += [*map(self._declaration, procedure.locals), *procedure.body]
        if procedure.result:
            heading = f"integer(8) {heading}"
            body.append(f"{procedure.name} = {procedure.result}")
        elif procedure.name.startswith("program"):
            heading += " bind(c)"
        return ["", heading, *indented(body), f"end {kind}"]

    def files(self, procedures: list[Procedure]) -> dict[str, Lines]:
        record = f"type record; integer(1) :: tag; real(8) :: weight; integer :: cells(0:{CELLS} - 1); end type"
        apart = ["module apart", "implicit none", record, "contains"]
        main = ["module main", "use apart", "implicit none", "contains"]
        for procedure in procedures:
            (apart if procedure.is_apart else main).extend(self._definition(procedure))
        return {"apart.f90": [*apart, "end module"], "main.f90": [*main, "end module"]}
