"""As much of SARIF 2.1.0 as is read. The rest of a log is never built, so a large one takes little memory."""

from typing import Any

from msgspec import Struct, field


class _Part(Struct, rename="camel", gc=False):
    """An index of -1 means none."""


class _Default(Struct, rename="camel", gc=False, frozen=True):
    """A part that may stand for a missing one."""


class Message(_Default, frozen=True):
    text: str = ""
    id: str = ""
    arguments: tuple[str | int | float, ...] = ()


class ArtifactLocation(_Default, frozen=True):
    uri: str = ""
    uri_base_id: str | None = None
    index: int = -1


class Artifact(_Part):
    location: ArtifactLocation = ArtifactLocation()


class Region(_Part):
    start_line: int | None = None
    start_column: int | None = None
    end_line: int | None = None
    end_column: int | None = None
    snippet: Message | None = None


class PhysicalLocation(_Default, frozen=True):
    artifact_location: ArtifactLocation = ArtifactLocation()
    region: Region | None = None
    context_region: Region | None = None


class LogicalLocation(_Part):
    name: str = ""
    kind: str = ""


class Location(_Part):
    physical_location: PhysicalLocation = PhysicalLocation()
    logical_locations: tuple[LogicalLocation, ...] = ()
    message: Message = Message()


class Step(_Part):
    location: Location | None = None
    index: int = -1


class ThreadFlow(_Part):
    locations: tuple[Step, ...] = ()


class CodeFlow(_Part):
    thread_flows: tuple[ThreadFlow, ...] = ()


class Pointer(_Default, frozen=True):
    id: str = ""
    index: int = -1
    tool_component: "Pointer | None" = None


class Suppression(_Part):
    status: str | None = None


class Properties(_Part):
    """Those of a frame in xreftui's own logs. Another tool may put anything under these names."""

    trace: Any = None
    depth: Any = None


class Result(_Part):
    message: Message = Message()
    rule_id: str | None = None
    rule_index: int = -1
    rule: Pointer = Pointer()
    kind: str = "fail"
    level: str | None = None
    baseline_state: str | None = None
    suppressions: tuple[Suppression, ...] | None = None
    locations: tuple[Location, ...] | None = None
    related_locations: tuple[Location, ...] | None = None
    code_flows: tuple[CodeFlow, ...] | None = None
    properties: Properties | None = None


class Configuration(_Default, frozen=True):
    level: str = "warning"


class Rule(_Part):
    id: str = ""
    default_configuration: Configuration = Configuration()
    message_strings: dict[str, Message] = field(default_factory=dict)


class Component(_Part):
    name: str = "the tool"
    rules: tuple[Rule, ...] | None = None
    global_message_strings: dict[str, Message] = field(default_factory=dict)


class Tool(_Part):
    driver: Component = field(default_factory=Component)
    extensions: tuple[Component, ...] = ()


class Invocation(_Part):
    execution_successful: bool = True


class Run(_Part):
    tool: Tool
    results: list[Result] | None = None
    invocations: tuple[Invocation, ...] = ()
    artifacts: tuple[Artifact, ...] = ()
    thread_flow_locations: tuple[Step, ...] = ()
    original_uri_base_ids: dict[str, ArtifactLocation] = field(default_factory=dict)


class Log(_Part):
    runs: list[Run]
