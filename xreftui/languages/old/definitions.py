"""Applies the rules that define names and open scopes: see rules.py."""

from itertools import zip_longest

from tree_sitter import Node

from xreftui.languages.old import rules
from xreftui.languages.old.drafts import Draft, Local, Name
from xreftui.languages.old.expressions import ExpressionReader, Table, regex
from xreftui.languages.old.reader import FIND
from xreftui.languages.old.spelling import class_named
from xreftui.model.reference import Kind
from xreftui.syntax.facts import MANY
from xreftui.syntax.tree import Access, Flow, Link, Sort, Trait

_NOT_VIRTUAL = r"\b(private|static)\s"
_LONGEST_TITLE = 100


class DefinitionReader(ExpressionReader):
    def __init__(self, grammar: rules.Grammar, table: Table, data: bytes) -> None:
        super().__init__(grammar, table, data)
        self.drafts: list[Draft] = []
        self.locals: list[Local] = []
        self._scopes = [Draft("", Sort.NAMESPACE, 0, 0, len(data) + 1, qualifies=False)]
        self._blocks: list[int] = []  # their ends
        self._starts: dict[int, int] = {}  # where a definition's node starts -> where its decorators do
        self._bound: dict[tuple[int, int], Draft] = {}  # a lambda's span -> the function that it is
        self._lambdas, self._members = table.of(rules.Lambda), table.of(rules.Member)

    def _scope(self, node: Node) -> Draft:
        """The innermost one around `node`, which is not before any node that was asked about."""
        while self._scopes[-1].end <= node.start_byte:
            self._scopes.pop()
        return self._scopes[-1]

    def _add(self, whole: Node, name: Node, sort: Sort, within: list[Draft] | None = None) -> Draft:
        self._scope(whole)
        within = within or self._scopes
        if word := self.table.words.get(name.type):
            known = self.word(name, word)
            known.is_use, text, name_start = False, known.text, known.start
        else:
            text = self.text(name)
            name_start = name.start_byte + text.startswith(("'", '"'))
            text = text.strip("'\"")
        start = self._starts.get(whole.start_byte, whole.start_byte)
        draft = Draft(text, sort, name_start, min(start, name_start), max(whole.end_byte, name.end_byte))
        draft.prefix = self._prefix(within)
        draft.scope = tuple([one.name for one in within if one.name and (one.qualifies or one.sort is Sort.NAMESPACE)])
        if text:
            self.drafts.append(draft)
        return draft

    def _prefix(self, within: list[Draft]) -> str:
        return next((one.prefix + one.name + self.grammar.separator for one in reversed(within) if one.qualifies), "")

    def _says(self, pattern: str, draft: Draft) -> bool:
        return bool(regex(pattern).search(self.data, draft.start, draft.name_start))

    def _type(self, node: Node, path: str) -> str:
        found = self.type_at(node, path)
        if found.endswith(("Self", "self", "static", "this")):
            outer, sign, last = found.rpartition("<")
            if last in ("Self", "self", "static", "this"):
                return outer + sign + next((one.name for one in self._scopes[::-1] if one.sort is Sort.TYPE), "")
        return found

    def _bases(self, node: Node, path: str) -> list[str]:
        names = self.last_names(node, path)
        for name in names:
            name.kind = Kind.CALL if name.kind is Kind.CALL else Kind.DERIVED  # `new Base() { }` is both
        return [name.text for name in names]

    def define(self, node: Node, rule: rules.Define) -> None:
        for name in FIND[rule.name](node)[:1]:
            around = self._scope(node)
            draft = self._add(node, name, rule.sort)
            draft.name, draft.traits = rule.spelling.format(draft.name), rule.traits
            draft.type = self._type(node, rule.type)
            bodies = FIND[rule.body](node)
            if rule.body and not bodies:
                draft.kind = Kind.DECLARATION
            if rule.sort is Sort.FUNCTION:
                self._as_method(draft, around)
                for owner in FIND[rule.owner](node)[:1]:
                    self._own(draft, owner, shown=True)
                self._open_function(draft, node, rule.parameters, bodies[0].start_byte if bodies else node.end_byte)
            elif rule.sort in (Sort.TYPE, Sort.NAMESPACE):
                draft.qualifies, draft.bases = rule.sort is Sort.TYPE, self._bases(node, rule.bases)
                if self._says(self.grammar.interface, draft):
                    draft.traits |= Trait.INTERFACE
                self._scopes.append(draft)
            elif self._says(self.grammar.overriding, draft):
                draft.traits |= Trait.OVERRIDES
            if not draft.name:
                draft.qualifies = False

    def property(self, node: Node, rule: rules.Property) -> None:
        if FIND[rule.code](node):
            self.define(node, rule.rule._replace(sort=Sort.FUNCTION, body=rule.code))
        elif rule.rule.sort:
            self.define(node, rule.rule)

    def _as_method(self, draft: Draft, around: Draft) -> None:
        if self._says(self.grammar.overriding, draft):
            draft.traits |= Trait.OVERRIDES
        if around.sort is Sort.TYPE:
            draft.bases = around.bases
            draft.traits |= Trait.METHOD | (around.traits & (Trait.OVERRIDES | Trait.STATIC))
            if self._says(self.grammar.static, draft):
                draft.traits |= Trait.STATIC
            if not self._says(_NOT_VIRTUAL, draft) and draft.name != "constructor":
                draft.traits |= Trait.VIRTUAL

    def _own(self, draft: Draft, owner: Node, *, shown: bool) -> None:
        """Make it a method of a type in whose body it does not stand."""
        if self.is_all(self.grammar.selves, owner):
            draft.traits |= Trait.STATIC if shown else 0
            return
        text = self.text(owner).removesuffix(".prototype")
        name = class_named(text)
        draft.traits |= Trait.METHOD
        draft.scope += (name,)
        draft.prefix += (text if self.is_all(r"[\w.]+", owner) else name) + self.grammar.separator if shown else ""

    def _open_function(self, draft: Draft, node: Node, path: str, body: int = 0) -> None:
        self._scopes.append(draft)
        parameters = FIND[path](node)
        for parameter in parameters:
            for name in self._leaves(parameter):
                if word := self.table.words.get(name.type):
                    self._introduce(self.word(name, word), node.start_byte, node.end_byte)
        if not draft.name or not draft.qualifies or not self.grammar.optional:
            draft.most = MANY
            return
        span = (parameters[0].start_byte, body or parameters[-1].end_byte) if parameters else (0, 0)
        count = len(parameters)
        if self.grammar.receiver and bool(draft.traits & Trait.METHOD):
            if regex(self.grammar.receiver).match(self.data, *span) and not self._says("@staticmethod", draft):
                count -= 1
            else:
                draft.traits |= Trait.STATIC
        draft.least = max(0, count - len(regex(self.grammar.optional).findall(self.data, *span)))
        draft.most = MANY if regex(self.grammar.variadic).search(self.data, *span) else count

    def extend(self, node: Node, rule: rules.Extend) -> None:
        if not FIND[rule.body](node):
            return
        around, names = self._scope(node), [class_named(self.text(found)) for found in FIND[rule.type](node)]
        scope = Draft(names[0] if names else "", Sort.TYPE, 0, 0, node.end_byte, qualifies=bool(names))
        scope.prefix, scope.bases = self._prefix(self._scopes), self._bases(node, rule.bases)
        if names and scope.bases:
            scope.traits = Trait.OVERRIDES
        elif not names and not rule.bases:
            scope.traits, scope.bases = Trait.STATIC, around.bases
        self._scopes.append(scope)

    def promote(self, node: Node, rule: rules.Promote) -> None:
        self._scope(node)
        for name in FIND[rule.name](node):
            if (word := self.table.words.get(name.type)) and len(self._scopes) > 1:
                self._add(node, name, Sort.FIELD, self._scopes[:-1]).type = self._type(node, rule.type)
                self.word(name, word).is_use = True

    def inherit(self, node: Node, rule: rules.Inherit) -> None:
        if (around := self._scope(node)).sort is Sort.TYPE:
            around.bases += self._bases(node, rule.bases)

    def decorate(self, node: Node, rule: rules.Decorate) -> None:
        for definition in FIND[rule.definition](node):
            self._starts[definition.start_byte] = node.start_byte

    def lambda_(self, node: Node, rule: rules.Lambda) -> None:
        self._scope(node)
        draft = self._bound.pop((node.start_byte, node.end_byte), None)
        for name in FIND[rule.name](node):
            own = self._add(node, name, Sort.OTHER if draft else Sort.FUNCTION)
            draft = draft or own
        draft = draft or Draft("", Sort.FUNCTION, 0, 0, node.end_byte, qualifies=False)
        draft.type = self._type(node, rule.type)
        self._open_function(draft, node, rule.parameters)

    def callback(self, node: Node, rule: rules.Callback) -> None:
        callees, titles = FIND[rule.callee](node), FIND[rule.title](node)
        functions = [one for one in FIND[rule.function](node) if self._is_anonymous(one)]
        if callees and functions and not self._in_function(node):
            title = " ".join(self.text(titles[0]).split()) if titles and titles[0] != functions[0] else ""
            title = title if len(title) <= _LONGEST_TITLE else title[:_LONGEST_TITLE] + "…"
            name = f"{self.text(callees[0]).partition('(')[0].partition('`')[0]}({title})"
            draft = Draft(name, Sort.FUNCTION, node.start_byte, node.start_byte, node.end_byte, qualifies=False)
            self.drafts.append(draft)
            self._bound[functions[0].start_byte, functions[0].end_byte] = draft

    def _is_anonymous(self, node: Node) -> bool:
        rule = self._lambdas.get(node.type)
        return bool(rule and rule.bindable and not FIND[rule.name](node))

    def _in_function(self, node: Node) -> bool:
        self._scope(node)
        return any(one.sort is Sort.FUNCTION and one.qualifies for one in self._scopes)

    def _wrapped(self, value: Node) -> Node | None:
        """The lambda in `debounce(200, () => {})` or `memo(forward(() => {}))`."""
        while (call := self.table.calls.get(value.type)) and value.type not in self.table.builds:
            callees, arguments = FIND[call.callee](value), FIND[call.arguments](value)
            if not callees or not arguments or not self.is_all(self.grammar.wrappers, callees[0]):
                break
            if function := next(filter(self._is_anonymous, arguments), None):
                return function
            value = arguments[0]
        return None

    def _bind(self, node: Node, target: Node, value: Node) -> bool:
        """Define a function, if `value` is a lambda that `node` gives a name outside any function."""
        if (value.start_byte, value.end_byte) in self._bound:
            return True
        rule, stores = self._lambdas.get(value.type), self.grammar.stores_functions
        function = value if rule and rule.bindable else self._wrapped(value)
        if (
            not function
            or target.type in self.table.patterns
            or (self._in_function(node) and not (stores and function is value))
        ):
            return False
        member = self._members.get(target.type)
        name = self.last_node(target) if member else target
        if name.end_byte - name.start_byte > _LONGEST_TITLE:  # a computed key
            return False
        around, draft = self._scope(node), self._add(node, name, Sort.FUNCTION)
        draft.qualifies = function is value
        self._as_method(draft, around)
        for owner in FIND[member.receiver](target) if member else ():
            if stores or self.text(owner).endswith(".prototype"):
                self._own(draft, owner, shown=stores)
        self._bound[function.start_byte, function.end_byte] = draft
        return True

    def block(self, node: Node, _rule: rules.Block) -> None:
        self._block_end(node)
        self._blocks.append(node.end_byte)

    def _block_end(self, node: Node) -> int:
        while self._blocks and self._blocks[-1] <= node.start_byte:
            self._blocks.pop()
        return self._blocks[-1] if self._blocks else len(self.data)

    def outer(self, node: Node, rule: rules.Outer) -> None:
        self._scope(node).outer |= {name.text for name in self.last_names(node, rule.names)}

    def _leaves(self, pattern: Node) -> list[Node]:
        leaves, stack = [], [pattern]
        while stack:
            node = stack.pop()
            if find := self.table.patterns.get(node.type):
                stack += find(node)[::-1]
            else:
                leaves.append(node)
        return leaves

    def _introduce(self, name: Name, start: int, end: int) -> None:
        if not name.local:
            name.kind, name.local, name.access = Kind.DEFINITION, True, Access.NONE
            self.locals.append((start, end, name))

    def declare(self, node: Node, rule: rules.Declare) -> None:
        around, declared = self._scope(node), self._type(node, rule.type)
        targets, values = FIND[rule.targets](node), FIND[rule.values](node)
        before = values or FIND[rule.after](node)
        for target, value in zip_longest(targets, values[: len(targets)]):
            if value and self._bind(node, target, value):
                continue
            for leaf in self._leaves(target):
                given = value if leaf is target else None
                known = declared or (self.type_of(given) if given else "") if leaf is target else ""
                word = self.table.words.get(leaf.type)
                name = self.word(leaf, word) if word and not word.link else None
                if name and name.local and name.kind is Kind.DEFINITION and not rule.local:
                    name.access = Access.WRITE
                elif not name or name.text in around.outer or (around.sort is Sort.FUNCTION and not rule.local):
                    self._write(node, leaf, given, known)
                elif not name.is_use:  # a node around this one has defined it
                    self._flow(given, None)
                elif around.sort is not Sort.FUNCTION or rule.sort:
                    self._variable(node if len(targets) == 1 else target, leaf, rule.sort, known)
                    self._flow(given, None)
                elif not self.is_all(self.grammar.constants, leaf):
                    start = before[-1].end_byte if before else leaf.end_byte
                    self._introduce(name, start, min(around.end, self._block_end(node)))
                    name.type, name.is_inferred = name.type or known, bool(before) and not declared
                    name.access = Access.WRITE if values else name.access
                    self._flow(given, name)
                    if rule.loop and before and leaf is targets[-1] and not declared:
                        name.element_of = self.last_name(before[0])

    def _variable(self, whole: Node, name: Node, sort: Sort, known: str) -> None:
        in_class = self._scopes[-1].sort is Sort.TYPE
        draft = self._add(whole, name, sort or (Sort.FIELD if in_class else Sort.VARIABLE))
        draft.type = known
        if in_class and self._says(self.grammar.static, draft):
            draft.traits = Trait.STATIC

    def store(self, node: Node, rule: rules.Store) -> None:
        targets = FIND[rule.targets](node)
        for target, value in zip_longest(targets, FIND[rule.values](node)[: len(targets)]):
            if not (value and self._bind(node, target, value)):
                for leaf in self._leaves(target):
                    given = value if leaf is target else None
                    name = self._write(node, leaf, given, self.type_of(given) if given else "")
                    if name and rule.member:
                        name.link = Link.MEMBER

    def _write(self, node: Node, target: Node, value: Node | None, known: str) -> Name | None:
        name = self.last_name(target)
        stored = self._flow(value, name)
        if not name:
            return None
        name.access = Access.WRITE
        function, member = self._scope(node), self._members.get(target.type)
        if not member and not name.link and self.grammar.dynamic and target.type in self.table.words:
            name.type = known
        receivers = FIND[member.receiver](target) if member else []
        is_own = name.link is Link.SELF or any(self.is_all(self.grammar.selves, one) for one in receivers)
        if (
            is_own
            and (value or known)
            and regex(self.grammar.initialisers).fullmatch(function.name.encode(errors="replace"))
        ):
            draft = self._add(node, self.last_node(target), Sort.FIELD, self._scopes[:-1])
            draft.type, draft.value, name.is_use = known, stored, True
        return name

    def _flow(self, value: Node | None, target: Name | None) -> Name | None:
        name = self.last_name(value) if value else None
        if name:
            name.flow, name.target = Flow.STORED, target
        return name
