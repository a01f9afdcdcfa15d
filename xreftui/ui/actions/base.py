"""What every group of actions has."""

from typing import TYPE_CHECKING

from xreftui.model.errors import XreftuiError
from xreftui.ui.step import Step

if TYPE_CHECKING:
    from xreftui.ui.app import Browser


class Actions:
    """An action that cannot be done raises XreftuiError, and the screen shows its message."""

    def __init__(self, browser: "Browser") -> None:
        self.browser = browser

    @property
    def step(self) -> Step:
        return self.browser.step

    @property
    def ref(self) -> int:
        if self.step.current is None:
            raise XreftuiError("no reference is selected")
        return self.step.current
