"""Reads C and C++: the file without its function bodies, and then each body that is asked about."""

from xreftui.checkout.syntax.c_macros import blank_macros
from xreftui.checkout.syntax.c_text import CText, Spans, blank, find_blocks
from xreftui.checkout.syntax.facts import Mention
from xreftui.checkout.syntax.languages import Language
from xreftui.checkout.syntax.reader import Found, Reader
from xreftui.reference import Kind


class CReader(Reader):
    def __init__(self, language: Language, data: bytes) -> None:
        super().__init__(language, data)
        self._text = CText(data)
        code = bytearray(self._text.code)
        self._blocks = Spans(find_blocks(self._text.code, 0, len(data)))
        for start, end in self._blocks.spans:
            blank(code, start + 1, end - 1)
        blank_macros(code)
        self._root, _ = self.parse(bytes(code))
        self.functions = []
        self.broken = []
        stack = [self._root]
        while stack:
            node = stack.pop()
            if node.type != "function_definition":
                stack += node.named_children
                continue
            name = node
            while inner := name.child_by_field_name("declarator"):
                name = inner
            text = self.text(name)
            self.functions.append(Found(text.split("::")[-1], text, node.start_byte, node.end_byte, name.start_byte))

    def mention(self, name: str, start: int, end: int) -> Mention:
        if kind := self._text.literal_at(start):
            return Mention(name, kind)
        block = self._blocks.around(start)
        root = self.parse(self._text.code, *block)[0] if block else self._root
        node = root.named_descendant_for_byte_range(start, end)
        return Mention(name, self.language.roles.get(self.climb(node)[2], Kind.REFERENCE) if node else Kind.UNKNOWN)
