"""RTL: machine instructions over pseudo registers, and the passes that finish them."""
