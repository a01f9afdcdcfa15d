"""Textual's driver for a terminal, made to stand one that closes, or sends any bytes."""

import codecs
import io
import os
import select
import signal
import sys
import time
from contextlib import suppress
from typing import Any

from textual import events
from textual._xterm_parser import XTermParser
from textual.drivers.linux_driver import LinuxDriver
from textual.message import Message

from xreftui.ui.terminal.pastes import ESCAPE, ESCAPE_SECONDS, Input, PasteSplitter


class _Drawing(io.FileIO):
    """Discards what a closed terminal refuses. Textual's writer would die of it, and the exit then wait for ever."""

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError:
            return len(data)


class TerminalDriver(LinuxDriver):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        drawing = io.BufferedWriter(_Drawing(2, "w", closefd=False))
        self._file = io.TextIOWrapper(drawing, getattr(sys.__stderr__, "encoding", None), "backslashreplace")
        self._is_shown = False

    def _sigcont_application(self, *arguments: Any) -> None:
        """A closing terminal sends this signal too. Starting a screen that is ending would hang the exit."""
        if self._is_shown or self._must_signal_resume:
            super()._sigcont_application(*arguments)

    def stop_application_mode(self) -> None:
        self._is_shown = False
        super().stop_application_mode()

    def start_application_mode(self) -> None:
        self._is_shown = True
        try:
            super().start_application_mode()  # type: ignore[no-untyped-call]
        except RuntimeError:  # one of its two threads did not start, and it would leave the terminal raw
            if self._key_thread:
                self._key_thread = None
                self.stop_application_mode()
            else:
                self._writer_thread = None
            raise

    def run_input_thread(self) -> None:
        """Textual's own would crash on bytes that are not UTF-8, and read escape sequences in a paste as keys."""
        try:
            self._read_input()
        except Exception as error:
            self._loop.call_soon_threadsafe(self._app._handle_exception, error)

    def _read_input(self) -> None:
        decoder, splitter, parser = codecs.getincrementaldecoder("utf-8")("replace"), PasteSplitter(), XTermParser()
        while not self.exit_event.is_set():
            data = b""
            if select.select([self.fileno], [], [], ESCAPE_SECONDS if splitter.waiting else 0.1)[0]:
                with suppress(OSError):
                    data = os.read(self.fileno, 1 << 16)
                if not data:  # the terminal has gone; its own signal may come late, or be meant for another process
                    os.kill(os.getpid(), signal.SIGHUP)
                    return
            for piece in splitter.feed(decoder.decode(data), time.monotonic()):
                for message in _messages(piece, parser):
                    self.process_message(message)
            for message in parser.tick():
                self.process_message(message)


def _messages(piece: Input, parser: XTermParser) -> list[Message]:
    if piece.pasted:
        return [events.Paste(piece.text)]
    keys = piece.text.removesuffix(ESCAPE)  # the splitter has waited to see that it is alone
    return [*(parser.feed(keys) if keys else ()), *[events.Key("escape", ESCAPE)] * (keys != piece.text)]
