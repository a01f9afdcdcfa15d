"""A class is an object of its metaclass, which the reader notes as the type that it is `expected` to have."""

from xreftui.semantics.classes import ancestry, class_of, descends
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity
from xreftui.semantics.members import inherited
from xreftui.semantics.resolution import Resolution
from xreftui.semantics.values import Instance, Static
from xreftui.syntax.tree import Link, Want


def member_of_metaclass(semantics: Semantics, receiver: Static, name: str, want: Want) -> Resolution | None:
    """None unless all the class's ancestors are known, as a member of any of them comes first."""
    ancestors = [class_of(ancestor) for ancestor in ancestry(semantics, receiver.instance)]
    if not all(cls and (not cls.file.is_prelude or cls.name in ("object", "Generic")) for cls in ancestors):
        return None
    named = [
        class_of(semantics.type_of(cls.file, cls.definition.expected))
        for cls in ancestors
        if cls and cls.definition.expected is not None
    ]
    for metaclass in filter(None, named):
        if all(other and (other is metaclass or descends(semantics, metaclass, other)) for other in named):
            method = inherited(semantics, Instance(metaclass), name, want)
            return method.through(Instance(metaclass), dispatches=True) if method else None
    return None


def is_new_to_type(member: Entity) -> bool:
    """Whether its class derives from `type` alone, which uses only the members that it has."""
    file, owner = member.file, member.parent
    match owner.definition.bases if owner else ():
        case (int(base),) if file.uses[base].name == "type" and file.uses[base].link is Link.NONE:
            return not file.bound(0, "type") and not hasattr(type, member.name)
    return False
