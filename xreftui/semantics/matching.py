"""Whether a resolved use means one particular definition."""

from typing import NamedTuple

from xreftui.semantics.bindings import wanted
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.overrides import may_be_of, name_of_member, overrides
from xreftui.semantics.resolution import Resolution
from xreftui.semantics.signatures import takes
from xreftui.semantics.symbols import symbol_of
from xreftui.semantics.values import name_of
from xreftui.syntax.tree import Link, Sort, Trait, Use, Want


class Match(NamedTuple):
    """That a use means, or may mean, a definition."""

    is_certain: bool
    because: str = ""  # if it is not certain: what is not known
    via: str | None = None  # the method that it names, in whose place the definition may run
    overloads: tuple[Entity, ...] = ()  # of which it certainly means one

    @property
    def rank(self) -> tuple[bool, bool]:
        """The surest is the least."""
        return not self.is_certain, self.via is not None


CERTAIN = Match(True)


def match(semantics: Semantics, file: File, use: Use, resolution: Resolution, target: Entity) -> Match | None:
    """None if the use certainly means something else."""
    if target in resolution.certain:
        return CERTAIN
    if target in resolution.candidates:
        return Match(False, resolution.because, overloads=resolution.candidates if resolution.are_overloads else ())
    if resolution.unknown and target.is_named(resolution.unknown) and could_name(semantics, file, use, target):
        return Match(False, resolution.because)
    if resolution.dispatches and target.is_named(use.name) and target.is_member:
        return _dispatched(semantics, file, use, resolution, target)
    return None


def could_name(semantics: Semantics, file: File, use: Use, target: Entity) -> bool:
    """Whether a use of which nothing else is known has the form that a use of `target` must have."""
    dialect = target.file.dialect
    if dialect.family != file.dialect.family or (target.has(Trait.UNBOUND) and not target.has(Trait.OVERRIDES)):
        return False
    if (special := semantics.rules(file).could_name(file, use, target)) is not None:
        return special
    if not wanted([target], use.want):
        return False
    if use.link is Link.LABEL:
        return target.sort in (Sort.PARAMETER, Sort.FIELD)
    if target.is_local and not target.is_member:
        return False
    is_counted = use.arguments is not None and dialect.counts_arguments and use.link is not Link.SCOPE
    if is_counted and not _may_take(semantics, target, use):
        return False
    if use.link is not Link.MEMBER or use.is_import or use.want is Want.TYPE:
        return use.link is not Link.NONE or not target.is_member or dialect.implicit_self
    # In a dynamic language a variable may hold a module.
    is_in_module = dialect.dynamic and semantics.rules(target.file).is_importable(target, by_star=False)
    return target.is_member or target.definition.receiver is not None or is_in_module


def _dispatched(semantics: Semantics, file: File, use: Use, resolution: Resolution, target: Entity) -> Match | None:
    """A use of one member may run another, if its object is of a class below the one that it is declared as."""
    receiver = resolution.receiver
    if receiver is None or file.dialect.family != target.file.dialect.family:
        return None
    if resolution.entities:
        base = next((entity for entity in resolution.entities if overrides(semantics, target, entity)), None)
        via = base.qualified if base else None
    else:
        via = name_of_member(receiver, use.name) if could_name(semantics, file, use, target) else None
    if via is None or not may_be_of(semantics, receiver, target):
        return None
    return Match(False, f"the class of the `{name_of(receiver) or 'object'}` at run time", via)


def _may_take(semantics: Semantics, target: Entity, use: Use) -> bool:
    """Defaults may be written in a declaration alone."""
    arguments = use.arguments or ()
    return takes(target, arguments) or any(takes(other, arguments) for other in symbol_of(semantics, target))
