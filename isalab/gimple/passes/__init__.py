"""The optional GIMPLE passes, one a module. `isalab.gimple.pipeline` puts them in order."""
