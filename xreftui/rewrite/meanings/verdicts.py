"""Whether an occurrence means the subject.

The resolver is believed where it finds a definition. Where it finds none, or where a construct ties a name to
something that it does not follow, the occurrence is only possible.
"""

import re
from functools import cache
from typing import NamedTuple

from tree_sitter import Node

from xreftui.model.languages import is_prose, language_of
from xreftui.model.reference import Kind
from xreftui.navigate.meaning.entities import Entity, File, Meaning, Sureness
from xreftui.rewrite.identifiers import is_called_unnamed, spelling_of
from xreftui.rewrite.meanings import constructs
from xreftui.rewrite.meanings.subject import DEFINING, Local, Subject, is_label
from xreftui.rewrite.occurrence import Certainty
from xreftui.source.source import Mention
from xreftui.syntax.facts import UseRow
from xreftui.syntax.tree import Access, Link, Sort, Trait

_OF_AN_OBJECT = (Link.MEMBER, Link.SELF, Link.SUPER)
_HAS_NO_BLOCK_SCOPE = ("python", "php", "shell")
_HARMLESS_BASES = re.compile(r"object|ABC|Generic|Protocol|NamedTuple|Serializable|Cloneable")
_MAY_BE_NAMESAKE = "it may mean a namesake"


class Verdict(NamedTuple):
    certainty: Certainty
    cause: str = ""
    defines: bool = False
    form: str = "{new}"


_CERTAIN, _NAMESAKE = Verdict(Certainty.CERTAIN), Verdict(Certainty.NAMESAKE)


def _doubt(cause: str, *, defines: bool = False, form: str = "{new}") -> Verdict:
    return Verdict(Certainty.POSSIBLE, cause, defines, form)


