"""Reads the server's log, and tells the operator what needs a look."""

SLOW_SECONDS = 2.0


class Alert:
    def __init__(self, client: str) -> None:
        self.client = client

    def describe(self) -> str:
        return f"{self.client} needs a look"


class SlowAlert(Alert):
    def describe(self) -> str:
        return f"{self.client} is waiting too long"


class FailureAlert(Alert):
    def describe(self) -> str:
        return f"a request of {self.client} has failed"


class OutageAlert(FailureAlert):
    def describe(self) -> str:
        return super().describe() + ", and so did its retry"


def is_slow(seconds: float) -> bool:
    return seconds > SLOW_SECONDS


def is_idle(seconds: float) -> bool:
    return seconds == 0


def alert_for(line: str) -> Alert | None:
    client, failures, seconds = line.split()
    if int(failures):
        return OutageAlert(client) if int(failures) > 1 else FailureAlert(client)
    return SlowAlert(client) if is_slow(float(seconds)) else None


def headline(alert: Alert) -> str:
    return alert.describe().capitalize()
