"""What the command line, the board and Python programs call."""