class Judge:
    def __init__(self, subject: Subject) -> None:
        self._subject, self._program, self._scopes = subject, subject.program, subject.scopes
        self._kinship, self._why_tied = subject.kinship, cache(self._find_why_tied)
        self._is_only_declared = all(not (e.is_defined or self._scopes.is_member(e)) for e in subject.named)

    def judge(self, file: File, line: int, mention: Mention) -> Verdict:
        if mention.role in (Kind.COMMENT, Kind.STRING) or is_prose(file.path):
            return self._judge_prose(file, line, mention)
        if mention.role is Kind.UNKNOWN:
            is_out_of_reach = self._subject.locals and all(local.file is not file for local in self._subject.locals)
            return _NAMESAKE if is_out_of_reach else _doubt("the file could not be classified")
        at = file.use_at(self._subject.word, line, mention.column)
        entity = self._subject.defined_at(file, line, mention.column)
        if self._subject.locals:
            return self._judge_for_locals(file, line, None if at is None else file.use(at), entity)
        if entity:
            return self._judge_definition(entity)
        if at is not None:
            return self._judge_use(file, at)
        if destructor := self._subject.defined_at(file, line, mention.column, "~"):
            return _CERTAIN if self._scopes.parent(destructor) in self._subject.family else _NAMESAKE
        return _doubt("what it does there is not known") if self._subject.named else _CERTAIN

    def _judge_prose(self, file: File, line: int, mention: Mention) -> Verdict:
        if self._subject.locals and not any(
            local.file is file and line in _with_comment(local) for local in self._subject.locals
        ):
            return _NAMESAKE
        node = self._subject.node(file, line, mention.column) if mention.role is Kind.STRING else None
        cause = constructs.why_string_names(node, self._subject.word.encode()) if node else ""
        is_in_reach = "format" in cause if self._subject.locals else self._is_in_language(file)
        return _doubt(cause) if cause and is_in_reach else Verdict(Certainty.PROSE)

    def _judge_for_locals(self, file: File, line: int, use: UseRow | None, entity: Entity | None) -> Verdict:
        node = self._subject.node(file, line, use.column) if use else None
        if use and (is_label(use) or (node and constructs.is_key(node))):
            takers = (local for local in self._subject.locals if local.file.dialect.family == file.dialect.family)
            if any(map(self._subject.is_passed_by_keyword, takers)):
                return _doubt("a keyword argument, which may be for this parameter")
            if not (node and constructs.is_shorthand(node)):
                return _NAMESAKE
        around = [local for local in self._subject.locals if local.file is file and line in local.lines]
        if not around or (use and use.link is not Link.NONE):
            return _NAMESAKE
        if entity and not use and (self._scopes.is_member(entity) or entity is around[0].function):
            return _NAMESAKE
        if entity or not (use and use.local):
            return _doubt("it may be this variable or a namesake")
        local, defines = self._subject.local_of(file, use), use.kind in DEFINING
        if language_of(file.path).grammar in _HAS_NO_BLOCK_SCOPE:
            if local not in around:
                return _NAMESAKE
        elif local not in around or len(self._subject.introductions(local)) > 1:
            return _doubt("the function has several variables of this name", defines=defines and local in around)
        if node and constructs.is_shorthand(node):
            return _doubt("a shorthand property, which is a key too", defines=defines, form="{old}: {new}")
        is_parameter = defines and use.access is not Access.WRITE and file.dialect.family == "python"
        is_in_test = local.function and local.function.name.startswith("test")
        if is_parameter and node and (is_in_test or constructs.has_unknown_decorator(node)):
            return _doubt("a framework may pass this parameter by its name", defines=True)
        return Verdict(Certainty.CERTAIN, defines=defines)

    def _judge_definition(self, entity: Entity) -> Verdict:
        if entity not in self._subject.family:
            return _doubt(cause) if (cause := self._why_tied(entity)) else _NAMESAKE
        cause = self._why_name_is_fixed(entity)
        return _doubt(cause, defines=True) if cause else Verdict(Certainty.CERTAIN, defines=True)

    def _why_name_is_fixed(self, entity: Entity) -> str:
        """What may depend on a definition's name, beyond the code that names it."""
        file = entity.file
        if entity.is_function and is_called_unnamed(entity.name, spelling_of(file.path)):
            return f"{spelling_of(file.path).language} calls it by this name"
        if entity.sort is Sort.TYPE and file.path.rpartition("/")[2] == f"{entity.name}.java":
            head = b" ".join(map(file.source.text_at, range(entity.first_line, entity.line + 1)))
            return "its file must be renamed with it" if re.search(rb"\bpublic\b", head) else ""
        if entity.sort is Sort.NAMESPACE and not file.is_c and self._subject.word in self._program.path_parts:
            return "a file or folder may have to be renamed with it"
        if (node := self._subject.node(file, entity.line, entity.column)) and constructs.has_unknown_decorator(node):
            return "a decorator may register it by this name"
        if entity.has(Trait.OVERRIDES) and not self._kinship.overridden(entity):
            return "it overrides a method outside the checkout"
        is_private = re.search(rb"\bprivate\b|#$", file.source.text_at(entity.line)[: entity.column + 1])
        can_override = file.dialect.dynamic or (entity.is_function and not entity.has(Trait.STATIC))
        if can_override and not is_private and self._scopes.is_member(entity) and not self._kinship.constructed(entity):
            owner = self._scopes.parent(entity)
            for heir in [entity, *(self._scopes.lineage(owner) if owner else ())]:
                for name, base in zip(heir.bases, self._scopes.bases(heir), strict=True):
                    if not (base and base.classes) and not _HARMLESS_BASES.match(name):
                        return f"it may override a member of {name.partition('<')[0]}, which is outside the checkout"
        return ""

    def _find_why_tied(self, namesake: Entity) -> str:
        """Why a definition outside the family may have to keep one name with it."""
        dialect = namesake.file.dialect
        for entity in self._subject.family:
            if entity.file.dialect.family != dialect.family:
                continue
            if entity.path == namesake.path and _may_define_one_thing(entity.file, namesake.file):
                return "it may be another definition of the same thing"
            if not (self._is_property(entity) and self._is_property(namesake)):
                continue
            owner, other = self._scopes.parent(entity), self._scopes.parent(namesake)
            if dialect.family == "script" and not (_is_class(owner) and _is_class(other)):
                return "one type may stand in for the other, by having this member"
            can_override = dialect.dynamic or (entity.is_function and namesake.is_function)
            is_alike = can_override and owner is not other and entity.most == namesake.most
            if is_alike and owner and other in self._subject.relatives(owner):
                return "a class inherits both this and the symbol"
        return ""

    def _judge_use(self, file: File, at: int) -> Verdict:
        use = file.use(at)
        if not self._is_in_language(file):
            is_foreign_call = not use.local and not self._subject.meaning(file, at).candidates
            is_c = any(entity.file.is_c and entity.is_function for entity in self._subject.family)
            return _doubt("another language may call it") if is_c and is_foreign_call else _NAMESAKE
        node = self._subject.node(file, use.line, use.column)
        if verdict := self._judge_construct(file, use, node):
            return verdict
        if use.local:
            return _NAMESAKE
        verdict = self._judge_meaning(file, at)
        if verdict is _NAMESAKE:
            return verdict
        if node and constructs.is_shorthand(node):
            keeps_key = not constructs.is_destructured(node) and all(entity.is_data for entity in self._subject.family)
            return _doubt("a shorthand property, which is a key too", form="{old}: {new}" if keeps_key else "{new}")
        if verdict is _CERTAIN and use.link is Link.NONE and not file.is_c and self._may_be_local(file, use):
            return _doubt("the function has a variable of this name too")
        may_be_module = file.dialect.family in ("python", "rust") and use.kind is not Kind.CALL
        if verdict is _CERTAIN and may_be_module and self._subject.word in self._program.path_parts:
            return _doubt("a module has this name too")
        return verdict

    def _judge_construct(self, file: File, use: UseRow, node: Node | None) -> Verdict | None:
        """For the constructs that name a member as if it were a variable."""
        has_member = any(map(self._is_property, self._subject.family))
        fields = [entity for entity in self._subject.family if entity.sort is Sort.FIELD]
        may_be_imported = node and self._subject.family and use.local and constructs.is_destructured(node)
        if may_be_imported or (has_member and node and constructs.is_shorthand(node)):
            return _doubt("a shorthand property, whose key may be the symbol", form="{new}: {old}")
        if fields and is_label(use):
            return _doubt("a keyword argument, which may set this field")
        if use.local and fields:
            parameters = self._subject.introductions(self._subject.local_of(file, use))
            if any(self._subject.defined_at(file, first.line, first.column) in fields for first in parameters):
                return _CERTAIN  # a constructor's parameter that is the field too
        is_last_argument = use.target >= 0 and use.link is Link.NONE and file.after(use).lstrip().startswith(b")")
        if fields and file.is_c and is_last_argument and file.before(use).endswith(b","):
            callee = self._subject.linker.resolver.meaning(file, use.target).candidates
            if all(entity.sort is Sort.MACRO for entity in callee):
                return _doubt("a macro may take it for the name of a member")
        return None

    def _judge_meaning(self, file: File, at: int) -> Verdict:
        use, meaning = file.use(at), self._subject.meaning(file, at)
        if not self._subject.family:
            if use.link in _OF_AN_OBJECT:
                return _doubt("the type of what stands before it is not known")
            return _doubt(_MAY_BE_NAMESAKE) if self._subject.named or self._subject.is_qualified else _CERTAIN
        candidates = (*meaning.candidates, *meaning.replacements)
        if not candidates and file.is_c and use.link is Link.NONE and self._is_only_declared:
            return _CERTAIN
        if not candidates:
            return _NAMESAKE if self._is_ruled_out(file, at, meaning) else _doubt(_why_unresolved(file, use))
        own = [entity for entity in candidates if entity in self._subject.family]
        is_sure = meaning.sureness >= Sureness.OVERLOADS
        if len(own) == len(candidates) and (is_sure or len(own) > 1):
            return _CERTAIN
        if own or any(map(self._why_tied, candidates)):
            return _doubt("it may mean an overload" if meaning.sureness is Sureness.OVERLOADS else _MAY_BE_NAMESAKE)
        return _NAMESAKE if is_sure or self._is_ruled_out(file, at, meaning) else _doubt(_MAY_BE_NAMESAKE)

    def _is_ruled_out(self, file: File, at: int, meaning: Meaning) -> bool:
        """Whether a rule of the language says that a use, whose definition is not known, is not the symbol."""
        use, scopes, family = file.use(at), self._scopes, self._subject.family
        are_members = all(map(scopes.is_member, family))
        if file.is_c and all(e.file is not file and e.is_defined and scopes.includes.is_private(e) for e in family):
            return True
        if use.link is Link.NONE:
            holder = file.holder(use)
            needs_object = not (file.is_c or file.dialect.implicit_self)
            return are_members and needs_object and (holder is None or holder.is_function)
        if meaning.is_open and use.link in _OF_AN_OBJECT and not file.dialect.dynamic:
            is_import = file.source.text_at(use.line).lstrip().startswith((b"import", b"using"))
            is_macro = any(entity.sort is Sort.MACRO for entity in family)
            may_be = any(self._kinship.may_be_member(entity, file, use, meaning.sureness) for entity in family)
            return (are_members or file.is_c) and not (may_be or is_import or is_macro)
        is_of_built_in_type = meaning == Meaning() and use.link is Link.MEMBER
        return is_of_built_in_type and scopes.qualified(file, at, None) is None

    def _is_in_language(self, file: File) -> bool:
        return not self._subject.family or any(
            entity.file.dialect.family == file.dialect.family for entity in self._subject.family
        )

    def _is_property(self, entity: Entity) -> bool:
        """A member, or a method in an object's literal."""
        if self._scopes.is_member(entity):
            return True
        node = (
            self._subject.node(entity.file, entity.line, entity.column)
            if entity.file.dialect.family == "script"
            else None
        )
        return bool(node and constructs.is_property(node) and entity.sort is not Sort.ENUMERATOR)

    def _may_be_local(self, file: File, use: UseRow) -> bool:
        return file.dialect.dynamic and self._subject.local_of(file, use).function is not None


