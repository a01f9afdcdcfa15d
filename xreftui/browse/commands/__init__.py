"""What the keys do, a module for each section of the help. `keyboard.COMMANDS` lists them all."""
