"""Which `macro_rules!` a name means. Macros are in scope by where they stand in the text, besides having paths."""

from collections.abc import Iterator

from xreftui.languages.rust.modules import Modules, module_around
from xreftui.languages.rust.notation import MACRO_USE
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.program import Program
from xreftui.semantics.resolution import Resolution, one_of, one_symbol
from xreftui.syntax.tree import Sort, Trait, Use


def macro_around(file: File, scope: int) -> Entity | None:
    return next((owner for owner in file.owners_around(scope) if owner.sort is Sort.MACRO), None)


class Macros:
    def __init__(self, program: Program, modules: Modules) -> None:
        self._program, self._modules = program, modules

    def named(self, name: str) -> list[Entity]:
        """All that stand outside any function."""
        return [e for e in self._program.definitions(name, "rust") if e.sort is Sort.MACRO and not e.is_local]

    def items_named(self, name: str) -> list[Entity]:
        """Those that stand directly in the body of a macro."""
        namesakes = self._program.definitions(name, "rust")
        return [item for item in namesakes if item.parent and item.parent.sort is Sort.MACRO and not item.is_local]

    def in_text(self, file: File, use: Use) -> Resolution | None:
        """A macro is in scope for the text after it, with the modules that this declares."""
        runs_later = macro_around(file, use.scope) is not None
        for scope, _ in file.scopes_around(use.scope):
            macros = (entity for entity in file.bound(scope, use.name) if entity.sort is Sort.MACRO)
            if earlier := [macro for macro in macros if runs_later or macro.definition.offset < use.offset]:
                return one_symbol(earlier)
        others = [macro for macro in self.named(use.name) if not (macro.file is file and macro.definition.scope == 0)]
        for module in self._modules.lineage(module_around(file, use.scope)) if others else ():
            if nearest := [macro for macro in others if module in self._reach(macro)]:
                return _one_macro(nearest, use.name)
        return None

    def _reach(self, macro: Entity) -> Iterator[Entity]:
        """Its module, and those that `#[macro_use]` hands it up to."""
        modules = [module_around(macro.file, macro.definition.scope)]
        for module in modules:
            yield module
            declarations = self._modules.declarations(module.file) if module.sort is Sort.MODULE else []
            if any(declaration.has(MACRO_USE) for declaration in (module, *declarations)):
                modules += [parent for parent in self._modules.parents(module) if parent not in modules]

    def exported_by(self, root: Entity, name: str) -> Resolution | None:
        """`#[macro_export]` puts a macro into the root of its crate."""
        exported = (macro for macro in self.named(name) if macro.has(Trait.EXPORTED))
        return _one_macro([macro for macro in exported if root in self._modules.roots(macro.file.entity(0))], name)


def _one_macro(macros: list[Entity], name: str) -> Resolution | None:
    if len({(macro.file, macro.definition.scope) for macro in macros}) > 1:
        return one_of(macros, f"which definition of `{name}!` is in force")
    return one_symbol(macros) if macros else None
