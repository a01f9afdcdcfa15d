"""The headless object that composes the layers. Both the screen and --print use it."""
