"""Reads Python's imports."""

from tree_sitter import Node

from xreftui.languages.python.expressions import ExpressionReader
from xreftui.syntax.reader import child_of_type, children, field, fields, nth, required
from xreftui.syntax.terms import Term
from xreftui.syntax.tree import Link, Want


class ImportReader(ExpressionReader):
    def on_import_statement(self, node: Node) -> Term:
        for imported in fields(node, "name"):
            alias = field(imported, "alias")
            dotted = required(imported, "name") if alias else imported
            parts = self._module_path("", dotted)
            self.imports(alias or nth(dotted, 0), parts[-1] if alias else parts[0])
        return None

    def on_import_from_statement(self, node: Node) -> Term:
        source = required(node, "module_name")
        dots = child_of_type(source, "import_prefix")
        dotted = child_of_type(source, "dotted_name") if dots else source
        self._module_path(self.text(dots) if dots else "", dotted)
        module = self.module_named("".join(self.text(source).replace("\\", "").split()))
        for imported in fields(node, "name"):
            alias = field(imported, "alias")
            name = nth(required(imported, "name") if alias else imported, 0)
            self.imports(alias or name, self.member(module, name, Want.ANY))
        if child_of_type(node, "wildcard_import"):
            self.star(module, exported=True)
        return None

    def on_future_import_statement(self, node: Node) -> Term:
        return None

    def _module_path(self, dots: str, dotted: Node | None) -> list[int]:
        """A use for each part, whose receiver is the module that the path names up to there."""
        names, uses = children(dotted), []
        for count, name in enumerate(names, 1):
            module = self.module_named(dots + ".".join(map(self.text, names[:count])))
            uses.append(self.member(module, name, Want.TYPE, link=Link.SCOPE))
            self.mark_import(uses[-1])
        return uses
