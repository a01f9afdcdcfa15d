"""The forms of --print and of export."""
