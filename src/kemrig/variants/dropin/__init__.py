"""Stages other people's code, so that the shared Makefile builds it unchanged.

A layout recognises a path and returns a Recipe; `stage` turns that into a mirror and its Makefile.
"""
