"""A mixin or an abstract class may use members of `self` that only the classes below it have."""

from xreftui.semantics.classes import ancestry, class_of
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.members import inherited, member
from xreftui.semantics.overrides import descendants
from xreftui.semantics.resolution import Resolution, either
from xreftui.semantics.values import Instance
from xreftui.syntax.tree import Sort, Use, Want


def supplied_by_subclasses(semantics: Semantics, file: File, use: Use) -> Resolution | None:
    """None unless the use is a member of `self` that its own class certainly lacks."""
    if not isinstance(use.receiver, int) or file.uses[use.receiver].name != "self":
        return None
    own = semantics.value_of(file, use.receiver)
    if not isinstance(own, Instance) or inherited(semantics, own, use.name, use.want):
        return None
    if not _has_only_declared_members(semantics, own.cls):
        return None
    subclasses = map(Instance, descendants(semantics, own.cls))
    ways = [
        member(semantics, file, subclass, use.name, use.want)
        for subclass in subclasses
        if inherited(semantics, subclass, use.name, use.want) or not _has_only_declared_members(semantics, subclass.cls)
    ]
    return either(ways, f"which subclass of `{own.cls.name}` it is") if any(way.entities for way in ways) else None


def _has_only_declared_members(semantics: Semantics, cls: Entity) -> bool:
    ancestors = map(class_of, ancestry(semantics, Instance(cls)))
    is_seen = all(
        above and above.sort is Sort.TYPE and (not above.file.is_prelude or above.name in ("object", "ABC", "Generic"))
        for above in ancestors
    )
    return is_seen and not inherited(semantics, Instance(cls), "__getattr__", Want.FUNCTION)
