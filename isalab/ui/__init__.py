"""Widgets and plots. They only read what the compiler and the simulator made."""
