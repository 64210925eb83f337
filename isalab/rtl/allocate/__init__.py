"""Register allocation by graph colouring, after Chaitin and Briggs."""
