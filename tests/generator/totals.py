"""Reductions, atomics, flags and last values.

A total must not depend on the order of its updates, must stay exact in its type, and should show a lost update. So
where the type is narrow or the operator saturates, only a few chosen iterations change it.
"""

from .model import COMMON_TYPES, INT, LONG, Lines, Place, Scope, Style, Total, Type, Variable
from .values import Writer

MOST_UPDATES = 3
AND, OR, XOR = ("&", "iand"), ("|", "ior"), ("^", "ieor")
ALL, ANY = ("&&", ".and."), ("||", ".or.")


def _operators(writer: Writer, of: Type) -> list[str]:
    bitwise, logical = ([pair[writer.is_fortran] for pair in pairs] for pairs in ([AND, OR, XOR], [ALL, ANY]))
    if of.kind == "logical":
        return logical + [".eqv.", ".neqv."] * writer.is_fortran
    if of.kind == "complex":
        return ["+", "*"]
    return ["+", "+", "+", "*", "max", "min"] + (bitwise + logical * (not writer.is_fortran)) * (of.kind == "integer")


def new_total(writer: Writer, scope: Scope) -> Total:
    of, length = writer.pick_type(), 0
    operator = writer.pick(_operators(writer, of))
    style: Style = "every"
    if writer.chance(0.2):
        style = "last" if writer.chance(0.4, "auto") else "single"
        operator = "flag" if style == "single" and writer.chance(0.5) else "assign"
    elif writer.chance(0.25, "atomics"):
        style, length = "atomic", writer.pick([0, 0, 5])
        is_beyond_c = of.kind == "complex" or operator in ("max", "min", "&&", "||")
        if of.size == 16 or (is_beyond_c and not writer.is_fortran) or writer.chance(0.25):
            of, operator, length = writer.pick([(INT, "ticket", 2), (LONG, "ticket", 2), (INT, "write", length)])
    elif writer.chance(0.2, "array-totals"):
        length = writer.pick([1, 3, 16, 17, 70, 300])
    elif of in COMMON_TYPES and operator not in ("&&", "||") and writer.chance(0.5, "implicit-totals"):
        style = "outermost" if writer.chance(0.4) else "implicit"
    variable = writer.variable("total", of, length)
    return Total(
        Place(variable, variable.name, of, length), operator, style, len(scope.loops), scope.construct == "host"
    )


def first_value(writer: Writer, scope: Scope, total: Total) -> str:
    if total.operator == "*":
        return "3" if total.place.type.size > 1 else "1"
    if total.operator in (*AND, *ALL, *ANY, "ticket"):
        return {"&": "-2", "iand": "-2", "&&": "1", ".and.": "1"}.get(total.operator, "0")
    return writer.say("long mod", writer.value(scope), 31)


def _seldom(writer: Writer, scope: Scope, total: Total, most: int) -> str:
    """A condition that holds in at most so many iterations of the total's nest."""
    period = -(-scope.extent(total.depth) // most)
    return f"{writer.say('mod', scope.cell(total.depth), period)} == {writer.random.randrange(period)}"


def _operand(writer: Writer, scope: Scope, total: Total) -> str:
    of, operator, value = total.place.type, total.operator, writer.value(scope)

    def choose(condition: str, chosen: str, otherwise: int) -> str:
        return writer.say("choose", condition, chosen, long(otherwise))

    def long(number: int) -> str:
        return writer.language.convert(str(number), LONG)

    if operator in (*ALL, *ANY):
        condition = f"({_seldom(writer, scope, total, 1)})"
        condition = writer.say("not", condition) if operator in ALL else condition
        return f"logical({condition}, {of.size})" if writer.is_fortran else condition
    if operator in (*AND, *OR):
        bit = writer.say("bit", writer.position(scope, min(8 * of.size - 1, 40)))
        value = choose(_seldom(writer, scope, total, 2 * of.size), bit, 0)
        value = writer.say("all but", value) if operator in AND else value
    elif operator in ("max", "min"):
        spread = f"{value} * 1013 + {writer.position(scope, 997)}"
        value = writer.say("long mod", spread, min(of.largest, 100_003))
    elif operator == "*":
        sign = long(1) if of.is_unsigned else choose(f"{value} > 0", long(-1), 1)
        value = writer.say("choose", _seldom(writer, scope, total, 2), long(2), sign)
    elif operator == "+" and writer.is_fortran and of.size < 4:
        value = choose(_seldom(writer, scope, total, 10 * of.size**5), writer.say("long mod", value, 4), 0)
    converted = writer.language.convert(value, of)
    if of.kind == "complex":
        turn = writer.say("imaginary")
        return f"({converted} * {turn})" if operator == "*" else f"({converted} * (2 + {turn}))"
    return f"({converted})"


def _take_ticket(writer: Writer, total: Total, ticket: Variable) -> Lines:
    """Whichever iteration gets which, the tickets have the same sum."""
    counter, drawn = (writer.element(total.place, index) for index in "01")
    steps = [writer.say("assign", ticket.name, counter), writer.say("update +", counter, 1)]
    steps = steps if writer.chance(0.5) else steps[::-1]
    capture = [*steps, writer.language.directive("end atomic")] if writer.is_fortran else ["{", *steps, "}"]
    add = writer.say("update +", drawn, ticket.name)
    return [writer.language.directive("atomic capture"), *capture, writer.language.directive("atomic"), add]


def may_update(scope: Scope, total: Total) -> bool:
    most = 1 if total.style == "single" or total.operator == "ticket" else MOST_UPDATES
    is_in_nest = len(scope.loops) > total.depth
    return len(total.updates) < most and is_in_nest and not (total.is_the_hosts and scope.is_redundant)


def update(writer: Writer, scope: Scope, total: Total, ticket: Variable | None) -> Lines:
    place, language = total.place, writer.language
    target = writer.somewhere_in(scope, place)
    total.updates.append(target)
    if ticket:
        return _take_ticket(writer, total, ticket)
    if total.operator == "flag":
        flag = writer.assign(target, place.type, writer.language.convert("77", LONG))
        return language.when(_seldom(writer, scope, total, 3), flag)
    if total.style == "single":
        return language.when(_seldom(writer, scope, total, 1), writer.assign(target, place.type, writer.value(scope)))
    if total.style == "last":
        return writer.assign(target, place.type, writer.value(scope))
    if total.operator == "write":
        store = [language.directive("atomic write"), writer.say("assign", target, 77)]
        return language.when(_seldom(writer, scope, total, 3), store)
    operand = _operand(writer, scope, total)
    if total.style == "atomic":
        return [language.directive("atomic update"), writer.say(f"update {total.operator}", target, operand)]
    if total.operator in ("max", "min") and writer.chance(0.4):
        comparison = ">" if total.operator == "max" else "<"
        return language.when(f"{operand} {comparison} {target}", [writer.say("assign", target, operand)])
    return [writer.say(f"update {total.operator}", target, operand)]
