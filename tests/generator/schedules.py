"""The directive of a loop: which levels it takes, and what it leaves to the loops inside."""

from dataclasses import dataclass, replace

from .model import Scope
from .values import Writer


@dataclass(frozen=True)
class Schedule:
    clauses: str | None  # None for a loop with no directive
    inner: Scope
    is_independent: bool = False
    depth: int = 1  # of the loops that the directive covers
    is_forced: bool = False  # there is code between them


def _without_gangs(scope: Scope) -> Scope:
    return replace(scope, free=tuple(level for level in scope.free if not level.startswith("gang")))


def within_one_gang(scope: Scope) -> Scope:
    """For a loop that writes a variable of the code around it. Only `kernels` shares those among its gangs."""
    return scope if scope.construct == "kernels" else _without_gangs(scope)


def _levels(writer: Writer, scope: Scope, is_innermost: bool) -> list[str]:
    if scope.free[0] == "gang(dim:2)":
        return [scope.free[0]]
    must_take_gangs = scope.is_redundant and scope.has_gangs
    first = 0 if must_take_gangs or writer.chance(0.6) else writer.random.randrange(len(scope.free))
    return [scope.free[first], *(level for level in scope.free[first + 1 :] if writer.chance(0.2 + is_innermost / 2))]


def _spelled(writer: Writer, scope: Scope, level: str) -> str:
    if level == "gang" and writer.chance(0.08):
        return f"gang(static:{writer.pick(['*', '1', '3'])})"
    if scope.construct == "kernels" and level in scope.unsized and writer.chance(0.15):
        return f"{level}({writer.pick({'gang': [1, 5], 'worker': [2, 3], 'vector': [32, 64]}[level])})"
    return level


def _tile(writer: Writer, depth: int) -> str:
    sizes = [writer.pick(["*", "1", "2", "3", "8", "32"] if depth < 3 else ["2", "3", "8"]) for _ in range(depth)]
    if writer.chance(0.15, "run-time-tile"):
        sizes[0] = writer.at_run_time(4)
    return f"tile({', '.join(sizes)})"


def automatic(scope: Scope) -> Schedule:
    return Schedule("auto", replace(_without_gangs(scope), is_above_gangs=False))


def _shared_out(writer: Writer, scope: Scope, is_innermost: bool, may_nest: bool) -> Schedule:
    may_leave_unnamed = not scope.is_above_gangs or ("gang" in scope.free and scope.procedure.level is None)
    if may_leave_unnamed and (not scope.free or writer.chance(0.3)):
        levels, inner, takes_gangs = [], _without_gangs(scope), scope.has_gangs
    else:
        levels = _levels(writer, scope, is_innermost)
        inner = replace(scope, free=scope.free[scope.free.index(levels[-1]) + 1 :])
        takes_gangs = levels[0] in ("gang", "gang(dim:1)")
    inner = replace(inner, is_redundant=scope.is_redundant and not takes_gangs, is_above_gangs=inner.has_gangs)
    is_independent = scope.construct != "kernels" or writer.chance(0.5)
    clauses = [_spelled(writer, scope, level) for level in levels]
    if is_independent and (scope.construct == "kernels" or writer.chance(0.1)):
        clauses.append("independent")

    depth, is_forced = 1, False
    if may_nest and is_innermost and not inner.has_gangs and len(levels) < 3 and writer.chance(0.12, "tile"):
        depth, inner = writer.pick([1, 2, 2, 3]), replace(inner, free=())
        clauses.append(_tile(writer, depth))
    elif may_nest and writer.chance(0.25):
        depth = writer.pick([2, 2, 3])
        is_forced = is_independent and writer.chance(0.2, "force")
        clauses.append(f"collapse({'force:' * is_forced}{depth})")
    return Schedule(" ".join(clauses), inner, is_independent, depth, is_forced)


def new_schedule(writer: Writer, scope: Scope, is_innermost: bool, may_nest: bool, wanted: str = "any") -> Schedule:
    """`wanted` is "any", "directive", "shared out", "auto", or "serial" for one that is not said to be independent."""
    if scope.construct == "host" or scope.procedure.level == "seq" or scope.procedure.is_implicit:
        return Schedule("seq" if scope.procedure.level and writer.chance(0.3) else None, scope)
    is_useful = scope.is_redundant and scope.has_gangs and is_innermost
    may_share = bool(scope.free) or (not scope.is_above_gangs and writer.chance(0.3))
    usually = 0.55 if scope.construct == "kernels" else 0.75
    if wanted == "shared out" or (
        wanted in ("any", "directive") and may_share and (is_useful or writer.chance(usually))
    ):
        return _shared_out(writer, scope, is_innermost, may_nest)
    may_be_auto = not scope.is_above_gangs or ("gang" in scope.free and not scope.is_redundant)
    if wanted == "auto" or (may_be_auto and writer.chance(0.35, "auto")):
        return automatic(scope)
    return Schedule("seq" if wanted == "directive" or writer.chance(0.3) else None, scope)
