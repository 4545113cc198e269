"""Reports as text. Everything that a submission wrote is shown as text, never as markup or escapes.

It may use the package's top-level modules, and no other subpackage.
"""
