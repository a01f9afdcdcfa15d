from alerts import FailureAlert, SlowAlert, alert_for, headline


def test_two_seconds_are_slow() -> None:
    assert isinstance(alert_for("10.0.0.7 0 2.0"), SlowAlert)


def test_a_headline_starts_with_a_capital() -> None:
    assert headline(FailureAlert("10.0.0.9")) == "A request of 10.0.0.9 has failed"
