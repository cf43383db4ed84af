"""The limits and steps of loops. No index leaves its type, even at the step after the last iteration."""

from .model import INDEX_TYPES, INT, Range, Scope, Type, grouped
from .values import Writer

MOST_MISSING = 3  # an empty range ends up to so many steps before it starts


def _count(writer: Writer, around: Scope, extent: int, is_exact: bool) -> int | str:
    if not is_exact:
        if writer.chance(0.04):
            return writer.at_run_time(-writer.random.randint(0, MOST_MISSING))
        if around.loops and writer.chance(0.15):
            outer = writer.pick(around.loops)
            triangle = outer.ordinal if outer.extent <= extent else writer.say("mod", outer.ordinal, extent)
            return writer.pick([triangle, f"{extent} - {grouped(triangle)}"])
        if around.loops and writer.chance(0.1):
            ragged = writer.say("long mod", writer.say("abs", writer.datum(around)), extent + 2)
            return f"{writer.language.convert(ragged, INT)} - 1"
    return writer.at_run_time(extent) if writer.chance(0.6) else extent


def _plus(text: int | str, amount: int) -> str:
    if isinstance(text, int):
        return str(text + amount)
    return f"{text} {'+' if amount > 0 else '-'} {abs(amount)}" if amount else text


def ordinary_range(writer: Writer, count: int | str, extent: int) -> Range:
    index, first = writer.variable("i", INT), writer.pick([0, 0, 1, 2])
    limit = _plus(count, first - writer.is_fortran)
    return Range(index, str(first), limit, "<", "1", _plus(index.name, -first), extent)


def _first(writer: Writer, of: Type, stride: int, extent: int, is_rising: bool) -> int:
    """Near zero or near an end of the type. Longs stay small enough to be operands."""
    largest = min(of.largest, 1 << 50)
    smallest = 0 if of.is_unsigned else -largest
    behind, ahead = (MOST_MISSING + 1) * stride, (extent + 1) * stride
    low, high = (smallest + behind, largest - ahead) if is_rising else (smallest + ahead, largest - behind)
    return writer.pick([low, high, *[min(max(near, low), high) for near in (-7, 0, 5)]])


def new_range(writer: Writer, around: Scope, extent: int, is_exact: bool = False) -> Range:
    """A loop of at most `extent` iterations, whose number may depend on the loops `around`."""
    count, language = _count(writer, around, extent, is_exact), writer.language
    span = extent + MOST_MISSING + 2
    of = INT
    if writer.chance(0.25, "index-types"):
        of = writer.pick_type([each for each in INDEX_TYPES if span <= each.largest])
    stride, is_rising = 1, True
    if writer.chance(0.3, "steps"):
        stride = writer.pick([each for each in (1, 1, 2, 3, 7, 100_000, 1 << 33) if each * span <= of.largest])
        is_rising = writer.chance(0.5)
    if (of, stride, is_rising) == (INT, 1, True):
        return ordinary_range(writer, count, extent)

    def typed(value: int) -> str:
        text = language.number(value)
        return language.convert(text, of) if writer.is_fortran and of != INT else text

    index, first = writer.variable("i", of), _first(writer, of, stride, extent, is_rising)
    sign, is_strict = 1 if is_rising else -1, not writer.is_fortran and writer.chance(0.5)
    # The limit is anywhere between the last iteration's index and the next.
    base = first + sign * (writer.random.randrange(stride) + is_strict - stride)
    if isinstance(count, int):
        limit = typed(base + sign * count * stride)
    else:
        steps = f"{writer.read(grouped(count), INT)} * {language.number(sign * stride)}"
        limit = language.convert(f"{language.number(base)} + {steps}", of)
    step = writer.at_run_time(stride, of) if writer.chance(0.4) else "1" if stride == 1 else typed(stride)
    wide, start = writer.read(index.name, of), language.number(first)
    distance = f"{wide} - {start}" if is_rising else f"{start} - {wide}"
    ordinal = language.convert(distance if stride == 1 else f"({distance}) / {language.number(stride)}", INT)
    comparison = ("<" if is_rising else ">") + ("" if is_strict else "=")
    return Range(index, typed(first), limit, comparison, step, ordinal, extent)
