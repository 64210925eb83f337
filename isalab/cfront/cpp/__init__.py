"""The preprocessor: from text to the tokens that the parser reads."""