def _is_class(entity: Entity | None) -> bool:
    return bool(entity and entity.sort is Sort.TYPE and not entity.has(Trait.INTERFACE))


def _may_define_one_thing(file: File, other: File) -> bool:
    """Whether one is the other's stub, or a variant of it for another platform, or they share their names."""
    if file is other or file.is_c:
        return False
    stems = {path.rpartition("/")[2].partition(".")[0] for path in (file.path, other.path)}
    is_shared = file.dialect.packages or len(stems) == 1
    return (is_shared and file.folder == other.folder) or (file.dialect.shares_names and not file.dialect.packages)


def _why_unresolved(file: File, use: UseRow) -> str:
    if (holder := file.holder(use)) and holder.sort is Sort.MACRO:
        return f"it is in the body of the macro {holder.name}"
    if use.link is Link.NONE:
        return "its definition was not found"
    return (
        f"the type of `{file.use(use.receiver).name}` is not known" if use.receiver >= 0 else "its owner is not known"
    )


def _with_comment(local: Local) -> range:
    """Its function's lines, and those of the comment right above."""
    source, first = local.file.source, local.lines.start
    while first > 1 and source.text_at(first - 1).lstrip().startswith((b"/", b"*", b"#", b"--")):
        first -= 1
    return range(first, local.lines.stop)
