"""What every other part of the tool shares: the result record, errors, files, tables, times and templates.

It imports nothing else of the tool.
"""
