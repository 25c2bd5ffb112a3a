"""Subcommands: each has a one-line docstring, ``add_arguments(parser)`` and ``run(arguments)``.

All are imported for every command, so they import optional dependencies inside ``run``.
"""
