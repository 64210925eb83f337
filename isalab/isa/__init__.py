"""What an instruction set is made of: rows, their encodings, and their meanings in RTL."""
