"""What keys do. Nothing here knows Textual, so all of it runs without a screen."""
