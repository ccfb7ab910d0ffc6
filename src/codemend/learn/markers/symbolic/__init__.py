"""Follows a library's code without running it, to find under which arguments it warns.

Both sides of an undecided branch are followed, each under a condition on the caller's arguments. So a helper,
decorator or table needs no description: what it does is found by following it too.
"""
