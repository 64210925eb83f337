"""The words and the colours that views, results and reports all share."""
