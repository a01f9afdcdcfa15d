"""The parts of the screen. They draw the browser's state, and post what the mouse does."""
