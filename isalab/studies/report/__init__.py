"""What a study gives, and the files that are made of it.

parts      tables, charts and results: what a study's module returns
claims     the paper's claims, intervals over layouts, and the rule for a verdict
document   a finished report, and each of its files
text, drawing, page     CSV and LaTeX; PDF and SVG; HTML
folder     putting those files in a folder without harm to others
"""
