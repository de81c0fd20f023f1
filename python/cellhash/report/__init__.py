"""Turns results into one page, with its charts as SVG files and its tables as CSV.

`platforms` sorts the results, and each module of `sections` describes a part of the report in the
types of `document`. `drawing`, `page` and `folder` turn that description into files.
"""
