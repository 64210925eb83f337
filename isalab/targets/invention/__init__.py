"""A user's own instructions: from what they write to rows, and to a target that has those rows."""
