"""`isalab lab --app`: the explorer as a web page, for visitors who may run no Python.

server      Voilà, which starts a kernel for each visit and runs page/explorer.ipynb in it
visit       what that notebook calls: it confines the kernel, then opens the explorer
jupyter/    the kernel's description and the page's template, laid out as Jupyter looks for them
"""
